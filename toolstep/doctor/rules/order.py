"""Rules on the order of messages: each call has one result, directly after it."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from toolstep.core.json import loads
from toolstep.core.patch import Path, drop, found_at, put, value_at
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import MessageView
from toolstep.doctor.pairing import CallGroup
from toolstep.doctor.rule import CheckedRequest, Violation, aside, dropped, fix, moved, rule

NO_RESULT = "Error: this call was not run, so it has no result."

_BEFORE_CALLS = ("text", "image", "document", "message", "reasoning", "web_search_call")
"""The types of block and of item that DeepSeek takes only before a reply's first call."""


def _about(ids: list[str]) -> dict[str, str]:
    return {"id": ids[0], "ids": ", ".join(ids)}


def _end(group: CallGroup) -> float:
    """Just after a group's results, where a provider notices that one is missing."""
    return int(group.last.paths[-1][1]) + 0.5


def _answers_unseen_call(request: CheckedRequest) -> bool:
    """Whether a result may be for a call that the provider has stored. DeepSeek stores none."""
    return request.view.continues and not request.to_deepseek


def _new_id(
    request: CheckedRequest, call: Path, old: str, results: Iterable[MessageView]
) -> Violation:
    """Report a call's id. The fix puts a new one in the call and in those results that have it."""
    keys, position = request.wire.keys, "_".join(str(key) for key in call if isinstance(key, int))
    new = f"{re.sub('[^a-zA-Z0-9_-]', '_', old)[:40] or 'call'}_{position}"
    path = (*call, *keys.call_id)
    edits = [put((*each.path, *keys.result_id), new) for each in results if each.call_id == old]
    mend = fix(f"Invented the id {new}.", f"虚构了新的 id：{new}。", put(path, new), *edits)
    return Violation(path, mend, {"id": old})


