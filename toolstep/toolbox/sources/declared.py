"""Tools that come as JSON with no code. The user types their results."""

from toolstep.core.json import Json, as_object, dumps, loads
from toolstep.core.setup import ToolSpec
from toolstep.core.text import Text, ToolstepError
from toolstep.toolbox.tool import Catalog, Problem, Tool


def load_json(text: str, file: str) -> Catalog:
    """Takes a request, its `tools` array, or one tool."""
    try:
        value = loads(text.removeprefix("\ufeff"))
    except ToolstepError as error:
        return Catalog.failed(file, error.text)
    entries = as_object(value).get("tools", as_object(value).get("functions", value))
    tools: dict[str, Tool] = {}
    problems = []
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        spec = ToolSpec(wire_schema(as_object(entry)), manual=True)
        if not spec.name:
            fault = Text(
                f'Tool {number} has no name. Write it as {{"name": …, "parameters": …}}.',
                f'第 {number} 个工具没有名称，格式应为 {{"name": …, "parameters": …}}。',
            )
        elif spec.name in tools:
            fault = Text(
                f"Tool {number} repeats the name {spec.name}. Rename it.",
                f"第 {number} 个工具与前面的 {spec.name} 重名，请改名。",
            )
        else:
            tools[spec.name] = Tool(spec, "json", dumps(entry, indent=2))
            continue
        problems.append(Problem(file, 0, fault, spec.name))
    return Catalog(tools, tuple(problems))


def wire_schema(entry: Json) -> Json:
    """A Chat Completions tool as it is, or made from the flat forms of other APIs."""
    if "function" in entry:
        return entry
    function: Json = {key: entry[key] for key in ("name", "description", "strict") if key in entry}
    for key in ("parameters", "input_schema", "inputSchema"):
        if key in entry:
            function["parameters"] = entry[key]
    return {"type": "function", "function": function}
