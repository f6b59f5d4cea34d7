"""Reading a request and a reply out of what people paste: a body, a log, curl, HAR, or code."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

from toolstep.core import limits
from toolstep.core.json import Json, as_list, as_object, as_text, dumps, loads, too_deep
from toolstep.core.redact import MASK, redact
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, Api
from toolstep.doctor.check import check
from toolstep.doctor.errors import reads_as_error, refusal_in
from toolstep.doctor.infer import api_at, api_of, infer_profile, unspoken_format
from toolstep.doctor.paste import langchain
from toolstep.doctor.paste.literals import GAP, Call
from toolstep.doctor.paste.replies import is_cut_off, last_reply
from toolstep.doctor.paste.search import Sighting, search, syntax_fault
from toolstep.doctor.paste.wrapping import cleaned
from toolstep.doctor.replies.rule import CheckedReply

_CLIENT_OPTIONS = {"api_key", "api_base", "base_url", "timeout", "extra_headers", "extra_query"}
_URL = r"https?://[\w.:@%/-]{1,300}"
_PATHS = "|".join(wire.path for wire in WIRES.values())
_METHODS: dict[str, Api] = {"completions": "chat", "responses": "responses", "messages": "messages"}
"""The format that an SDK's method sends, as in `client.messages.create`."""
_ADDRESS = re.compile(
    rf"({_URL}(?:{_PATHS}))\b|(?:base_?url|api_base)\W{{1,6}}({_URL})", re.IGNORECASE
)
_BEFORE_CURL = re.compile(r"^(?=[ $]*+curl\b)", re.MULTILINE)
# Inside a JSON string these quotes would be escaped, so a run that a request quotes is no match.
_ARCHIVE = re.compile(r'"format"\s*:\s*"toolstep-run"')


@dataclass(frozen=True, slots=True)
class Paste:
    request: Json | None = None
    """None if the paste holds only an error or a reply."""
    url: str = ""
    """The base URL that it was sent to, without credentials, if the paste says."""
    has_gaps: bool = False
    """Whether values are cut off, abbreviated or computed. Each is marked with GAP."""
    messages_only: bool = False
    """Whether it lacks the model, and so probably the tools and the thinking switch."""
    from_langchain: bool = False
    held_reasoning: dict[int, str] = field(default_factory=dict)
    """By message index, the reasoning that LangChain holds but would not send."""
    among_others: bool = False
    syntax_fault: str = ""
    """Why it is not valid JSON, if it was meant to be."""
    api: Api | None = None
    """The format that its address, its SDK call or else its content shows, if any does."""
    reply: CheckedReply | None = None
    """The last reply in the paste. Unlike the request, it is not masked."""

    @property
    def unspoken(self) -> str:
        """The name of its format, if that is one which toolstep does not speak."""
        return unspoken_format(as_object(self.request))

    @property
    def model(self) -> str:
        return as_text(as_object(self.request).get("model")).replace(GAP, "")

    @property
    def partial(self) -> bool:
        return self.request is None or self.has_gaps or self.messages_only


def is_archive(text: str) -> bool:
    """Whether the text is an exported run, even one that was cut short."""
    return bool(_ARCHIVE.search(text))


def read_paste(text: str) -> Paste:
    """The request in `text`, with keys masked. Of several, the last with an error in it."""
    limits.INPUT.check(text)
    if is_archive(text):
        raise ToolstepError(
            "This is an exported run. Import it on the Runs page or with toolstep runs import.",
            "这是导出的运行记录。请在“运行记录”页面导入，或使用 toolstep runs import。",
        )
    text = cleaned(text)
    try:
        sightings, pieces = _search_commands(text)
        found = _best(sightings)
        url, reply = _address(text, found), last_reply(pieces)
    except RecursionError as error:  # Variables can nest deeper than the text does.
        raise too_deep() from error
    if not (found or reply):
        _require_an_error(text, has_cut_reply=any(map(is_cut_off, pieces)))
    if not found:
        return _sent_to(url, Paste(api=reply.wire.api if reply else None, reply=reply))
    found = [_sent_to(url, paste) for paste in found]
    chosen = next(filter(_is_refused, reversed(found)), found[-1]) if found[1:] else found[0]
    among_others = len(set(map(_length, found))) > 1
    fault = "" if among_others or chosen.has_gaps else syntax_fault(text)
    return replace(redact(chosen), among_others=among_others, syntax_fault=fault, reply=reply)


def _require_an_error(text: str, *, has_cut_reply: bool) -> None:
    """Raise unless text with no request and no whole reply could be an error."""
    if has_cut_reply and not refusal_in(text):
        raise ToolstepError(
            "This reply is cut off or abbreviated. Paste all of its JSON.",
            "这条回复被截断或省略了，请粘贴完整的 JSON。",
        )
    if not reads_as_error(text):
        raise ToolstepError(
            "No request, reply or error was found. Paste the JSON body, a curl command, "
            "a log or HAR file that holds it, LangChain messages, or the provider's error.",
            "没有找到请求、回复或报错。请粘贴 JSON 请求体、curl 命令、"
            "包含请求的日志或 HAR 文件、LangChain 消息，或服务商的报错。",
        )