@rule(
    Text("The request has no messages.", "请求中没有任何消息。"),
    Text("Trimming or a filter may have removed them all.", "可能是裁剪或过滤时把消息全部删掉了。"),
)
def messages_empty(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get(request.wire.keys.history) == [] and not _answers_unseen_call(request):
        yield Violation((request.wire.keys.history,))


@rule(
    Text("Two calls in one message have the same id.", "同一条消息中的两个工具调用 id 相同。"),
    Text(
        "Stream chunks were probably merged twice. Give each call an id of its own.",
        "多半是流式分片被重复合并了。请给每个调用单独的 id。",
    ),
)
def call_id_duplicate(request: CheckedRequest) -> Iterator[Violation]:
    for group in request.pairing.groups:
        if len(set(group.ids)) == len(group.ids):
            continue
        spare: dict[str, deque[MessageView]] = defaultdict(deque)
        for result in group.repeated:
            spare[result.call_id].append(result)
        seen = set()
        for call, call_id in group.calls:
            if call_id in seen:
                results = [spare[call_id].popleft()] if spare[call_id] else []
                yield _new_id(request, call, call_id, results)
            seen.add(call_id)


@rule(
    Text(
        "A call has the id of a call in an earlier reply.", "工具调用的 id 与之前某条回复中的重复。"
    ),
    Text(
        "The history was appended twice, or another provider numbered its calls anew each time. "
        "Give each call an id of its own.",
        "可能是历史被追加了两次，或其他服务商每次都重新给调用编号。请给每个调用单独的 id。",
    ),
)
def call_id_reused(request: CheckedRequest) -> Iterator[Violation]:
    seen: set[str] = set()
    for group in request.pairing.groups:
        for call, call_id in group.calls:
            if call_id in seen:
                yield _new_id(request, call, call_id, group.following + group.displaced)
        seen.update(group.ids)


@rule(
    Text(
        "A call's id is empty, too long, or has a character that this provider refuses.",
        "工具调用的 id 为空、过长，或含有该服务商不接受的字符。",
    ),
    Text(
        "It came from another provider, or was lost in a stream. "
        "Use a short id of letters, digits, _ and -, in the call and in its result.",
        "这个 id 来自其他服务商，或在流式传输中丢失了。"
        "请在调用和结果中改用由字母、数字、_ 和 - 组成的短 id。",
    ),
)
def call_id_invalid(request: CheckedRequest) -> Iterator[Violation]:
    for group in request.pairing.groups:
        for call, call_id in group.calls:
            if not re.fullmatch(request.profile.call_id_pattern, call_id, re.DOTALL):
                yield _new_id(request, call, call_id, group.following + group.displaced)


@rule(
    Text(
        "A call's id has over 40 characters. Reports disagree on whether that is still refused.",
        "工具调用的 id 超过 40 个字符。现在是否仍会被拒绝，各方报告不一。",
    ),
    Text(
        "It came from another provider or API. Shorten it, in the call and in its result.",
        "这个 id 来自其他服务商或 API。请同时缩短调用和结果中的 id。",
    ),
)
def call_id_long(request: CheckedRequest) -> Iterator[Violation]:
    for place, call in request.calls():
        if len(call.id) > 40:
            yield Violation((*place, *request.wire.keys.call_id))


@rule(
    Text("A reply goes on after its first tool call.", "回复在第一个工具调用之后还有其他内容。"),
    Text(
        "Send a reply in this order: reasoning, text, all its calls, and then all their results.",
        "请按这个顺序发送一条回复：思考内容、文本、全部调用，然后是全部结果。",
    ),
)
def text_after_call(request: CheckedRequest) -> Iterator[Violation]:
    callers = {path: reply for reply in request.replies if reply.calls for path in reply.paths}
    for path, piece in request.parts if request.wire.api == "messages" else request.items:
        reply, kind = callers.get(path[:2]), "message" if "role" in piece else piece.get("type")
        if reply and path > reply.call_paths[0] and kind in _BEFORE_CALLS:
            facts = _about([call.id for call in reply.calls])
            yield Violation(path, moved(request, path, reply.call_paths[0]), facts)


@rule(
    Text(
        "Another message stands between a tool call and its result.",
        "工具调用和它的结果之间夹了其他消息。",
    ),
    Text(
        "Add reminders and user input only after all the tool results.",
        "请等所有工具结果都追加完，再插入提示或用户输入。",
    ),
    messages=Text(
        "Put every tool_result first in the next user message, and any text after them.",
        "请把所有 tool_result 放在下一条 user 消息的最前面，文本放在它们之后。",
    ),
)
def result_displaced(request: CheckedRequest) -> Iterator[Violation]:
    for group in request.pairing.groups:
        if group.displaced and group.interloper:
            results = [value_at(request.body, result.path) for result in group.displaced]
            mend = fix(
                "Moved the later results up to their calls.",
                "把后面的工具结果移到了对应的调用之后。",
                *(drop(result.path) for result in group.displaced),
                *request.wire.put_results(group.last, results),
            )
            facts = _about([result.call_id for result in group.displaced])
            yield Violation(group.interloper.path, mend, facts, noticed_at=_end(group))


@rule(
    Text("A tool call has two results.", "同一个工具调用有两条结果。"),
    Text(
        "A retry or a resumed run probably appended the result again.",
        "多半是重试或恢复运行时又追加了一次结果。",
    ),
)
def result_duplicate(request: CheckedRequest) -> Iterator[Violation]:
    for group in request.pairing.groups:
        if len(set(group.ids)) < len(group.ids):
            continue  # Results that share an id because their calls do are the calls' fault.
        for result in group.repeated:
            yield Violation(result.path, dropped(result.path), {"id": result.call_id})


@rule(
    Text(
        "The id in a tool result matches no call in the reply before it.",
        "工具结果中的 id 与前一条回复中的任何调用都对不上。",
    ),
    Text(
        "Answer every call, and copy its id unchanged: not the tool's name or the message's id.",
        "每个调用都要回复，并原样使用它的 id，不要误用工具名或消息的 id。",
    ),
    responses=Text(
        "Give each function_call_output the call_id of its function_call, not the item's id.",
        "function_call_output 应使用对应 function_call 的 call_id，而不是条目的 id。",
    ),
)
def result_wrong_id(request: CheckedRequest) -> Iterator[Violation]:
    for group in () if _answers_unseen_call(request) else request.pairing.groups:
        for result in group.foreign:
            path, mend = (*result.path, *request.wire.keys.result_id), dropped(result.path)
            if len(group.foreign) == len(group.waiting) == 1:
                [meant] = group.waiting
                mend = fix(
                    f"Set it to {meant}, the only call without a result.",
                    f"改为 {meant}，即唯一没有结果的调用。",
                    put(path, meant),
                )
            yield Violation(path, mend, {"id": result.call_id})


@rule(
    Text("A tool call has no result.", "有工具调用没有对应的结果。"),
    Text(
        "The run was interrupted, a tool raised, or only the first of several calls was run. "
        "Append one tool message per call, even if it only reports an error.",
        "可能是运行被中断、工具抛出异常，或多个调用只执行了第一个。"
        "每个调用都要追加一条工具消息，哪怕只是报告错误。",
    ),
    responses=Text(
        "Give each function_call a function_call_output with its call_id, even if it only reports "
        "an error. DeepSeek also wants no message or reasoning item between the two.",
        "每个 function_call 都要有 call_id 相同的 function_call_output，哪怕只是报告错误。"
        "DeepSeek 还要求两者之间不能夹着消息或 reasoning 条目。",
    ),
    messages=Text(
        "Begin the next user message with one tool_result block for each tool_use, "
        "even if it only reports an error.",
        "下一条 user 消息应以 tool_result 块开头，每个 tool_use 对应一个，哪怕只是报告错误。",
    ),
)
def call_unanswered(request: CheckedRequest) -> Iterator[Violation]:
    wire = request.wire
    for group in request.pairing.groups:
        if group.waiting:
            results = [wire.write_result(call_id, NO_RESULT) for call_id in group.waiting]
            invented = fix(
                "Invented a tool result that says the call was not run.",
                "虚构了一条工具结果，说明该调用未执行。",
                *wire.put_results(group.last, results),
            )
            facts = _about(list(group.waiting))
            # Where calls are items of their own, the first unanswered one is the place.
            call = group.reply.call_paths[group.ids.index(facts["id"])]
            yield Violation(call[:2], invented, facts, aside(facts["ids"]), noticed_at=_end(group))


@rule(
    Text("A tool result has no call waiting for it.", "这条工具结果没有与之对应的待回复调用。"),
    Text(
        "Trimming cut between a call and its result, the assistant message was never appended, "
        "or the result was appended twice. Keep or drop a call and its results together.",
        "可能是裁剪历史时把调用和结果拆开了、漏加了 assistant 消息，或结果被追加了两次。"
        "调用和结果应一起保留或一起删除。",
    ),
    responses=Text(
        "Append the response's whole output, with its function_call items, before their outputs. "
        "Copy call_id, not id, and trim a call and its output together.",
        "请先追加响应的整个 output（含 function_call 条目），再追加工具输出。"
        "应复制 call_id 而不是 id；裁剪历史时，调用和输出应一起删除。",
    ),
    messages=Text(
        "Append the assistant's whole content, with its tool_use blocks, before the results. "
        "Trim a tool_use and its tool_result together.",
        "请先追加 assistant 的整个 content（含 tool_use 块），再追加结果。"
        "裁剪历史时，tool_use 和 tool_result 应一起删除。",
    ),
)
def result_orphan(request: CheckedRequest) -> Iterator[Violation]:
    for result in () if _answers_unseen_call(request) else request.pairing.orphans:
        # Its call may be in the history that is not here, so the result is not ours to drop.
        mend = None if request.view.continues else dropped(result.path)
        anonymous = found_at(request.body, (*result.path, *request.wire.keys.result_id)) is None
        tolerated = anonymous and request.wire.api == "responses"
        yield Violation(result.path, mend, {"id": result.call_id}, tolerated=tolerated)


@rule(
    Text(
        "A past call's arguments are not valid JSON.", "历史工具调用的 arguments 不是合法的 JSON。"
    ),
    Text(
        'The reply was cut off, or a call without arguments was saved as "". Send "{}" for those.',
        '可能是回复被截断，或无参数的调用被存成了 ""。这种情况请发送 "{}"。',
    ),
)
def arguments_not_json(request: CheckedRequest) -> Iterator[Violation]:
    for place, call in request.calls():
        path = (*place, *request.wire.keys.call_arguments)
        if isinstance(found_at(request.body, path), str):
            try:
                loads(call.arguments)
            except ToolstepError:
                emptied = fix("Dropped the arguments.", "清空了参数。", put(path, "{}"))
                yield Violation(path, emptied)
