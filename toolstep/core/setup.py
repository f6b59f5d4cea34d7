"""Everything that the user chooses about a run. It holds no key, so it can be saved and shared."""

from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Annotated, Any, Literal

from annotated_types import Interval, Predicate
from pydantic import TypeAdapter, ValidationError

from toolstep.core.config import configured_url
from toolstep.core.json import Json, as_object
from toolstep.core.patch import patched, put
from toolstep.core.profiles import PROFILES, PROVIDERS, Profile, profile_named
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, Api, ToolView, Usage, WireFormat

Client = Literal["exact", "chatdeepseek", "chatopenai", "patched"]
CLIENT_APIS: dict[Client, tuple[Api, ...]] = {
    "exact": tuple(WIRES),
    "chatdeepseek": ("chat",),
    "chatopenai": ("chat", "responses"),
    "patched": ("chat", "responses"),
}
"""The formats that each client speaks."""
Thinking = bool | Literal["auto"] | None
FaultKind = Literal[
    "tool_raises",
    "tool_hangs",
    "provider_429",
    "provider_503",
    "stream_cut",
    "unknown_tool",
    "malformed_arguments",
]

MOST = 10**6
"""The upper bound of a count, and of a number of seconds."""

PROVIDER_SETTINGS = ("provider", "model", "base_url", "borrowed", "api")

RECOVERY_PROMPT = (
    "If a tool returns an error, correct the call and try once more. "
    "If it fails again, tell the user what went wrong. Never invent a result."
)


@dataclass(frozen=True)
class ToolSpec:
    """A tool as the model is offered it."""

    schema: Json
    """One entry of a request's `tools`, in the format `api`."""
    source: str = ""
    """Python that defines it, with the imports and helpers that it needs. Shown, never run."""
    manual: bool = False
    """Whether the user types its results, because it came as JSON with no code."""
    api: Api = "chat"

    @cached_property
    def view(self) -> ToolView:
        return WIRES[self.api].read_tool(self.schema)

    @property
    def name(self) -> str:
        return str(self.view.name or "")

    @property
    def description(self) -> str:
        return str(self.view.description or "")

    @property
    def parameters(self) -> Json:
        return as_object(self.view.parameters)

    def schema_for(self, wire: WireFormat) -> Json:
        return self.schema if wire.api == self.api else wire.write_tool(self.view)

    def described(self, description: str) -> "ToolSpec":
        """The same tool with another description."""
        edit = put((*self.view.path, "description"), description)
        return replace(self, schema=patched(self.schema, [edit]))


