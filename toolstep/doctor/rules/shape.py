"""Rules on the JSON shape of a request, and on its model."""

from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import urlsplit

from toolstep.core.profiles import DEEPSEEK
from toolstep.core.text import Text
from toolstep.core.wire import as_list, as_object, as_text, dumps
from toolstep.doctor.edits import Path, drop, put, value_at
from toolstep.doctor.rule import Case, Fault, Fix, fix, rule, without
from toolstep.doctor.shapes import REQUEST_SHAPES, Misfit

_SYNONYMS: dict[str, dict[str, object]] = {
    "role": {
        "developer": "system",
        "human": "user",
        "ai": "assistant",
        "model": "assistant",
        "function": "tool",
    },
    "tool_choice": {"any": "required", "true": "required", "false": "none"},
    "reasoning_effort": {"off": "none", "disabled": "none"},
    "thinking": {
        word: {"type": state}
        for state, words in {"enabled": ("true", "on"), "disabled": ("false", "off")}.items()
        for word in (state, *words)
    },
}
_MODELS = ("deepseek-v4-flash-vision-exp", *DEEPSEEK.prices, "deepseek-chat", "deepseek-reasoner")
_VALIDATOR_MODELS = ("DeepSeek-V4-Pro", "DeepSeek-V4.1-Flash")


@rule(
    Text(
        "A value does not have the shape that the API expects.", "某个值的结构不符合 API 的要求。"
    ),
    Text(
        "Objects were probably put in the request without being converted. Content and arguments "
        "are strings (use json.dumps), and roles are system, user, assistant and tool.",
        "多半是把对象未经转换就放进了请求。content 和 arguments 应为字符串（用 json.dumps 转换），"
        "role 应为 system、user、assistant 或 tool。",
    ),
)
def request_shape(case: Case) -> Iterator[Fault]:
    for misfit in REQUEST_SHAPES[case.profile.dialect](case.request):
        place = _place(misfit)
        facts = {"problem": f"{place}: {misfit.problem}" if place else misfit.problem}
        detail = Text(f"({misfit.problem[:200]})", f"（{misfit.problem[:200]}）")
        yield Fault(misfit.path, _reshape(case, misfit), facts, detail, noticed_at=0)


def _place(misfit: Misfit) -> str:
    """Where DeepSeek says that a misfit is. It does not look inside a message, but for its role."""
    path = misfit.path[:-1] if misfit.problem.startswith("missing field") else misfit.path
    if path[:1] == ("messages",) and path[2:] != ("role",):
        path = path[:2]
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)[1:]


def _reshape(case: Case, misfit: Misfit) -> Fix | None:
    path = misfit.path
    parent = value_at(case.request, path[:-1])
    value = parent.get(path[-1]) if isinstance(parent, dict) else parent[path[-1]]
    synonym = _SYNONYMS.get(str(path[-1]), {}).get(as_text(value).lower())
    match path:
        case _ if synonym:
            return _becomes(path, synonym)
        case ("model",):
            return (
                _becomes(path, case.profile.default_model) if case.profile.default_model else None
            )
        case ("messages", _, "role") if as_text(value).lower() != as_text(value):
            return _becomes(path, as_text(value).lower())
        case ("messages", _, "content", _) if isinstance(value, str):
            return _becomes(path, {"type": "text", "text": value})
        case ("messages", _, "content", _, "type") if value in ("reasoning", "thinking"):
            return _reasoning_block(case, path, as_text(parent.get(value)))
        case ("messages", _, "content", _, "type") if "text" in parent:
            return _becomes(path, "text")
        case ("messages", _, "content", _, "type") if value in ("tool_use", "tool_call"):
            return fix(
                "Dropped a block that repeats a call.", "删除了重复调用的内容块。", drop(path[:4])
            )
        case ("messages", _, "content", _, *_):
            return _becomes(
                path[:4], {"type": "text", "text": dumps(value_at(case.request, path[:4]))}
            )
        case ("messages", _, "tool_calls", _, "function", "arguments"):
            return _becomes(path, as_text(value) or "{}")
        case ("messages", _, "content" | "reasoning_content" | "tool_call_id"):
            return _becomes(path, as_text(value))
        case ("messages", index, "tool_calls", n, "id"):
            return _becomes(path, as_text(value) or f"call_{index}_{n}")
        case ("tools", _, "type") | ("messages", _, "tool_calls", _, "type"):
            return _becomes(path, "function")
        case ("tools", _, "function") if "name" in parent:
            function = {key: each for key, each in parent.items() if key != "type"}
            return _becomes(path[:2], {"type": "function", "function": function})
        case ("tool_choice",):
            name = as_object(value).get("name", value)
            if any(name == offered for _, offered in case.names):
                return _becomes(path, {"type": "function", "function": {"name": name}})
        case ("thinking" | "response_format", *_):
            return without(str(path[0]))
    return fix("Dropped the value.", "删除了该值。", drop(path)) if misfit.optional else None


def _becomes(path: Path, value: object) -> Fix:
    shown = text if len(text := dumps(value)) <= 80 else text[:80] + "…"
    return fix(f"Set it to {shown}.", f"改为 {shown}。", put(path, value))


def _reasoning_block(case: Case, path: Path, text: str) -> Fix:
    if value_at(case.request, path[:2]).get("reasoning_content"):
        return fix("Dropped the reasoning block.", "删除了思考内容块。", drop(path[:4]))
    return fix(
        "Moved the reasoning block's text to reasoning_content.",
        "把思考内容块的文本移到了 reasoning_content。",
        drop(path[:4]),
        put((*path[:2], "reasoning_content"), text),
    )


@rule(
    Text("This model does not read images.", "该模型不支持图片输入。"),
    Text(
        "Send text only, or use a model that reads images.", "请只发送文本，或改用支持图片的模型。"
    ),
)
def image_input(case: Case) -> Iterator[Fault]:
    for index, message in enumerate(case.messages):
        for n, part in enumerate(as_list(message.get("content"))):
            if as_object(part).get("type") == "image_url":
                path = ("messages", index, "content", n)
                yield Fault(
                    path, fix("Dropped the image.", "删除了图片。", drop(path)), {"index": index}
                )


@rule(
    Text("DeepSeek has no model of this name.", "DeepSeek 没有这个名称的模型。"),
    Text(
        "Use deepseek-flash or deepseek-v4-pro. A name with a prefix is meant for a gateway.",
        "请使用 deepseek-flash 或 deepseek-v4-pro。带前缀的名称只适用于网关。",
    ),
)
def model_unknown(case: Case) -> Iterator[Fault]:
    model = case.request.get("model")
    if isinstance(model, str) and model not in _MODELS + _VALIDATOR_MODELS:
        close = get_close_matches(model[-40:].lower(), DEEPSEEK.prices, 1)
        mend = _becomes(("model",), close[0] if close else DEEPSEEK.default_model)
        # A relay has names of its own.
        host = urlsplit(case.profile.base_url).netloc
        relayed = host not in case.base_url if case.base_url else "/" in model
        yield Fault(("model",), mend, {"model": model}, tolerated=relayed)


@rule(
    Text(
        "This model id was retired on 2026-07-24. Both a 200 and a 400 have been reported since.",
        "该模型名已于 2026-07-24 停用，此后既有返回 200 的报告，也有返回 400 的报告。",
    ),
    Text(
        "Use deepseek-flash or deepseek-v4-pro, and set thinking yourself.",
        "请改用 deepseek-flash 或 deepseek-v4-pro，并显式设置 thinking。",
    ),
)
def model_retired(_case: Case) -> Iterator[Fault]:
    yield Fault(("model",))  # The profile says which models these are.
