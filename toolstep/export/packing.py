"""Compressing an archive's responses. A stream repeats its envelope for every token."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace

from toolstep.core.limits import Limit
from toolstep.core.steps import Exchange, Failure, Step, capture_of
from toolstep.core.text import Text
from toolstep.export.soundness import unsound

_PREFIX = "data:application/zlib;base64,"
_UNPACKED = Limit(Text("The sum of its responses", "全部响应的总大小"), 200 * 2**20, "200 MB")


def packed(step: Step) -> Step:
    if (capture := capture_of(step)) is None:
        return step
    return _responding(step, _PREFIX + b64encode(zlib.compress(capture.response.encode())).decode())


def unpacked(steps: Iterable[Step]) -> Iterator[Step]:
    size = 0
    for number, step in enumerate(steps, 1):
        if (capture := capture_of(step)) and capture.response.startswith(_PREFIX):
            try:
                inflater, source = zlib.decompressobj(), b64decode(capture.response[len(_PREFIX) :])
                data = inflater.decompress(source, _UNPACKED.size - size + 1)
                _UNPACKED.check_size(size := size + len(data))
                if not inflater.eof:
                    raise zlib.error
                step = _responding(step, data.decode())
            except (ValueError, zlib.error) as error:
                why = Text("Its packed response is damaged.", "压缩的响应已损坏。")
                raise unsound(why, number) from error
        yield step


def _responding(step: Step, response: str) -> Step:
    assert isinstance(step, Exchange | Failure) and step.capture
    return replace(step, capture=replace(step.capture, response=response))