@dataclass(frozen=True, slots=True)
class Fault:
    """A failure to inject, on the first `times` chances of each turn."""

    kind: FaultKind
    times: Annotated[int, Interval(ge=1, le=MOST)] = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Protection:
    """How the loop copes with failure."""

    max_iterations: Annotated[int, Interval(ge=1, le=MOST)] = 10
    tool_timeout: Annotated[float, Interval(ge=0.1, le=MOST)] = 30.0
    errors_to_model: bool = True
    """Whether a tool's error goes back to the model as text, or aborts the run."""
    recovery_prompt: bool = False
    provider_retries: Annotated[int, Interval(ge=0, le=MOST)] = 2
    tool_retries: Annotated[int, Interval(ge=0, le=MOST)] = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Simulation:
    """The faults to inject, and how the simulator behaves."""

    faults: tuple[Fault, ...] = ()
    remember_ids: bool = False
    """Whether the simulator restores reasoning from call ids, as the hosted API often does."""
    pace: Annotated[float, Interval(ge=0, le=10)] = 0.0
    """Seconds between the simulator's stream chunks."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """A run's settings: where requests go, what they hold, and how the loop handles failure."""

    provider: Annotated[str, Predicate(PROVIDERS.__contains__)] = "simulator"
    model: str = "deepseek-flash"
    base_url: str = ""
    """A typed or imported address. Empty means the one configured for the provider."""
    borrowed: Annotated[str, Predicate(PROFILES.__contains__)] = "deepseek"
    """Whose profile the `custom` provider follows."""
    api: Api = "chat"
    client: Client = "exact"

    tools: tuple[ToolSpec, ...] = ()
    tool_choice: str | None = "auto"
    """`auto`, `none`, `required`, `any` or a tool's name. None is not sent."""
    keep_forcing: bool = False
    thinking: Thinking = "auto"
    """`auto` until the user sets it: see `thinking_sent`. None is never sent."""
    effort: str = ""
    system: str = ""
    stream: bool | None = True
    """With None, no streaming field is sent unless `extra` has one."""
    extra: Json = field(default_factory=dict)
    """Other request fields, such as `temperature`, or a system prompt that is no plain text."""

    protection: Protection = Protection()
    simulation: Simulation = Simulation()

    @property
    def profile(self) -> Profile:
        if self.provider == "custom":
            return profile_named(self.borrowed).speaking(self.api).borrowed_for(self.model)
        return profile_named(self.provider).speaking(self.api)

    @property
    def wire(self) -> WireFormat:
        return WIRES[self.api]

    @property
    def address(self) -> str:
        return self.base_url or configured_url(self.provider)

    @property
    def place(self) -> tuple[str, str]:
        """The provider and typed address. Signed reasoning is valid only where it was made."""
        return self.provider, self.base_url

    @property
    def simulated(self) -> bool:
        return self.provider == "simulator"

    @property
    def thinking_sent(self) -> bool | None:
        """Whether requests turn thinking on or off. None leaves it to the provider."""
        if self.thinking != "auto":
            return self.thinking
        default = self.profile.default_thinking(
            self.model, with_tools=bool(self.tools), forced=self.forces_a_call
        )
        return True if default is None and self.effort else default

    @property
    def thinking_fields(self) -> Json:
        return self.profile.thinking_fields(self.model, self.thinking_sent, self.effort)

    @property
    def thinks(self) -> bool:
        """Whether the model will think, which some do whatever they are asked."""
        return self.profile.thinks({"model": self.model} | self.extra | self.thinking_fields)

    @property
    def forces_a_call(self) -> bool:
        return self.tool_choice not in (None, "auto", "none")

    @property
    def system_prompt(self) -> str:
        recovery = RECOVERY_PROMPT if self.protection.recovery_prompt else ""
        return "\n\n".join(filter(None, [self.system, recovery]))

    def check_client(self) -> None:
        """Raise unless the provider and the client both speak the format."""
        if self.profile.api not in CLIENT_APIS[self.client]:
            label = self.wire.label
            able = ", ".join(name for name, apis in CLIENT_APIS.items() if self.api in apis)
            raise ToolstepError(
                f"The {self.client} client cannot speak the {label} format. Choose from: {able}.",
                f"{self.client} 客户端不支持 {label} 格式，可选：{able}。",
            )

    def cost_of(self, usage: Usage) -> float | None:
        """US dollars at peak prices, where they are known. A relay sets its own."""
        price = self.profile.prices.get(self.model)
        if price is None or self.provider == "custom" or self.base_url:
            return None
        uncached = usage.prompt - usage.cached
        cost = usage.cached * price.cached + uncached * price.input
        return (cost + usage.completion * price.output) / 1e6

    def get(self, setting: str) -> Any:
        """The value of one of `SETTINGS`, whichever group it is in."""
        group = _GROUP_OF.get(setting)
        return getattr(getattr(self, group) if group else self, setting)

    def changed(self, **settings: Any) -> "Setup":
        """A copy with other values for some of `SETTINGS`. Raises if one is out of bounds."""
        setup = self
        for name, value in settings.items():
            change = {name: _checked(name, value)}
            if group := _GROUP_OF.get(name):
                change = {group: replace(getattr(setup, group), **change)}
            setup = replace(setup, **change)
        return setup

    def with_provider_of(self, other: "Setup") -> "Setup":
        """Return a copy with the provider, address, model and wire format of `other`."""
        return self.changed(**{name: other.get(name) for name in PROVIDER_SETTINGS})

    def differences(self, other: "Setup") -> list[str]:
        """Return the names of the settings whose values differ in `other`."""
        return [name for name in SETTINGS if self.get(name) != other.get(name)]


_GROUPS = {"protection": Protection, "simulation": Simulation}
_GROUP_OF = {each.name: group for group, kind in _GROUPS.items() for each in fields(kind)}

SETTINGS: dict[str, Any] = {
    each.name: each.type
    for kind in (Setup, *_GROUPS.values())
    for each in fields(kind)
    if each.name not in _GROUPS
}
"""The type of every setting, by its name."""


@cache
def _adapter(setting: str) -> TypeAdapter[Any]:
    return TypeAdapter(SETTINGS[setting])


def _checked(setting: str, value: object) -> Any:
    if setting not in SETTINGS:
        raise ToolstepError(f"There is no setting {setting}.", f"没有名为 {setting} 的设置。")
    try:
        return _adapter(setting).validate_python(value)
    except ValidationError as error:
        why = error.errors()[0]["msg"]
        raise ToolstepError(
            f"{setting} cannot be {value!r:.40} ({why}).",
            f"{setting} 不能是 {value!r:.40}（{why}）。",
        ) from error
