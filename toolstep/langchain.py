"""Drop-in chat models that keep `reasoning_content` and pass it back, as DeepSeek requires.

    from toolstep.langchain import ChatDeepSeek, ChatOpenAI

The reasoning lives in `AIMessage.additional_kwargs`, so it survives a checkpoint.
"""

from typing import Any

import langchain_deepseek
import langchain_openai
import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai.chat_models.base import BaseChatOpenAI

from toolstep.core.wire import Json, as_object, reasoning_of

__all__ = ["ChatDeepSeek", "ChatOpenAI"]


def _keep(message: BaseMessage, received: Json) -> None:
    # An empty string is reasoning too, and DeepSeek refuses a request that drops it.
    if (reasoning := reasoning_of(received)) is not None:
        message.additional_kwargs["reasoning_content"] = reasoning


class _KeepsReasoning(BaseChatOpenAI):
    """LangChain has no public hook for this. Tests pin the three private methods."""

    def _create_chat_result(
        self, response: Json | openai.BaseModel, generation_info: Json | None = None
    ) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        for generation, choice in zip(result.generations, dict(response)["choices"], strict=True):
            _keep(generation.message, dict(dict(choice)["message"]))
        return result

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk | None:
        generation = super()._convert_chunk_to_generation_chunk(
            chunk, default_chunk_class, base_generation_info
        )
        # With `response_format`, the SDK wraps each chunk in an event.
        choices = chunk.get("choices") or as_object(chunk.get("chunk")).get("choices")
        if generation and choices:
            _keep(generation.message, choices[0]["delta"])
        return generation

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> Json:
        messages = self._convert_input(input_).to_messages()
        payload = super()._get_request_payload(messages, stop=stop, **kwargs)
        if "messages" in payload:  # The Responses API has `input` instead, and no such field.
            for message, sent in zip(messages, payload["messages"], strict=True):
                reasoning = reasoning_of(message.additional_kwargs)
                if isinstance(message, AIMessage) and reasoning is not None:
                    sent["reasoning_content"] = reasoning
        return payload


class ChatDeepSeek(_KeepsReasoning, langchain_deepseek.ChatDeepSeek):
    """`langchain_deepseek.ChatDeepSeek`, which also sends the reasoning back."""


class ChatOpenAI(_KeepsReasoning, langchain_openai.ChatOpenAI):
    """`langchain_openai.ChatOpenAI`, which also keeps the reasoning and sends it back."""
