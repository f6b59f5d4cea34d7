"""A refused request to try the doctor on. `examples/refused-request.json` is the same."""

from toolstep.core.wire import Json, ToolCall

_CALL = ToolCall("call_00_4kQ7mZp2Xw9RbT6nLc1VdY8s", "get_weather", '{"city": "Hangzhou"}')

REFUSED_REQUEST: Json = {
    "model": "deepseek-flash",
    "messages": [
        {"role": "user", "content": "What is the weather in Hangzhou?"},
        {"role": "assistant", "content": None, "tool_calls": [_CALL.to_wire()]},
        {"role": "tool", "tool_call_id": _CALL.id, "content": "Sunny, 25 °C"},
    ],
    "tools": [
        {
            "type": "function",
            "function": {
                "name": _CALL.name,
                "description": "Get today's weather in a city.",
                "parameters": {
                    "type": "object",
                    "properties": {"city": {"type": "string"}},
                    "required": ["city"],
                },
            },
        }
    ],
}
