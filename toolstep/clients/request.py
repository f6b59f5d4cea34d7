"""The request that a branch calls for, in wire form."""

from toolstep.core.branch import Branch
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.setup import Setup
from toolstep.core.steps import Exchange
from toolstep.core.wire import Json

_STREAMING = ("stream", "stream_options")


def tool_choice_for(branch: Branch) -> str | None:
    """A forced choice holds for a turn's first iteration. Held longer, the loop never ends."""
    setup = branch.setup
    if setup.forces_a_call and branch.iterations and not setup.keep_forcing:
        return "auto"
    return setup.tool_choice


def option_fields(branch: Branch) -> Json:
    """The fields that LangChain has no argument for, and takes as `extra_body`."""
    setup = branch.setup
    extra = {name: value for name, value in setup.extra.items() if name not in _STREAMING}
    return extra | setup.profile.thinking_fields(setup.model, setup.thinking, setup.effort)


def exact_request(branch: Branch) -> Json:
    setup = branch.setup
    # What changes between requests stands together, between the history and the tools,
    # so that one request is a small delta from the last.
    request: Json = {"model": setup.model, "messages": _messages(branch)}
    request |= _stream_fields(setup) | option_fields(branch)
    if setup.tools and (choice := tool_choice_for(branch)):
        request["tool_choice"] = _wire_choice(choice)
    if setup.tools:
        request["tools"] = [tool.schema for tool in setup.tools]
    return request


def _stream_fields(setup: Setup) -> Json:
    if setup.stream is None:
        return {name: setup.extra[name] for name in _STREAMING if name in setup.extra}
    if setup.stream:
        options = setup.extra.get("stream_options", {"include_usage": True})
        return {"stream": True, "stream_options": options}
    return {"stream": False}


def _wire_choice(choice: str) -> str | Json:
    if choice in {"auto", "none", "required", "any"}:
        return "required" if choice == "any" else choice
    return {"type": "function", "function": {"name": choice}}


def _messages(branch: Branch) -> list[Json]:
    messages = branch.messages
    if branch.setup.thinks and branch.setup.profile.needs_reasoning_back:
        # A reply from before thinking was turned on has no reasoning, yet must carry the field.
        for index, step in enumerate(branch.said, len(messages) - len(branch.said)):
            if isinstance(step, Exchange) and step.message.get("reasoning_content") is None:
                messages[index] = step.message | {"reasoning_content": PLACEHOLDER}
    return messages
