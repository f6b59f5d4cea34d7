"""Reading a response, whole or as server-sent events. Each wire format says what they mean."""

import json
import re
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Any

from toolstep.core.json import Json, as_object, as_text, dumps, loads
from toolstep.core.limits import RESPONSE
from toolstep.core.patch import found_at
from toolstep.core.text import ToolstepError
from toolstep.core.wire.view import Usage

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


@dataclass(frozen=True, slots=True)
class Reply:
    items: list[Json]
    """The model's message as the next request would carry it, or as much of it as arrived."""
    finish_reason: str
    usage: Usage
    error: str
    """The provider's error message, which can also arrive inside a 200."""
    complete: bool
    """False for an error, a stream that was cut, or a body that is no reply."""
    error_code: str = ""
    """The error's `code` and `type`, which stand in for a status inside a stream."""


class Pieces(list[str]):
    """A string that is still arriving. Joining once keeps a long stream linear."""


class ReplyReader(ABC):
    """Takes a response's bytes as they arrive. Another thread may call `so_far` meanwhile."""

    ends_at_done = False
    """Whether [DONE] shows that a stream is whole, even with no finish reason."""

    def __init__(self) -> None:
        self.body = bytearray()
        self.streamed = False
        self.done = False
        """Whether the stream's closing [DONE] has come."""
        self.finish_reason = ""
        self.usage = Usage()
        self.error = self.error_code = ""
        self._read = 0
        self._unparsed: list[bytes] = []
        """The lines of an event whose JSON may go on in its next `data:` line."""

    @abstractmethod
    def take(self, event: Json) -> None:
        """Take one event of a stream, or the whole of a response that is not streamed."""

    @abstractmethod
    def so_far(self) -> list[Json]:
        """The items that have arrived, in the shape that a request needs."""

    def choices(self) -> list[list[Json]]:
        """The items of every reply in the response. Only a request with `n` has several."""
        return [items] if (items := self.so_far()) else []

    @property
    def finished_choices(self) -> int:
        """How many replies have a finish reason, on which a client may act at once."""
        return int(bool(self.finish_reason))

    @property
    def finished(self) -> bool:
        return bool(self.finish_reason)

    def feed(self, data: bytes) -> None:
        """Raises once the response is past its limit, so that an endless one ends."""
        RESPONSE.check_size(len(self.body) + len(data))
        self.body += data
        if (newline := data.rfind(b"\n")) >= 0:
            self._read_lines(len(self.body) - len(data) + newline + 1)

    def finish(self) -> Reply:
        self._read_lines(len(self.body))
        if not self.streamed:
            self._unparsed = [bytes(self.body).removeprefix(BOM_UTF8)]
        self._end_event()
        items = self.so_far()
        ended = bool(self.finish_reason) or not self.streamed or (self.done and self.ends_at_done)
        complete = bool(items) and ended and not self.error
        return Reply(items, self.finish_reason, self.usage, self.error, complete, self.error_code)

    def take_error(self, error: object) -> None:
        fields = as_object(error := joined(error))
        message = as_text(fields.get("message")) or (dumps(error) if fields else as_text(error))
        self.error_code = " ".join(as_text(fields.get(key)) for key in ("code", "type"))
        upstream = as_text(as_object(fields.get("metadata")).get("raw"))  # OpenRouter's wrapping
        self.error = f"{message}: {upstream}" if upstream else message

    def _read_lines(self, end: int) -> None:
        for line in bytes(self.body[self._read : end]).removeprefix(BOM_UTF8).splitlines():
            if line.startswith(b"data:"):
                self.streamed = True
                if (data := line[5:].strip()) == b"[DONE]":
                    self.done = True
                elif data and (self._unparsed or not self._read_event(data)):
                    self._unparsed.append(data)
            elif self._unparsed and not line:
                self._end_event()
        self._read = end

    def _end_event(self) -> None:
        lines, self._unparsed = self._unparsed, []
        if lines and not self._read_event(data := b"\n".join(lines)):
            # A lost piece could be part of a call's arguments, so the reply cannot be trusted.
            self.error = self.error or data[:500].decode(errors="replace").strip()

    def _read_event(self, data: bytes) -> bool:
        """Take an event, and return whether it was JSON."""
        try:
            event = _parse(data)
        except ToolstepError:
            return False
        if not isinstance(event, dict):  # Gemini wraps an error in a list.
            event = as_object(found_at(event, (0,)))
        if error := event.get("error"):
            self.take_error(error)
        self.take(event)
        return True


def append(holder: Json, key: str, piece: str) -> None:
    """Add to a string that is arriving."""
    if isinstance(held := holder.get(key), Pieces):
        held.append(piece)
    else:
        holder[key] = Pieces([held, piece] if isinstance(held, str) else [piece])


def joined(value: Any) -> Any:
    """Return a copy with each `Pieces` joined, and any unpaired surrogate replaced by U+FFFD."""
    if isinstance(value, Pieces | str):
        text = value if isinstance(value, str) else "".join(value)
        if text.isascii():
            return text
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {joined(key): joined(item) for key, item in value.copy().items()}
    return [joined(item) for item in value] if isinstance(value, list) else value


def _parse(data: bytes) -> Any:
    """Strict JSON, except that it may hold half of an emoji, whose other half can come later."""
    try:
        return loads(data)
    except ToolstepError:
        loads(_SURROGATE.sub(rb"\\u00", data))  # Raises for any other fault.
        return json.loads(data)
