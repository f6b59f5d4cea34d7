"""Rules on the names of tools."""

import re
from collections import defaultdict
from collections.abc import Iterator

from toolstep.core.text import Text
from toolstep.core.wire import as_object
from toolstep.doctor.edits import Path, drop, put
from toolstep.doctor.rule import Case, Fault, fix, rule

_FORBIDDEN = re.compile("[^a-zA-Z0-9_-]+")


def _renamed(case: Case, faulty: list[tuple[int, str]]) -> Iterator[Fault]:
    """A fault for each tool, fixed by a legal name wherever the request uses the old one."""
    if not faulty:
        return
    uses: dict[str, list[Path]] = defaultdict(list)
    for path, call in case.calls():
        if isinstance(called := as_object(call.get("function")).get("name"), str):
            uses[called].append(path)
    if isinstance(case.chosen_name, str):
        uses[case.chosen_name].append(("tool_choice",))
    limit, taken = case.profile.longest_tool_name, {name for _, name in case.names}
    for index, name in faulty:
        new = _FORBIDDEN.sub("_", name).strip("_")[:limit]
        if not new or new in taken:
            new = f"{new[: limit - 10] or 'tool'}_{index}"
        taken.add(new)
        places: list[Path] = [("tools", index), *uses.pop(name, [])]
        edits = (put((*place, "function", "name"), new) for place in places)
        yield Fault(
            ("tools", index, "function", "name"),
            fix(
                f"Renamed the tool to {new}. Rename it in your code too.",
                f"把工具改名为 {new}，请同步修改代码。",
                *edits,
            ),
            {"index": index, "limit": limit, "length": len(name.encode())},
        )


@rule(
    Text("The tool has an empty name.", "工具名为空。"),
    Text("Give it a name that says what it does.", "请给它起一个能说明用途的名字。"),
)
def tool_name_empty(case: Case) -> Iterator[Fault]:
    return _renamed(case, [(n, name) for n, name in case.names if not name])


_SHORTEN = Text(
    "MCP adapters often put the server's name in front. Shorten the name or its prefix.",
    "MCP 适配器常会在前面加上服务器名，请缩短名称或前缀。",
)


@rule(
    Text("The tool's name is longer than the provider allows.", "工具名超过了服务商的长度上限。"),
    _SHORTEN,
)
def tool_name_long(case: Case) -> Iterator[Fault]:
    limit = case.profile.longest_tool_name
    return _renamed(case, [(n, name) for n, name in case.names if len(name.encode()) > limit])


@rule(
    Text(
        "The tool's name has over 64 characters. That passes here, but not at every provider.",
        "工具名超过 64 个字符。当前服务商可以接受，但并非所有服务商都如此。",
    ),
    _SHORTEN,
)
def tool_name_unportable(case: Case) -> Iterator[Fault]:
    for index, name in case.names:
        if 64 < len(name) <= case.profile.longest_tool_name:
            yield Fault(("tools", index, "function", "name"))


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
def tool_name_pattern(case: Case) -> Iterator[Fault]:
    return _renamed(case, [(n, name) for n, name in case.names if _FORBIDDEN.search(name)])


@rule(
    Text("Two tools have the same name.", "有两个工具重名。"),
    Text(
        "A tool was probably added twice, or two MCP servers offer the same name.",
        "多半是同一个工具被添加了两次，或两个 MCP 服务器提供了同名工具。",
    ),
)
def tool_name_duplicate(case: Case) -> Iterator[Fault]:
    first: dict[str, int] = {}
    for index, name in case.names:
        if (original := first.setdefault(name, index)) == index:
            continue
        path = ("tools", index, "function", "name")
        if case.functions[original] == case.functions[index]:
            mend = fix("Dropped the copy.", "删除了重复的工具。", drop(path[:2]))
        else:
            new = f"{name[: case.profile.longest_tool_name - 10]}_{index}"
            mend = fix(f"Renamed it to {new}.", f"改名为 {new}。", put(path, new))
        yield Fault(path, mend, tolerated=not case.offers_tools)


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
def call_name_pattern(case: Case) -> Iterator[Fault]:
    offered = {name for _, name in case.names}  # Those are the fault of the tool's own name.
    for place, call in case.calls():
        name = as_object(call.get("function")).get("name")
        if isinstance(name, str) and name not in offered and (not name or _FORBIDDEN.search(name)):
            path, new = (*place, "function", "name"), _FORBIDDEN.sub("_", name) or "unknown"
            renamed = fix(f"Renamed it to {new}.", f"改名为 {new}。", put(path, new))
            yield Fault(path, renamed, {"index": place[1], "call": place[3]})
