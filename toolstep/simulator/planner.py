"""Decides the reply from the request alone."""

import re
from dataclasses import dataclass

from toolstep.core.wire import Json, ToolCall, as_list, as_object, content_of, dumps


@dataclass(frozen=True, slots=True)
class Plan:
    reasoning: str
    content: str = ""
    calls: tuple[ToolCall, ...] = ()


def plan(request: Json) -> Plan:
    last = request["messages"][-1]
    text = content_of(last)
    choice = request.get("tool_choice") or "auto"
    tools = [tool["function"] for tool in as_list(request.get("tools"))]
    if isinstance(choice, dict):
        tools = [tool for tool in tools if tool["name"] == choice["function"]["name"]]
    if last["role"] == "tool" and choice in ("auto", "none"):
        return Plan("The tools have answered.", text)
    words = set(re.findall(r"[a-z]{4,}", text.lower()))
    matching = [tool for tool in tools if any(word in dumps(tool).lower() for word in words)]
    tools = matching if choice == "auto" else matching or tools
    if choice == "none" or not tools:
        return Plan("No tool matches.", "I have no tool for that.")
    required = as_list(as_object(tools[0].get("parameters")).get("required"))
    values = re.findall(r"(?<= )[A-Z]\w+", text) or [text]
    calls = (ToolCall("", tools[0]["name"], dumps(dict.fromkeys(required, v))) for v in values)
    return Plan(f"{tools[0]['name']} matches.", calls=tuple(calls))
