"""The simulator as an in-process transport, under any httpx2 client."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator

import httpx2

from toolstep.simulator.protocol import Simulator

_LONGEST_STREAM = 1.0
"""Seconds of pauses in one reply."""


class _Paced(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, chunks: list[bytes], pace: float) -> None:
        self._chunks = chunks
        self._pace = pace
        # A long reply pauses after every few chunks, since a very short sleep oversleeps.
        self._stride = int(len(chunks) * pace / _LONGEST_STREAM) + 1

    def _pauses_before(self, index: int) -> bool:
        return bool(self._pace and index and index % self._stride == 0)

    def __iter__(self) -> Iterator[bytes]:
        for index, chunk in enumerate(self._chunks):
            if self._pauses_before(index):
                time.sleep(self._pace)
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for index, chunk in enumerate(self._chunks):
            if self._pauses_before(index):
                await asyncio.sleep(self._pace)
            yield chunk


class SimulatorTransport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """Answers for any host, with `pace` seconds between stream chunks."""

    def __init__(self, remember_ids: bool = False, pace: float = 0.0) -> None:
        self._simulator = Simulator(remember_ids)
        self._pace = pace

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return self._respond(request, request.read())

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return self._respond(request, await request.aread())

    def _respond(self, request: httpx2.Request, body: bytes) -> httpx2.Response:
        response = self._simulator.respond(request.method, request.url.path, body)
        return httpx2.Response(
            response.status,
            headers={"content-type": response.content_type},
            stream=_Paced(response.chunks, self._pace),
        )
