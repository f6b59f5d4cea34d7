"""The request that a branch calls for, in its wire format."""

from toolstep.core.branch import Branch
from toolstep.core.json import Json
from toolstep.core.patch import patched
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.setup import Setup
from toolstep.core.steps import Exchange
from toolstep.core.wire import WireFormat


def exact_request(branch: Branch) -> Json:
    setup, wire = branch.setup, branch.setup.wire
    system = setup.system_prompt
    conversation = wire.conversation(system, exact_history(branch))
    request: Json = {"model": setup.model} | conversation
    request |= _stream_fields(setup) | option_fields(setup)
    # An imported prompt that is no plain text is in `extra`, and has just replaced the user's own.
    if system and conversation.keys() & setup.extra.keys():
        request = patched(request, wire.put_instruction(request, system))
    if setup.tools and (choice := branch.next_choice):
        request["tool_choice"] = wire.write_choice("required" if choice == "any" else choice)
    if setup.tools:
        request["tools"] = [tool.schema_for(wire) for tool in setup.tools]
    return request


def exact_history(branch: Branch) -> list[list[Json]]:
    """Each message's items. A reply with no reasoning gets a placeholder, where one is needed."""
    setup, wire = branch.setup, branch.setup.wire
    if setup.profile.signs_reasoning or not (setup.profile.needs_reasoning_back and setup.thinks):
        return branch.history
    return [
        _with_reasoning(step, items, wire) if isinstance(step, Exchange) else items
        for step, items in zip(branch.message_steps, branch.history, strict=True)
    ]


def option_fields(setup: Setup) -> Json:
    """The fields that LangChain has no argument for, and takes as `extra_body`."""
    streaming = setup.wire.streaming(True)
    extra = {name: value for name, value in setup.extra.items() if name not in streaming}
    required = setup.profile.required_fields(setup.model)
    fields = required | extra | setup.thinking_fields
    # Null for a required field leaves it out, as an imported request that lacks it must.
    return {name: v for name, v in fields.items() if v is not None or name not in required}


def _stream_fields(setup: Setup) -> Json:
    given = {name: setup.extra[name] for name in setup.wire.streaming(True) if name in setup.extra}
    if setup.stream is None:
        return given
    fields = setup.wire.streaming(setup.stream)
    fields |= {name: value for name, value in given.items() if name in fields}
    return fields | {"stream": setup.stream}


def _with_reasoning(step: Exchange, items: list[Json], wire: WireFormat) -> list[Json]:
    message = step.view if items is step.items else wire.message(items)
    if message.reasoning_in_place:
        return items
    return patched(items, wire.put_reasoning(message, PLACEHOLDER))
