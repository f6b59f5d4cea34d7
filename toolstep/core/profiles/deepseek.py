"""DeepSeek. Unless a rule names other evidence, its wording is that of DeepSeek's validator."""

from toolstep.core.findings import Evidence
from toolstep.core.profiles.anthropic import SHARED_WORDINGS
from toolstep.core.profiles.profile import (
    THINKING_DISABLED,
    THINKING_ENABLED,
    Policy,
    Price,
    Profile,
)
from toolstep.core.profiles.sources import RIG, VALIDATOR, reports

_DOCS = "https://api-docs.deepseek.com"
_REFERENCE = Evidence("documented", f"{_DOCS}/api/create-chat-completion")

_SHAPE = "Failed to deserialize the JSON body into the target type: "
_NAME = "Invalid 'tools[{index}].function.name': "
_UNANSWERED = (
    "An assistant message with 'tool_calls' must be followed by tool messages "
    "responding to each 'tool_call_id'"
)
_INSUFFICIENT = f"{_UNANSWERED}. (insufficient tool messages following tool_calls message)"
_DUPLICATE = "Duplicate value for 'tool_call_id' of {id} in message[{index}]"

_VALIDATED = {
    "request-shape": _SHAPE + "{problem}",
    # The validator lists whichever names it is given. These are the ones that the API lists.
    "model-unknown": "The supported API model names are deepseek-flash, deepseek-v4-pro, "
    "but you passed {model}.",
    "tool-name-empty": _NAME
    + "empty string. Expected a string with minimum length 1, but got an empty string instead.",
    "tool-name-long": _NAME + "string too long. Expected a string with maximum length {limit}, "
    "but got a string with length {length} instead.",
    "tool-name-pattern": _NAME + "string does not match pattern. "
    "Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.",
    "tool-name-duplicate": "Tool names must be unique.",
    "messages-empty": "Empty input messages",
    "tool-calls-empty": "Invalid 'messages[{index}].tool_calls': empty array. "
    "Expected an array with minimum length 1, but got an empty array instead.",
    "assistant-empty": "Invalid assistant message: content or tool_calls must be set",
    "call-id-duplicate": _DUPLICATE,
    "result-duplicate": _DUPLICATE,
    "result-wrong-id": _UNANSWERED
    + ", The following tool_call_ids did not have response messages: {id}",
    "call-unanswered": _INSUFFICIENT,
    "result-displaced": _INSUFFICIENT,
    "result-orphan": "Messages with role 'tool' must be a response to a preceding message "
    "with 'tool_calls'",
    "reasoning-missing": "The `reasoning_content` in the thinking mode must be passed back "
    "to the API.",
    "schema-invalid": "Invalid schema for function '{name}': {problem}",
    "strict-schema": "{problem}",
    "strict-mixed": "Cannot use strict tool with non-strict tool in the same request",
    "strict-with-format": "response_format should not be used with tools",
    "choice-unknown-tool": "Invalid value for 'tool_call': no function named '{name}' "
    "was specified in the 'tools' parameter.",
    "forced-choice-thinking": "Thinking mode does not support this tool_choice",
    "value-out-of-range": "Invalid {field} value, the valid range of {field} is {range}",
    "several-choices": "Invalid n value (currently only n = 1 is supported)",
    "stop-too-long": "Stop string array too long: {count}",
    "logprobs-off": "Invalid top_logprobs and logprobs value, "
    "logprobs must be set to true if top_logprobs is used.",
    "stream-options-alone": "stream_options should be set along with stream = true",
    "json-word-missing": "Prompt must contain the word 'json' in some form "
    "to use 'response_format' of type 'json_object'.",
}
_OVERLOOKED = Policy(VALIDATOR, severity="warning")
_NAMES = ("tool-name-empty", "tool-name-long", "tool-name-pattern")
_IN_EVERY_FORMAT = (
    *("request-shape", "model-unknown", "tool-name-duplicate", "schema-invalid"),
    *("choice-unknown-tool", "forced-choice-thinking", "value-out-of-range"),
)
_NO_OUTPUT = "No tool output found for tool call {id}."
_NO_CALL = "No tool call found for tool output with call_id {id}."
_PASS_BACK = "The `{}` in the thinking mode must be passed back to the API."
_UNEXPECTED = (
    "unexpected `messages.{index}.content.{block}: tool_use_id` found in `tool_result` blocks: "
    "{id}. Each `tool_result` block must have a corresponding `tool_use` block in the previous "
    "message."
)

