"""Rules on the names of tools."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from toolstep.core.patch import Path, drop, found_at, put, value_at
from toolstep.core.text import Text
from toolstep.core.wire import ToolView
from toolstep.doctor.rule import CheckedRequest, Violation, fix, renamed, rule

_FORBIDDEN = re.compile("[^a-zA-Z0-9_-]+")


def _faulty(request: CheckedRequest, is_faulty: Callable[[str], object]) -> Iterator[Violation]:
    """Report each faulty name. The fix renames the tool, its past calls and `tool_choice`."""
    faulty = [tool for tool in request.named_tools if is_faulty(tool.name)]
    if not faulty:
        return
    keys, uses = request.wire.keys, defaultdict[str, list[Path]](list)
    for path, call in request.calls():
        uses[call.name].append((*path, *keys.call_name))
    if isinstance(request.view.chosen, str):
        uses[request.view.chosen].append(("tool_choice", *keys.choice_name))
    limit, taken = request.profile.longest_tool_name, {tool.name for tool in request.named_tools}
    for tool in faulty:
        index, path = tool.path[1], (*tool.path, "name")
        new = _FORBIDDEN.sub("_", tool.name).strip("_")[:limit]
        if not new or new in taken:
            new = f"{new[: limit - 10] or 'tool'}_{index}"
        taken.add(new)
        mend = fix(
            f"Renamed the tool to {new}. Rename it in your code too.",
            f"把工具改名为 {new}，请同步修改代码。",
            *(put(place, new) for place in [path, *uses.pop(tool.name, [])]),
        )
        yield Violation(path, mend, {"limit": limit, "length": len(tool.name.encode())})


@rule(
    Text("The tool has an empty name.", "工具名为空。"),
    Text("Give it a name that says what it does.", "请给它起一个能说明用途的名字。"),
)
def tool_name_empty(request: CheckedRequest) -> Iterator[Violation]:
    return _faulty(request, lambda name: not name)


_SHORTEN = Text(
    "MCP adapters often put the server's name in front. Shorten the name or its prefix.",
    "MCP 适配器常会在前面加上服务器名，请缩短名称或前缀。",
)


@rule(
    Text("The tool's name is longer than the provider allows.", "工具名超过了服务商的长度上限。"),
    _SHORTEN,
)
def tool_name_long(request: CheckedRequest) -> Iterator[Violation]:
    limit = request.profile.longest_tool_name
    return _faulty(request, lambda name: len(name.encode()) > limit)


@rule(
    Text(
        "The tool's name has over 64 characters. That passes here, but not at every provider.",
        "工具名超过 64 个字符。当前服务商可以接受，但并非所有服务商都如此。",
    ),
    _SHORTEN,
)
def tool_name_unportable(request: CheckedRequest) -> Iterator[Violation]:
    for tool in request.named_tools:
        if 64 < len(tool.name) <= request.profile.longest_tool_name:
            yield Violation((*tool.path, "name"))


@rule(
    Text(
        "A tool's name may hold only a-z, A-Z, 0-9, _ and -.",
        "工具名只能包含 a-z、A-Z、0-9、_ 和 -。",
    ),
    Text(
        "Spaces, dots and Chinese are the usual causes. Put such words in the description.",
        "常见原因是空格、点号或中文，这些内容请写在 description 里。",
    ),
)
def tool_name_pattern(request: CheckedRequest) -> Iterator[Violation]:
    return _faulty(request, _FORBIDDEN.search)


@rule(
    Text("Two tools have the same name.", "有两个工具重名。"),
    Text(
        "A tool was probably added twice, or two MCP servers offer the same name.",
        "多半是同一个工具被添加了两次，或两个 MCP 服务器提供了同名工具。",
    ),
)
def tool_name_duplicate(request: CheckedRequest) -> Iterator[Violation]:
    first: dict[str, ToolView] = {}
    for tool in request.named_tools:
        if (original := first.setdefault(tool.name, tool)) is tool:
            continue
        path = (*tool.path, "name")
        if value_at(request.body, original.path) == value_at(request.body, tool.path):
            mend = fix("Dropped the copy.", "删除了重复的工具。", drop(path[:2]))
        else:
            new = f"{tool.name[: request.profile.longest_tool_name - 10]}_{path[1]}"
            mend = renamed(new, put(path, new))
        yield Violation(path, mend, tolerated=not request.offers_tools)


@rule(
    Text(
        "A past call's name is empty, or has characters other than a-z, A-Z, 0-9, _ and -.",
        "历史工具调用的名称为空，或含有 a-z、A-Z、0-9、_ 和 - 以外的字符。",
    ),
    Text(
        "The model made the name up, or another provider allowed it. Clean it in the history.",
        "这个名称是模型编造的，或来自允许这种写法的其他服务商。请在历史记录中修正它。",
    ),
)
def call_name_pattern(request: CheckedRequest) -> Iterator[Violation]:
    offered = {tool.name for tool in request.named_tools}  # Those are the tools' own faults.
    for place, call in request.calls():
        path = (*place, *request.wire.keys.call_name)
        faulty = call.name not in offered and (not call.name or _FORBIDDEN.search(call.name))
        if faulty and isinstance(found_at(request.body, path), str):
            new = _FORBIDDEN.sub("_", call.name) or "unknown"
            yield Violation(path, renamed(new, put(path, new)))