def _address(text: str, found: list[Paste]) -> str:
    """The last API address in `text`, other than those that a conversation merely mentions."""
    addresses = [full or base for full, base in _ADDRESS.findall(text)]
    requests = (dumps(paste.request) for paste in found if addresses)
    mentioned = {full or base for each in requests for full, base in _ADDRESS.findall(each)}
    return next((url for url in reversed(addresses) if url not in mentioned), "")


def _search_commands(text: str) -> tuple[list[Sighting], list[Json | str]]:
    """`search`, but where there are several curl commands, each request gets its own address."""
    if len(commands := _BEFORE_CURL.split(text)) <= 2:
        return search(text)
    sightings, pieces = [], []
    for command in commands:
        requests, replies = search(command)
        url = _address(command, [Paste(each.body) for each in requests])
        sightings += [replace(each, url=each.url or url) for each in requests]
        pieces += replies
    return sightings, pieces


def _sent_to(url: str, paste: Paste) -> Paste:
    """Give a paste its base URL and format. `url` stands in where it has no address of its own."""
    url = paste.url if paste.url.startswith("http") else url
    api = paste.api or api_at(url.partition("?")[0]) or api_of(as_object(paste.request))
    return replace(paste, url=base_url_of(url), api=api)


def _best(seen: list[Sighting]) -> list[Paste]:
    """The fullest readings. A log often shows one request several times, or in several stages."""
    read = [(sighting, _read(sighting)) for sighting in seen]
    longest_whole = max((_length(paste) for _, paste in read if not paste.partial), default=-1)
    ranked = [
        ((not paste.messages_only, not isinstance(sighting.body, Call)), paste)
        for sighting, paste in read
        if not paste.partial or _length(paste) > longest_whole
    ]
    top = max((rank for rank, _ in ranked), default=None)
    return [paste for rank, paste in ranked if rank == top]


def _read(sighting: Sighting) -> Paste:
    body = _sent_by(sighting.body) if isinstance(sighting.body, Call) else dict(sighting.body)
    if "api_key" in body:
        body["api_key"] = MASK
    method = getattr(sighting.body, "name", "").split(".")[-2:][0]
    api = _METHODS.get(method) or api_at(sighting.url.partition("?")[0])
    messages_only, history = "model" not in body, as_list(body.get("messages"))
    printed = {
        index: _plain(fields)
        for index, message in enumerate(history)
        if (messages_only or isinstance(message, Call)) and (fields := langchain.fields_of(message))
    }
    if printed:
        body, api = langchain.request_of(body, printed)
    elif body.keys() == {"messages"} and _holds_items(history):
        body = {"input": history}
    written = dumps(_plain(body))
    return Paste(
        loads(written),
        sighting.url,
        has_gaps=sighting.abridged or GAP in written,
        messages_only=messages_only,
        from_langchain=bool(printed),
        held_reasoning=langchain.held_reasoning(printed) if api == "chat" else {},
        api=api,
    )


def _sent_by(call: Call) -> Json:
    """The body that an SDK's method would send for these arguments."""
    body = {key: value for key, value in call.items() if key not in _CLIENT_OPTIONS}
    extra = body.pop("extra_body", None) or {}
    unknown = {GAP: GAP} if GAP in call.arguments or not isinstance(extra, dict) else {}
    return body | as_object(extra) | unknown


def _holds_items(history: list[Any]) -> bool:
    """Whether a bare history is in the Responses format."""
    return any(message.calls or message.call_id for message in WIRES["responses"].read(history))


def _plain(value: Any, depth: int = 0) -> Any:
    """Plain JSON, with a gap for each value that code would compute."""
    if depth > limits.JSON_DEPTH:
        raise too_deep()
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, Call) and (value.arguments or not value):
        encodes = value.arguments and value.name.endswith(("dumps", "stringify"))
        return dumps(_plain(value.arguments[0], depth + 1)) if encodes else GAP
    if isinstance(value, dict):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    return GAP if isinstance(value, float) and not math.isfinite(value) else value


def base_url_of(url: str) -> str:
    """An address without its credentials, its query or a format's path."""
    address = re.match(_URL, url)
    base = re.sub(r"//[^/]*@", "//", address[0]) if address else ""
    return redact(re.sub(f"({_PATHS})$", "", base.rstrip("/")))


def _length(paste: Paste) -> int:
    request = as_object(paste.request)
    return len(as_list(request.get("messages", request.get("input"))))


def _is_refused(paste: Paste) -> bool:
    request = as_object(paste.request)
    profile = infer_profile(paste.url, paste.model, paste.api)
    return any(
        finding.severity == "error" for finding in check(request, profile, paste.url, paste.api)
    )
