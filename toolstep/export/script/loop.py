"""The part of every exported script that never changes. It is copied in, not imported."""

import asyncio
import inspect
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langchain_openai import ChatOpenAI

Json = dict[str, Any]


@dataclass
class Settings:
    base_url: str
    key_variable: str
    request: Json
    """The request's fields, other than its messages and tools."""
    needs_key: bool = False
    tools: list[tuple[Json, Any]] = field(default_factory=list)
    """Each tool's schema, as the model sees it, with its code or None."""
    system: str = ""
    max_iterations: int = 10
    force_once: bool = False
    """Force a call only in a turn's first iteration, or the model could never answer."""
    needs_reasoning: bool = False
    """The provider refuses a reply that comes back with no reasoning_content."""


@dataclass
class Conversation:
    settings: Settings
    recorded: list[tuple[str, Any, str]] = field(default_factory=list)
    """A tool's name, its arguments and a result that is used once, in place of running it."""
    messages: list[Json] = field(default_factory=list)
    iterations: int = 0

    def ask(self, question: str) -> None:
        self.add({"role": "user", "content": question})

    def add(self, message: Json) -> None:
        self.messages.append(message)
        role = message.get("role")
        self.iterations = 0 if role == "user" else self.iterations + (role == "assistant")

    def run(self) -> None:
        """The tool-calling loop: go on until the model answers."""
        self.run_tools()
        while self.iterations < self.settings.max_iterations:
            reply = self.call_model()
            if "tool_calls" not in reply:
                print(reply["content"])
                return
            self.run_tools()
        print(f"Stopped at the cap of {self.iterations} iterations.")

    def call_model(self, request: Json | None = None) -> Json:
        settings, request = self.settings, request or self.next_request()
        key = os.getenv(settings.key_variable)
        if not settings.base_url or (settings.needs_key and not key):
            raise SystemExit(f"Set {settings.key_variable}, and the base URL if there is none.")
        model = ChatOpenAI(base_url=settings.base_url, api_key=lambda: key or "no-key")
        # model.invoke() would drop reasoning_content, and DeepSeek refuses the next request for
        # that. The client under the model sends and returns messages as they are.
        known = {name: request[name] for name in ("model", "messages", "stream") if name in request}
        response = model.client.create(**known, extra_body=request)
        whole = joined(response) if request.get("stream") else response.choices[0].message.to_dict()
        reply = Reply({"content": None} | whole | {"role": "assistant"})
        if not reply.get("tool_calls"):
            reply.pop("tool_calls", None)
            reply["content"] = reply["content"] or ""
        self.add(reply)  # The whole reply goes back, with its reasoning.
        return reply

    def next_request(self) -> Json:
        settings, history = self.settings, self.messages
        if settings.needs_reasoning:
            history = [
                each.with_reasoning() if isinstance(each, Reply) else each for each in history
            ]
        system = [{"role": "system", "content": settings.system}] if settings.system else []
        request = {"messages": system + history} | settings.request
        if settings.tools:
            request["tools"] = [schema for schema, _ in settings.tools]
        if settings.force_once and self.iterations:
            request["tool_choice"] = "auto"
        return request

    def run_tools(self) -> None:
        """Answer each of the latest reply's calls that has no tool message yet."""
        answered = []
        for message in reversed(self.messages):
            if message.get("role") != "tool":
                for call in message.get("tool_calls") or []:
                    if call["id"] not in answered:
                        content = self.result_of(call)
                        print(f"{call['function']['name']} -> {content!r:.200}")
                        self.add({"role": "tool", "tool_call_id": call["id"], "content": content})
                return
            answered.append(message.get("tool_call_id"))

    def result_of(self, call: Json) -> Any:
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        try:
            arguments = json.loads(arguments or "{}")
        except (ValueError, TypeError):
            arguments = call["function"]["arguments"]
        for index, (*recorded_call, _) in enumerate(self.recorded):
            if recorded_call == [name, arguments]:
                return self.recorded.pop(index)[2]
        tools = {schema.get("function", {}).get("name"): c for schema, c in self.settings.tools}
        if name not in tools or not isinstance(arguments, dict):
            return "Error: call a tool that is offered, with its arguments as a JSON object."
        if tools[name] is None:
            return input(f"{name!r} has no code. Type its result for {arguments!r}: ")
        try:
            tool_call = {"type": "tool_call", "id": call["id"], "name": name, "args": arguments}
            content = asyncio.run(as_tool(tools[name]).ainvoke(tool_call)).content
        except Exception as error:  # As text, the model can recover from it.
            return f"Error: {type(error).__name__}: {error}"
        return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


class Reply(Json):
    """A message that the model wrote."""

    def with_reasoning(self) -> Json:
        """A blank stands in where there is none, as in a reply from before thinking was on."""
        return self | {"reasoning_content": " "} if self.get("reasoning_content") is None else self


def as_tool(code: Any) -> BaseTool:
    if isinstance(code, BaseTool):
        return code
    if inspect.iscoroutinefunction(code):
        return StructuredTool.from_function(coroutine=code, description="")
    return StructuredTool.from_function(code, description="")


def joined(chunks: Iterable[Any]) -> Json:
    """A streamed reply as one message."""
    message: Json = {}
    finished = False
    for chunk in chunks:
        for choice in chunk.choices[:1]:
            merge(message, choice.delta.to_dict() if choice.delta else {})
            finished = finished or bool(choice.finish_reason)
    if not finished:
        raise ConnectionError("The stream ended before the reply did.")
    return dict(json.loads(json.dumps(message)))  # Joins an emoji that came in two halves.


def merge(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        if isinstance(value, dict):
            merge(whole.setdefault(key, {}), value)
        elif isinstance(value, list) and key in ("tool_calls", "reasoning_details"):
            items = whole.setdefault(key, [])
            for part in value:
                same = (item for item in reversed(items) if continues(part, item))
                if (item := next(same, None)) is None:
                    items.append(item := {})
                merge(item, part)
        elif isinstance(value, str) and key not in ("role", "id", "type", "name", "format"):
            whole[key] = whole.get(key, "") + value
        elif value is not None and not whole.get(key):
            whole[key] = value


def continues(part: Json, item: Json) -> bool:
    return all(part.get(key) in (None, "", item.get(key)) for key in ("index", "id", "type"))
