"""Reading a request from elsewhere as the setup and the messages that would send it again."""

from toolstep.core.profiles import PROFILES, Profile
from toolstep.core.settings import configured_url
from toolstep.core.setup import Setup, ToolSpec
from toolstep.core.wire import Json, as_list, as_object, as_text


def setup_from(request: Json, profile: Profile, base_url: str) -> Setup:
    """With `messages_from`, the exact client makes the same request of it, faults and all."""
    model = as_text(request.get("model"))
    tools = as_list(request.get("tools"))
    usable = all(isinstance(tool, dict) for tool in tools)
    specs = tuple(ToolSpec(tool, manual=True) for tool in tools if usable)
    choice = _choice(request.get("tool_choice")) if specs else None
    thinking, effort = _thinking(request, profile, model)
    stream = _stream(request)

    covered = {"model": model} | profile.thinking_fields(model, thinking, effort)
    if stream is not None:
        covered["stream"] = stream
    if specs:
        covered["tools"] = tools
    if choice:
        covered["tool_choice"] = request["tool_choice"]
    if stream:
        covered["stream_options"] = {"include_usage": True}
    extra = {
        name: value
        for name, value in request.items()
        if name != "messages" and (name, value) not in covered.items()
    }
    provider = _provider(profile, base_url)
    return Setup(
        provider=provider,
        model=model,
        base_url=base_url if provider == "custom" else "",
        borrowed=profile.name if provider == "custom" else Setup().borrowed,
        tools=specs,
        tool_choice=choice,
        keep_forcing=choice not in (None, "auto", "none"),
        thinking=thinking,
        effort=effort,
        system=_system(request),
        stream=stream,
        extra=extra,
    )


def messages_from(request: Json) -> list[Json]:
    """The messages, less a system prompt that the setup holds."""
    messages = [as_object(message) for message in as_list(request.get("messages"))]
    return messages[1:] if _system(request) else messages


def _system(request: Json) -> str:
    """Only a plain opening prompt is a setting. Any other stays a message, as it was sent."""
    first = next(iter(as_list(request.get("messages"))), None)
    text = as_text(as_object(first).get("content"))
    return text if first == {"role": "system", "content": text} else ""


def _stream(request: Json) -> bool | None:
    """The setting sends `stream_options` with a stream, and never without one."""
    stream = request.get("stream")
    return stream if stream is ("stream_options" in request) else None


def _choice(wire: object) -> str | None:
    keywords = ("auto", "none", "required")
    if wire in keywords:
        return str(wire)
    name = as_text(as_object(as_object(wire).get("function")).get("name"))
    plain = wire == {"type": "function", "function": {"name": name}}
    return name if plain and name not in ("", "any", *keywords) else None


def _thinking(request: Json, profile: Profile, model: str) -> tuple[bool | None, str]:
    """The first setting all of whose fields the request holds."""
    settings = [(False, ""), *((True, effort) for effort in profile.efforts), (True, "")]
    for thinking, effort in settings:
        fields = profile.thinking_fields(model, thinking, effort)
        if fields and fields.items() <= request.items():
            return thinking, effort
    return None, ""


def _provider(profile: Profile, base_url: str) -> str:
    """An address other than the configured one is `custom`, so no configured key goes to it."""
    if base_url == PROFILES["simulator"].base_url:
        return "simulator"
    configured = configured_url(profile.name).removesuffix("/v1")
    return (
        profile.name if base_url.rstrip("/").removesuffix("/v1") in ("", configured) else "custom"
    )