_IN_RESPONSES = {
    **{rule: _VALIDATED[rule] for rule in ("strict-schema", "strict-mixed", "strict-with-format")},
    **dict.fromkeys(("call-unanswered", "result-displaced", "text-after-call"), _NO_OUTPUT),
    **dict.fromkeys(("result-orphan", "result-wrong-id"), _NO_CALL),
    **dict.fromkeys(("call-id-duplicate", "call-id-reused"), "Duplicate 'call_id': {id}."),
    **dict.fromkeys(("reasoning-missing", "reasoning-late"), _PASS_BACK.format("reasoning_text")),
    "result-duplicate": "Duplicate tool output for call_id: {id}.",
    "call-id-invalid": "Invalid 'input[{index}].call_id': empty string. "
    "Expected a string with minimum length 1, but got an empty string instead.",
    "messages-empty": "Input items array must not be empty",
    "input-missing": "Either input or instructions must be provided",
    "custom-tool": "Unsupported custom tool: '{name}'. Only 'apply_patch' is supported.",
    "json-word-missing": "Response input messages must contain the word 'json' in some form "
    "to use 'text.format' of type 'json_object'.",
}
_IN_MESSAGES = SHARED_WORDINGS | {
    **dict.fromkeys(("result-orphan", "result-wrong-id"), _UNEXPECTED),
    **dict.fromkeys(("results-split", "text-after-call"), SHARED_WORDINGS["call-unanswered"]),
    "reasoning-missing": _PASS_BACK.format("content[].thinking"),
    "tool-type": "tools[{index}]: server tools are not supported",
    "schema-missing": "Invalid schema for function '{name}': "
    'null is not of types "boolean", "object"',
    "stop-too-long": _VALIDATED["stop-too-long"],
}


def _rules(wordings: dict[str, str], *overlooked: str) -> dict[str, Policy]:
    """The rules of one format: its own, and those of every format."""
    flat = {rule: _VALIDATED[rule].replace(".function.", ".") for rule in _NAMES + _IN_EVERY_FORMAT}
    return (
        {rule: Policy(VALIDATOR, wording) for rule, wording in (flat | wordings).items()}
        | dict.fromkeys(("key-misspelled", "wrong-format", *overlooked), _OVERLOOKED)
        | {
            "model-retired": Policy(
                Evidence("documented", f"{_DOCS}/news/news260424"),
                severity="warning",
                models="deepseek-(chat|reasoner)$",
            ),
            "tool-name-unportable": Policy(
                reports("mrexodia/ida-pro-mcp/issues/129"),
                severity="warning",
            ),
            "temperature-thinking": Policy(_REFERENCE, severity="warning"),
            # The reports all date from one day, and the validator accepts any id.
            "user-id-invalid": Policy(
                reports("deepseek-ai/DeepSeek-V3/issues/1277"),
                "Invalid 'user_id': string does not match pattern.",
                "warning",
            ),
        }
    )


_FLASH = Price(0.006, 0.30, 1.20)

DEEPSEEK = Profile(
    "deepseek",
    "DeepSeek",
    "https://api.deepseek.com",
    "DEEPSEEK_API_KEY",
    THINKING_ENABLED,
    THINKING_DISABLED,
    efforts=("low", "high", "max"),
    default_model="deepseek-flash",
    thinks_by_default=True,
    starts_off=True,
    models_off_by_default="deepseek-chat",
    prices={
        "deepseek-flash": _FLASH,
        "deepseek-v4-flash": _FLASH,
        "deepseek-v4-pro": Price(0.044, 1.32, 3.96),
    },
    source=f"{_DOCS}/guides/thinking_mode",
    address_pattern=r"deepseek\.com",
    model_pattern="deepseek",
    dialect="deepseek",
    longest_tool_name=128,
    other_apis={
        "responses": {
            "thinking_on": {"reasoning": {"effort": "high"}},
            "thinking_off": {"reasoning": {"effort": "none"}},
            "effort_path": ("reasoning", "effort"),
            "rules": _rules(_IN_RESPONSES, "field-foreign", "history-unseen"),
        },
        "messages": {
            "effort_path": ("output_config", "effort"),
            "path_prefix": "/anthropic",
            "rules": _rules(_IN_MESSAGES, "field-foreign", "required-ignored"),
        },
    },
    rules=_rules(_VALIDATED, "choice-without-tools", "field-ignored")
    | {
        # The wording was recorded from the V4 Flash model, which has since been replaced.
        "image-input": Policy(
            Evidence("documented", f"{_DOCS}/quick_start/pricing"),
            _SHAPE + "messages[{index}]: unknown variant `image_url`, expected `text`",
            models="deepseek-v4-pro$",
        ),
        "json-schema-format": Policy(
            Evidence("reports", _REFERENCE.source), "This response_format type is unavailable now"
        ),
        "strict-ignored": Policy(RIG, severity="warning"),
    },
)
