"""Everything that the user chooses about a run. It holds no key, so it can be saved and shared."""

from dataclasses import dataclass, field, fields
from typing import Literal

from toolstep.core.profiles import Profile, profile_named
from toolstep.core.reply import Usage
from toolstep.core.settings import configured_url
from toolstep.core.wire import Json, as_object, as_text

Client = Literal["exact", "chatdeepseek", "chatopenai", "patched"]
FaultKind = Literal[
    "tool_raises",
    "tool_hangs",
    "provider_429",
    "provider_503",
    "stream_cut",
    "unknown_tool",
    "malformed_arguments",
]

RECOVERY_PROMPT = (
    "If a tool returns an error, correct the call and try once more. "
    "If it fails again, tell the user what went wrong. Never invent a result."
)


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as the model is offered it."""

    schema: Json
    """One entry of the request's `tools`."""
    source: str = ""
    """Python that defines it, with the imports and helpers that it needs. Shown, never run."""
    manual: bool = False
    """Whether the user types its results, because it came as JSON with no code."""

    @property
    def name(self) -> str:
        return as_text(as_object(self.schema.get("function")).get("name"))


@dataclass(frozen=True, slots=True)
class Fault:
    """A failure to inject, on the first `times` chances of each turn."""

    kind: FaultKind
    times: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    provider: str = "simulator"
    model: str = "deepseek-flash"
    base_url: str = ""
    """A typed or imported address. Empty means the one configured for the provider."""
    borrowed: str = "deepseek"
    """Whose profile the `custom` provider follows."""
    client: Client = "exact"

    tools: tuple[ToolSpec, ...] = ()
    tool_choice: str | None = "auto"
    """`auto`, `none`, `required`, `any` or a tool's name. None is not sent."""
    keep_forcing: bool = False
    thinking: bool | None = False
    """None is not sent, which leaves it to the provider."""
    effort: str = ""
    system: str = ""
    stream: bool | None = True
    """None sends only what `extra` says about streaming."""
    extra: Json = field(default_factory=dict)
    """Other request fields, such as `temperature`, sent as they are unless a setting says else."""

    max_iterations: int = 10
    tool_timeout: float = 30.0
    errors_to_model: bool = True
    """Whether a tool's error goes back to the model as text, or aborts the run."""
    recovery_prompt: bool = False
    provider_retries: int = 2
    tool_retries: int = 0
    faults: tuple[Fault, ...] = ()

    remember_ids: bool = False
    """Whether the simulator restores reasoning from call ids, as the hosted API often does."""
    pace: float = 0.0
    """Seconds between the simulator's stream chunks."""

    @property
    def profile(self) -> Profile:
        return profile_named(self.borrowed if self.provider == "custom" else self.provider)

    @property
    def address(self) -> str:
        return self.base_url or configured_url(self.provider)

    @property
    def thinks(self) -> bool:
        """Whether the model will think, which some do whatever they are asked."""
        switch = self.profile.thinking_fields(self.model, self.thinking, self.effort)
        return self.profile.thinks({"model": self.model} | self.extra | switch)

    @property
    def forces_a_call(self) -> bool:
        return self.tool_choice not in (None, "auto", "none")

    @property
    def system_prompt(self) -> str:
        return "\n\n".join(filter(None, [self.system, RECOVERY_PROMPT * self.recovery_prompt]))

    def cost_of(self, usage: Usage) -> float | None:
        """US dollars at peak prices, where they are known. A relay sets its own."""
        price = self.profile.prices.get(self.model)
        if price is None or self.provider == "custom" or self.base_url:
            return None
        uncached = usage.prompt - usage.cached
        cost = usage.cached * price.cached + uncached * price.input
        return (cost + usage.completion * price.output) / 1e6

    def differences(self, other: "Setup") -> list[str]:
        """The names of the settings that `other` has otherwise."""
        names = (setting.name for setting in fields(self))
        return [name for name in names if getattr(self, name) != getattr(other, name)]
