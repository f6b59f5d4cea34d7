"""A text stored as its difference from another, so that a run grows linearly with its length."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from toolstep.core.text import ToolstepError


@dataclass(frozen=True, slots=True)
class Delta:
    """The first `head` characters of the old text, then `middle`, then its last `tail`."""

    head: int
    middle: str
    tail: int
    crc: int

    @staticmethod
    def between(old: str, new: str) -> "Delta":
        room = min(len(old), len(new))
        head = _agreement(room, lambda a, b: old[a:b] == new[a:b])
        end, new_end = len(old), len(new)
        tail = _agreement(
            room - head, lambda a, b: old[end - b : end - a] == new[new_end - b : new_end - a]
        )
        return Delta(head, new[head : new_end - tail], tail, crc32(new.encode()))

    def apply(self, old: str) -> str:
        return f"{old[: self.head]}{self.middle}{old[len(old) - self.tail :]}"

    def verified(self, text: str) -> str:
        """Return `text` if it is what this delta was made from."""
        if crc32(text.encode()) != self.crc:
            raise ToolstepError(
                "A saved request does not match its checksum, so this run is damaged.",
                "已保存的请求与校验和不符，这条运行记录已损坏。",
            )
        return text


def _agreement(limit: int, agree: Callable[[int, int], bool]) -> int:
    """How far two texts agree. Bisecting compares slices in C, not characters in Python."""
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if agree(low, middle) else (low, middle - 1)
    return low
