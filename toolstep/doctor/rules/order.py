"""Rules on the order of messages: each call has one result, directly after it."""

from collections import defaultdict, deque
from collections.abc import Iterator

from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import as_object, as_text, loads
from toolstep.doctor.edits import drop, insert, put
from toolstep.doctor.rule import Case, Fault, fix, rule

NO_RESULT = "Error: this call was not run, so it has no result."


@rule(
    Text("The request has no messages.", "请求中没有任何消息。"),
    Text("Trimming or a filter may have removed them all.", "可能是裁剪或过滤时把消息全部删掉了。"),
)
def messages_empty(case: Case) -> Iterator[Fault]:
    if case.request.get("messages") == []:
        yield Fault(("messages",))


@rule(
    Text("tool_calls is an empty array.", "tool_calls 是空数组。"),
    Text("Leave the field out when there are no calls.", "没有工具调用时，请不要带这个字段。"),
)
def tool_calls_empty(case: Case) -> Iterator[Fault]:
    for index, message in case.assistants:
        if message.get("tool_calls") == []:
            path = ("messages", index, "tool_calls")
            yield Fault(
                path, fix("Dropped the field.", "删除了该字段。", drop(path)), {"index": index}
            )


@rule(
    Text(
        "An assistant message has neither content nor tool calls.",
        "assistant 消息既没有 content，也没有工具调用。",
    ),
    Text(
        "A reply that ended while the model was still thinking is often saved like this. "
        'Skip it, or send "" as its content.',
        '回复在思考阶段就中断时，常会被存成这样。请跳过它，或把 content 设为 ""。',
    ),
)
def assistant_empty(case: Case) -> Iterator[Fault]:
    for index, message in case.assistants:
        if message.get("content") is None and not message.get("tool_calls"):
            edit = put(("messages", index, "content"), "")
            yield Fault(
                ("messages", index), fix('Set content to "".', '把 content 设为 ""。', edit)
            )


@rule(
    Text("An assistant message holds nothing at all.", "assistant 消息没有任何内容。"),
    Text(
        "A reply that failed or was filtered is often saved like this. Leave it out.",
        "失败或被过滤的回复常会被存成这样，请不要发送它。",
    ),
)
def assistant_blank(case: Case) -> Iterator[Fault]:
    for index, message in case.assistants:
        if not any(map(message.get, ("content", "tool_calls", "reasoning_content", "partial"))):
            path = ("messages", index)
            yield Fault(
                path, fix("Dropped the message.", "删除了这条消息。", drop(path)), {"index": index}
            )


@rule(
    Text("Two calls in one message have the same id.", "同一条消息中的两个工具调用 id 相同。"),
    Text(
        "Stream chunks were probably merged twice. Give each call an id of its own.",
        "多半是流式分片被重复合并了。请给每个调用单独的 id。",
    ),
)
def call_id_duplicate(case: Case) -> Iterator[Fault]:
    for batch in case.pairing.batches:
        if len(set(batch.ids)) == len(batch.ids):
            continue
        results: dict[str, deque[int]] = defaultdict(deque)
        for index in batch.repeated:
            results[str(case.messages[index].get("tool_call_id"))].append(index)
        seen = set()
        for n, call_id in enumerate(batch.ids):
            if call_id in seen:
                path, new = ("messages", batch.index, "tool_calls", n, "id"), f"{call_id}_{n}"
                edits = [put(path, new)]
                if results[call_id]:
                    edits.append(put(("messages", results[call_id].popleft(), "tool_call_id"), new))
                renamed = fix(f"Invented the id {new}.", f"虚构了新的 id：{new}。", *edits)
                yield Fault(path, renamed, {"id": call_id, "index": batch.index})
            seen.add(call_id)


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
def call_id_long(case: Case) -> Iterator[Fault]:
    for place, call in case.calls():
        if len(as_text(call.get("id"))) > 40:
            yield Fault((*place, "id"), None, {"index": place[1], "call": place[3]})


@rule(
    Text(
        "Another message stands between a tool call and its result.",
        "工具调用和它的结果之间夹了其他消息。",
    ),
    Text(
        "Add reminders and user input only after all the tool messages.",
        "请等所有工具消息都追加完，再插入提示或用户输入。",
    ),
)
def result_displaced(case: Case) -> Iterator[Fault]:
    for batch in case.pairing.batches:
        if batch.displaced:
            path = ("messages", batch.end)
            moved = fix(
                "Moved the later results up to their calls.",
                "把后面的工具消息移到了对应的调用之后。",
                *(drop(("messages", index)) for index in batch.displaced),
                *(insert(path, case.messages[index]) for index in batch.displaced),
            )
            yield Fault(path, moved, noticed_at=batch.end - 0.5)


