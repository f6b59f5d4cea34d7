"""OpenAI, in Chat Completions and in Responses."""

from toolstep.core.findings import Evidence
from toolstep.core.profiles.deepseek import DEEPSEEK
from toolstep.core.profiles.profile import Policy, Profile
from toolstep.core.profiles.protocol import COMPATIBLE, PROTOCOLS, REFERENCES, RESPONSES
from toolstep.core.profiles.sources import PYDANTIC_AI, QUOTED, one_report, reports

_REFERENCE = REFERENCES["chat"]
_NAMES = reports("langchain-ai/opengpts/issues/11")
_STRICT = Evidence("reports", "https://platform.openai.com/docs/guides/structured-outputs")
_SCHEMA = "Invalid schema for function '{name}': "
_CALL = "Invalid 'messages[{index}].tool_calls[{block}]."

_WITHOUT_THINKING = "gpt-[34]|chatgpt"
_UNANSWERED = ("call-unanswered", "result-displaced", "result-wrong-id")


def unanswered_calls(evidence: Evidence) -> dict[str, Policy]:
    """The rules of a provider that refuses a call with no result directly after it."""
    wording = (
        "An assistant message with 'tool_calls' must be followed by tool messages "
        "responding to each 'tool_call_id'. The following tool_call_ids did not have response "
        "messages: {id}"
    )
    return dict.fromkeys(_UNANSWERED, Policy(evidence, wording))


def _worded_as_deepseek(evidence: Evidence, *rules: str) -> dict[str, Policy]:
    return {rule: Policy(evidence, DEEPSEEK.rules[rule].wording) for rule in rules}


_CHAT_RULES = (
    COMPATIBLE
    | _worded_as_deepseek(_NAMES, "tool-name-empty", "tool-name-pattern")
    | _worded_as_deepseek(Evidence("one report", _REFERENCE), "tool-calls-empty")
    | _worded_as_deepseek(reports("miurla/morphic/issues/136"), "result-orphan")
    | unanswered_calls(reports("langchain-ai/langchain/issues/24196"))
    | {
        "request-shape": Policy(Evidence("documented", _REFERENCE)),
        "messages-empty": Policy(Evidence("documented", _REFERENCE)),
        "schema-invalid": Policy(_STRICT, _SCHEMA + "{problem}"),
        "array-without-items": Policy(
            reports("AnswerDotAI/fastcore/issues/798"),
            _SCHEMA + "In context={context}, array schema missing items.",
            "warning",
        ),
        "union-at-top": Policy(
            one_report("chatanywhere/GPT_API_free/issues/403"),
            _SCHEMA + "schema must have type 'object' and not have "
            "'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.",
        ),
        "too-many-tools": Policy(
            reports("zed-industries/zed/issues/42393"),
            "Invalid 'tools': array too long. Expected an array with maximum length 128, "
            "but got an array with length {count} instead.",
        ),
        "call-name-pattern": Policy(
            reports("mcp-use/mcp-use/issues/90"),
            _CALL + "function.name': string does not match pattern. "
            "Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.",
        ),
        # Often reported until February 2026, but an id of 51 characters passed that July.
        "call-id-long": Policy(
            reports("vercel/ai/issues/8132"),
            _CALL + "id': string too long.",
            "warning",
        ),
        "parallel-without-tools": Policy(
            reports("Upsonic/Upsonic/issues/323"),
            "Invalid value for 'parallel_tool_calls': "
            "'parallel_tool_calls' is only allowed when 'tools' are specified.",
        ),
        "strict-open-object": Policy(
            _STRICT,
            _SCHEMA + "In context={context}, "
            "'additionalProperties' is required to be supplied and to be false.",
        ),
        "strict-optional": Policy(
            _STRICT,
            _SCHEMA + "In context={context}, 'required' is required to be supplied "
            "and to be an array including every key in properties. Missing '{missing}'.",
        ),
        "thinking-always-on": Policy(Evidence("documented", _REFERENCE)),
        "tools-while-thinking": Policy(
            reports("openai/openai-openapi/issues/541"),
            "Function tools with reasoning_effort are not supported for {model} "
            "in /v1/chat/completions.",
            models=r"gpt-(5\.[4-9]|6)",
        ),
        "choice-without-tools": Policy(
            one_report("writer/writer-framework/pull/1013"),
            "Invalid value for 'tool_choice': "
            "'tool_choice' is only allowed when 'tools' are specified.",
            "warning",
        ),
    }
)

