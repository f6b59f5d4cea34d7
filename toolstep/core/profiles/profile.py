"""What a profile records about a provider."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

from toolstep.core.findings import Evidence, Severity
from toolstep.core.json import Json, as_object
from toolstep.core.patch import found_at
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, Api

PLACEHOLDER = " "
"""Stands in for lost reasoning. Unlike an empty string, no provider is reported to refuse it."""

THINKING_ENABLED: Json = {"thinking": {"type": "enabled"}}
THINKING_DISABLED: Json = {"thinking": {"type": "disabled"}}


@dataclass(frozen=True, slots=True)
class Price:
    """Peak US dollars per million tokens."""

    cached: float
    input: float
    output: float


@dataclass(frozen=True, slots=True)
class Policy:
    """How one provider applies one of the doctor's rules."""

    evidence: Evidence
    wording: str = ""
    """The provider's error message. The rule fills in its `{fields}`."""
    severity: Severity = "error"
    models: str = ""
    """A pattern for the models that it applies to. Empty means all."""
    confirmed: bool = False
    """Whether the provider's own error shows that it refused, so that no breach is tolerated."""

    def applies_to(self, model: str) -> bool:
        return not self.models or _covers(self.models, model)


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    label: str
    base_url: str
    key_variable: str
    thinking_on: Json
    """Request fields that turn thinking on."""
    thinking_off: Json
    efforts: tuple[str, ...] = ()
    """The values of reasoning effort that it takes."""
    needs_key: bool = True
    default_model: str = ""
    thinks_by_default: bool = False
    starts_off: bool = False
    """Whether thinking is switched off until the user sets it. Most providers get no switch."""
    models_without_thinking: str = ""
    """A pattern for the models that refuse the thinking switch in either position."""
    models_always_thinking: str = ""
    """A pattern for the models that cannot have thinking turned off. They get no switch."""
    models_off_by_default: str = ""
    """A pattern for the exceptions to `thinks_by_default`."""
    prices: Mapping[str, Price] = field(default_factory=dict)
    source: str = ""
    """Where the address and the thinking switch are described."""
    address_pattern: str = ""
    """With `model_pattern`, how the doctor recognises a request as this provider's."""
    model_pattern: str = ""
    dialect: Literal["deepseek", "original"] = "original"
    """Whose JSON shape its requests have: DeepSeek's, or that of the format's author."""
    longest_tool_name: int = 64
    call_id_pattern: str = ".+"
    api: Api = "chat"
    """The wire format that the thinking fields and the rules are for."""
    rules: Mapping[str, Policy] = field(default_factory=dict)
    """The doctor's rules that it applies, by id."""
    effort_path: tuple[str, ...] = ("reasoning_effort",)
    """Where a request gives the reasoning effort."""
    required: Json = field(default_factory=dict)
    """Request fields to send unless the user gives them."""
    signs_reasoning: bool = False
    """Whether reasoning comes signed or encrypted, so that it cannot be invented or converted."""
    path_prefix: str = ""
    """Where the provider's own host serves this format, if that is not under `base_url`."""
    other_apis: Mapping[Api, Mapping[str, Any]] = field(default_factory=dict)
    """For each other format that it speaks, the fields of this profile that differ there."""
    other_models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each pattern of models, the thinking fields and required fields that differ."""
    models_on_responses: str = ""
    """A pattern for the models that need the Responses format to use tools fully."""
    usual: "Profile | None" = field(default=None, repr=False, compare=False)
    """The profile that `speaking` made this one from."""

    @property
    def apis(self) -> tuple[Api, ...]:
        """The formats that the provider speaks, the usual one first."""
        return ((self.usual or self).api, *self.other_apis)

    def api_for(self, model: str) -> Api:
        """The format to use with a model unless the user chooses one."""
        return "responses" if _covers(self.models_on_responses, model) else self.apis[0]

    def speaking(self, api: Api) -> "Profile":
        """The profile for one wire format. Raises if the provider does not speak it."""
        usual = self.usual or self
        if api == usual.api:
            return usual
        if api not in self.other_apis:
            label, spoken = WIRES[api].label, ", ".join(self.apis)
            raise ToolstepError(
                f"{self.label} is not known to speak the {label} format. Choose from: {spoken}.",
                f"据目前所知，{self.label} 不支持 {label} 格式，可选：{spoken}。",
            )
        return replace(usual, api=api, usual=usual, **self.other_apis[api])

    def borrowed_for(self, model: str) -> "Profile":
        """The profile for an unknown server, which may not know this provider's thinking switch.

        Only one of the provider's own models is taken to think by default there.
        """
        thinks = self.thinks_by_default and re.search(self.model_pattern, model, re.IGNORECASE)
        return replace(self, starts_off=False, thinks_by_default=bool(thinks))

    def url_at(self, base_url: str) -> str:
        """Where to post a request in this format."""
        return self.root_at(base_url) + WIRES[self.api].path

    def root_at(self, base_url: str) -> str:
        """`base_url` as this format's path needs it. A relay's address gets no `path_prefix`."""
        base = base_url.rstrip("/")
        root = base.removesuffix("/v1")
        is_own = re.search(self.address_pattern, urlsplit(base).netloc)
        if is_own and self.path_prefix:
            return urljoin(base, self.path_prefix)
        if self.api == "messages":
            return root
        prefix = self.other_apis.get("messages", {}).get("path_prefix")
        if prefix and root.endswith(prefix):  # The address was written for Messages.
            return root.removesuffix(prefix) + urlsplit(self.base_url).path
        return base

    def required_fields(self, model: str) -> Json:
        """What a request for this model holds unless the user says otherwise."""
        return self._for_model(model).required

    @property
    def needs_reasoning_back(self) -> bool:
        """Whether it refuses a thinking request that lacks the earlier reasoning's text."""
        policy = self.rules.get("reasoning-missing")
        return policy is not None and policy.severity == "error"

    def default_thinking(self, model: str, *, with_tools: bool, forced: bool) -> bool | None:
        """The switch to send until the user sets one. Many models refuse "off", so mostly none."""
        conflicts = {"tools-while-thinking": with_tools, "forced-choice-thinking": forced}
        policies = (self.rules.get(rule) for rule, arises in conflicts.items() if arises)
        refused = any(policy and policy.applies_to(model) for policy in policies)
        needs_off = refused and self.thinks({"model": model})
        return False if needs_off or self.starts_off else None

    def thinking_fields(self, model: str, thinking: bool | None, effort: str = "") -> Json:
        """The request fields for a thinking setting. None leaves it to the provider."""
        if thinking is None or _covers(self.models_without_thinking, model):
            return {}
        if not thinking:
            return {} if self.always_thinks(model) else self._for_model(model).thinking_off
        if not effort:
            return {} if self.always_thinks(model) else self._for_model(model).thinking_on
        fields: Any = effort
        for key in reversed(self.effort_path):
            fields = {key: fields}
        return dict(self.thinking_fields(model, thinking) | fields)

    def always_thinks(self, model: str) -> bool:
        return _covers(self.models_always_thinking, model)

    def thinks(self, request: Json) -> bool:
        """Whether the model will think about this request."""
        model = str(request.get("model"))
        if self.always_thinks(model):
            return True
        if _covers(self.models_without_thinking, model) or self.switched_off(request):
            return False
        if any(request.get(switch) is not None for switch in self.thinking_on):
            return True
        if self.efforts and (effort := found_at(request, self.effort_path)):
            return bool(effort != "none")
        return self.thinks_by_default and not _covers(self.models_off_by_default, model)

    def switched_off(self, request: Json) -> bool:
        return _contains(request, self._for_model(str(request.get("model"))).thinking_off)

    def _for_model(self, model: str) -> "Profile":
        for pattern, fields in self.other_models.items():
            if _covers(pattern, model):
                return replace(self, **fields)
        return self


def _covers(pattern: str, model: str) -> bool:
    """Whether a pattern covers a model. A fine-tune, `ft:base:owner:…`, counts as its base."""
    base = model.split(":")[1] if model.startswith("ft:") else model
    return bool(pattern and re.match(pattern, base, re.IGNORECASE))


def _contains(whole: object, part: object) -> bool:
    """Whether `whole` has each of `part`'s values, at any depth."""
    if isinstance(part, dict):
        return all(_contains(as_object(whole).get(key), value) for key, value in part.items())
    return whole == part
