"""Rules on sampling and streaming options."""

from collections.abc import Iterator
from math import inf, ulp

from toolstep.core.json import as_list
from toolstep.core.patch import put
from toolstep.core.text import Text
from toolstep.doctor.rule import CheckedRequest, Violation, becomes, fix, rule, without

_Ranges = dict[str, tuple[float, float, str]]
_PENALTIES: _Ranges = dict.fromkeys(("presence_penalty", "frequency_penalty"), (-2, 2, "[-2, 2]"))
_SAMPLING: _Ranges = {"temperature": (0, 2, "[0, 2]"), "top_p": (ulp(0), 1, "(0, 1.0]")}
_LOGPROBS: _Ranges = {"top_logprobs": (0, 20, "[0, 20].")}
_TOKENS = "[1, 393216]"
_RANGES: dict[str, _Ranges] = {
    "chat": _PENALTIES | _SAMPLING | _LOGPROBS | {"max_tokens": (1, 393216, _TOKENS)},
    "responses": _SAMPLING | _LOGPROBS | {"max_output_tokens": (1, 393216, _TOKENS)},
    "messages": _SAMPLING | {"max_tokens": (1, inf, _TOKENS)},
}


@rule(
    Text("A sampling value is out of range.", "采样参数超出了取值范围。"),
    Text(
        "It may be a default that was meant for another provider.",
        "它可能是为其他服务商准备的默认值。",
    ),
)
def value_out_of_range(request: CheckedRequest) -> Iterator[Violation]:
    for field, (low, high, shown) in _RANGES[request.wire.api].items():
        value = request.body.get(field)
        if isinstance(value, int | float) and not low <= value <= high:
            mend = becomes((field,), high) if value > high else without(field)
            yield Violation((field,), mend, {"field": field.replace("_output", ""), "range": shown})


@rule(
    Text("Only n = 1 is supported.", "只支持 n = 1。"),
    Text("Send one request per answer.", "需要多个回答时，请分多次请求。"),
)
def several_choices(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("n") not in (None, 1):
        yield Violation(("n",), without("n"))


@rule(
    Text("There are more than 16 stop strings.", "stop 字符串超过了 16 个。"),
    Text("Keep the ones that matter.", "请只保留必要的几个。"),
)
def stop_too_long(request: CheckedRequest) -> Iterator[Violation]:
    field = "stop" if request.wire.api == "chat" else "stop_sequences"
    if len(stops := as_list(request.body.get(field))) > 16:
        cut = fix("Dropped all but the first 16.", "只保留了前 16 个。", put((field,), stops[:16]))
        yield Violation((field,), cut, {"count": len(stops)})


@rule(
    Text("top_logprobs is set without logprobs.", "设置了 top_logprobs，却没有开启 logprobs。"),
    Text("Set logprobs to true, or leave both out.", "请把 logprobs 设为 true，或两者都不设置。"),
)
def logprobs_off(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("top_logprobs") is not None and not request.body.get("logprobs"):
        yield Violation(("top_logprobs",), without("top_logprobs"))


@rule(
    Text(
        "stream_options is set, but the request does not stream.",
        "非流式请求却设置了 stream_options。",
    ),
    Text("Send it only with stream: true.", "请只在 stream 为 true 时发送它。"),
)
def stream_options_alone(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("stream_options") is not None and not request.body.get("stream"):
        yield Violation(("stream_options",), without("stream_options"))


@rule(
    Text("temperature cannot be changed while thinking is on.", "思考模式下无法调整 temperature。"),
    Text("Leave it out, or turn thinking off.", "请去掉它，或关闭思考模式。"),
)
def temperature_thinking(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("temperature") not in (None, 1) and request.thinks:
        yield Violation(("temperature",), without("temperature"))
