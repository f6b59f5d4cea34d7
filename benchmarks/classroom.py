"""A class on one shared server. Visitors speak Streamlit's WebSocket protocol, as browsers do.

Thirty real browsers on the server's own machine would measure the browsers.
"""

import asyncio
import random
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.servers import APP, megabytes, streamlit
from toolstep.ui.middleware import VISITOR_COOKIE

VISITORS = 30


class Visitor:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.buttons: dict[str, str] = {}
        self.texts: list[str] = []

    async def click(self, label: str = "") -> float:
        """Milliseconds until the page is drawn and at rest. With no label, just load it."""
        request = BackMsg()
        request.rerun_script.query_string = "lang=en"
        if label:
            request.rerun_script.widget_states.widgets.add(
                id=self.buttons[label], trigger_value=True
            )
        start = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = message.delta.new_element
            assert not element.HasField("exception"), element.exception.message
            if message.HasField("new_session"):
                self.buttons, self.texts = {}, []
            elif element.HasField("button"):
                self.buttons[element.button.label.replace("\\", "")] = element.button.id
            elif element.HasField("text"):
                self.texts.append(element.text.body)
            elif message.HasField("script_finished") and message.script_finished == _FINISHED:
                return (time.perf_counter() - start) * 1000


_FINISHED = ForwardMsg.ScriptFinishedStatus.FINISHED_SUCCESSFULLY


async def _visit(url: str, number: int, pause: float) -> list[float]:
    cookie = {"cookie": f"{VISITOR_COOKIE}=visitor-{number}"}
    address, chance = f"{url.replace('http', 'ws')}/_stcore/stream", random.Random(number)
    async with connect(address, additional_headers=cookie, proxy=None, open_timeout=60) as socket:
        visitor, latencies = Visitor(socket), []
        await visitor.click()
        await visitor.click("What's the weather in Hangzhou and Beijing?")
        for _ in range(4):
            await asyncio.sleep(chance.uniform(0, 2 * pause))
            latencies.append(await visitor.click("Step"))
        assert "Beijing: sunny" in visitor.texts[-1], visitor.texts
        return latencies


def a_class(url: str, visitors: int, pause: float) -> list[float]:
    """Each visitor steps through a run to its answer. Returns every click's latency."""

    async def together() -> list[list[float]]:
        visits = (_visit(url, number, pause) for number in range(visitors))
        return await asyncio.wait_for(asyncio.gather(*visits), 300)

    return [latency for visit in asyncio.run(together()) for latency in visit]


def main() -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name,
        streamlit(APP, Path(name), TOOLSTEP_SHARED_HOST="127.0.0.1") as (url, process),
    ):
        a_class(url, 1, 0)
        for visitors, pause in [(1, 0), (VISITORS, 3), (VISITORS, 0)]:
            latencies = a_class(url, visitors, pause)
            slow = quantiles(latencies, n=20, method="inclusive")[-1]
            print(
                f"{visitors} stepping, {pause} s apart: median {median(latencies):,.0f} ms, "
                f"95th percentile {slow:,.0f} ms, {megabytes(process):.0f} MB"
            )


if __name__ == "__main__":
    main()