@rule(
    Text("A tool call has two results.", "同一个工具调用有两条结果。"),
    Text(
        "A retry or a resumed run probably appended the result again.",
        "多半是重试或恢复运行时又追加了一次结果。",
    ),
)
def result_duplicate(case: Case) -> Iterator[Fault]:
    for batch in case.pairing.batches:
        if len(set(batch.ids)) < len(batch.ids):
            continue  # Results that share an id because their calls do are the calls' fault.
        for index in batch.repeated:
            path = ("messages", index)
            facts = {"id": case.messages[index].get("tool_call_id"), "index": index}
            yield Fault(
                path, fix("Dropped the second result.", "删除了第二条结果。", drop(path)), facts
            )


@rule(
    Text(
        "The tool_call_id matches no call in the assistant message before it.",
        "tool_call_id 与前一条 assistant 消息中的任何调用都对不上。",
    ),
    Text(
        "Answer every call, and copy its id unchanged: not the tool's name or the message's id.",
        "每个调用都要回复，并原样使用它的 id，不要误用工具名或消息的 id。",
    ),
)
def result_wrong_id(case: Case) -> Iterator[Fault]:
    for batch in case.pairing.batches:
        certain = len(batch.foreign) == len(batch.waiting) == 1
        for index in batch.foreign:
            path = ("messages", index, "tool_call_id")
            if certain:
                [meant] = batch.waiting
                mend = fix(
                    f"Set it to {meant}, the only call without a result.",
                    f"改为 {meant}，即唯一没有结果的调用。",
                    put(path, meant),
                )
            else:
                mend = fix("Dropped the tool message.", "删除了这条工具消息。", drop(path[:2]))
            yield Fault(path, mend, {"id": case.messages[index].get("tool_call_id")})


@rule(
    Text("A tool call has no result.", "有工具调用没有对应的结果。"),
    Text(
        "The run was interrupted, a tool raised, or only the first of several calls was run. "
        "Append one tool message per call, even if it only reports an error.",
        "可能是运行被中断、工具抛出异常，或多个调用只执行了第一个。"
        "每个调用都要追加一条工具消息，哪怕只是报告错误。",
    ),
)
def call_unanswered(case: Case) -> Iterator[Fault]:
    for batch in case.pairing.batches:
        if batch.waiting:
            results = (
                {"role": "tool", "tool_call_id": i, "content": NO_RESULT} for i in batch.waiting
            )
            invented = fix(
                "Invented a tool message that says the call was not run.",
                "虚构了一条工具消息，说明该调用未执行。",
                *(insert(("messages", batch.end), result) for result in results),
            )
            ids = ", ".join(batch.waiting)
            detail = Text(f"({ids})", f"（{ids}）")
            yield Fault(("messages", batch.index), invented, {}, detail, noticed_at=batch.end - 0.5)


@rule(
    Text("A tool message has no call waiting for it.", "这条工具消息没有与之对应的待回复调用。"),
    Text(
        "Trimming cut between a call and its result, the assistant message was never appended, "
        "or the result was appended twice. Keep or drop a call and its results together.",
        "可能是裁剪历史时把调用和结果拆开了、漏加了 assistant 消息，或结果被追加了两次。"
        "调用和结果应一起保留或一起删除。",
    ),
)
def result_orphan(case: Case) -> Iterator[Fault]:
    for index in case.pairing.orphans:
        path = ("messages", index)
        yield Fault(path, fix("Dropped the tool message.", "删除了这条工具消息。", drop(path)))


@rule(
    Text(
        "A past call's arguments are not valid JSON.", "历史工具调用的 arguments 不是合法的 JSON。"
    ),
    Text(
        'The reply was cut off, or a call without arguments was saved as "". Send "{}" for those.',
        '可能是回复被截断，或无参数的调用被存成了 ""。这种情况请发送 "{}"。',
    ),
)
def arguments_not_json(case: Case) -> Iterator[Fault]:
    for place, call in case.calls():
        if isinstance(arguments := as_object(call.get("function")).get("arguments"), str):
            try:
                loads(arguments)
            except ToolstepError:
                path = (*place, "function", "arguments")
                yield Fault(path, fix("Dropped the arguments.", "清空了参数。", put(path, "{}")))