_NO_CALL = Policy(
    reports("continuedev/continue/issues/10092"),
    "No tool call found for function call output with call_id {id}.",
)
_AS_IN_CHAT = (
    *("schema-invalid", "array-without-items", "union-at-top", "too-many-tools"),
    *("strict-open-object", "strict-optional", "thinking-always-on"),
)
_RESPONSES_RULES = (
    PROTOCOLS["responses"]
    | {rule: _CHAT_RULES[rule] for rule in _AS_IN_CHAT}
    | dict.fromkeys(("tool-name-empty", "tool-name-pattern", "call-name-pattern"), Policy(_NAMES))
    | {
        "request-shape": Policy(Evidence("documented", REFERENCES["responses"])),
        "key-misspelled": Policy(Evidence("documented", REFERENCES["responses"])),
        "wrong-format": Policy(reports("stanfordnlp/dspy/pull/9984")),
        "field-foreign": Policy(QUOTED, "Unsupported parameter: '{field}'."),
        "call-unanswered": Policy(
            reports("router-for-me/CLIProxyAPI/issues/2368"),
            "No tool output found for function call {id}.",
        ),
        "result-orphan": _NO_CALL,
        "result-wrong-id": _NO_CALL,
        "call-id-invalid": Policy(reports("decolua/9router/issues/393")),
        "choice-unknown-tool": Policy(
            QUOTED, "Tool choice '{name}' not found in 'tools' parameter."
        ),
        "reasoning-unsigned": Policy(
            reports("musistudio/claude-code-router/issues/1783"),
            "Invalid 'input[{index}].content': array too long. "
            "Expected an array with maximum length 0",
        ),
        "reasoning-not-stored": Policy(
            reports("can1357/oh-my-pi/issues/41"),
            "Item with id '{id}' not found. Items are not persisted when `store` is set to false.",
        ),
        "reasoning-alone": Policy(
            PYDANTIC_AI,
            "Item '{id}' of type 'reasoning' was provided without its required following item.",
        ),
        "item-without-reasoning": Policy(
            reports("laravel/ai/pull/1052"),
            "Item '{id}' of type '{kind}' was provided without its required 'reasoning' item",
        ),
        "item-id-invalid": Policy(
            QUOTED,
            "Invalid 'input[{index}].id': '{id}'. Expected an ID that begins with '{prefix}'.",
        ),
    }
)

OPENAI = Profile(
    "openai",
    "OpenAI",
    "https://api.openai.com/v1",
    "OPENAI_API_KEY",
    {"reasoning_effort": "medium"},
    {"reasoning_effort": "none"},
    efforts=("low", "medium", "high"),
    thinks_by_default=True,
    models_off_by_default=r"gpt-5\.[1-4]",
    models_without_thinking=_WITHOUT_THINKING,
    models_always_thinking=r"o\d|gpt-5(-|$)|gpt-6[.\d]*-astra|gpt-6\.\d+-sol",
    source=_REFERENCE,
    address_pattern=r"openai\.(azure\.)?com",
    model_pattern=r"gpt|\bo\d",
    models_on_responses=r"gpt-(5\.[4-9]|[6-9])|.*(codex|-pro\b)",
    other_apis={
        "responses": RESPONSES
        | {
            "signs_reasoning": True,
            "call_id_pattern": ".{1,64}",
            "rules": _RESPONSES_RULES,
            # Each request holds the whole history, so the provider need not keep any of it.
            "required": {"store": False, "include": ["reasoning.encrypted_content"]},
            "other_models": {_WITHOUT_THINKING: {"required": {"store": False}}},
        }
    },
    rules=_CHAT_RULES,
)
