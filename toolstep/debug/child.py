"""Running the user's command so that its model calls come to toolstep.

This module imports little, so that the command starts before the rest of toolstep has loaded.
"""

import os
import secrets
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

import psutil

from toolstep.core.profiles import PROFILES
from toolstep.core.text import Text, ToolstepError
from toolstep.core.variables import variable

_TAIL_BYTES = 16_000
_GRACE = 2

_FAILED_FIRST = Text(
    "The app failed before it made a model call. Its own output says why.",
    "应用在调用模型之前就出错了，原因见它自己的输出。",
)
_UNSEEN = Text(
    "The app ended, and toolstep saw no model call. It may have made none, or answered from a "
    "cache. toolstep debug sees only Python that calls Chat Completions, Responses or Messages "
    "through httpx: not requests or aiohttp, Gemini's, Ollama's or Bedrock's own API, a container, "
    "or Python run with -I, -E or -S or with another PYTHONPATH. For those that speak one of the "
    "three formats, set the app's base URL to toolstep proxy --pause.",
    "应用已结束，toolstep 没有看到任何模型调用。它可能没有调用模型，或使用了缓存。"
    "toolstep debug 只能看到 Python 通过 httpx 发出的 Chat Completions、Responses "
    "或 Messages 请求，看不到 requests、aiohttp，Gemini、Ollama 或 Bedrock 的原生 API，"
    "容器内的程序，以及带 -I、-E、-S 或改写了 PYTHONPATH 的 Python。"
    "只要应用使用这三种格式之一，就可以把它的 Base URL 指向 toolstep proxy --pause。",
)


def why_no_request(status: int | None, flows: int) -> Text | None:
    """For an app that ended by itself without a model call, why that may be."""
    if flows or status is None or status > 128:
        return None
    return _FAILED_FIRST if status else _UNSEEN


class Child:
    """The user's command, which can be started again after it has ended."""

    def __init__(self, command: list[str], url: str, *, holds: bool, offline: bool) -> None:
        """With `offline`, each provider's key that is not set gets a stand-in, so clients start."""
        self.command, self.token = command, secrets.token_hex(16)
        paths = filter(None, [str(Path(__file__).with_name("hook")), os.environ.get("PYTHONPATH")])
        self._env = os.environ | {
            "PYTHONPATH": os.pathsep.join(paths),
            "TOOLSTEP_DEBUG_URL": url,
            "TOOLSTEP_DEBUG_TOKEN": self.token,
            "TOOLSTEP_DEBUG_HOLDS": "1" if holds else "",
        }
        if holds:
            self._env["LANGCHAIN_OPENAI_STREAM_CHUNK_TIMEOUT_S"] = "0"
        if offline:
            names = (each.key_variable for each in PROFILES.values() if each.needs_key)
            self._env |= {name: "offline" for name in names if not variable(name)}
        self._tail = bytearray()
        self._copiers: list[threading.Thread] = []
        self._descendants: set[psutil.Process] = set()

    def start(self, *, watched: bool = False) -> None:
        """If `watched`, its output passes through pipes, so that the end of it can be kept."""
        pipe = subprocess.PIPE if watched else None
        # Python would buffer a pipe, and on Windows write it in the legacy code page.
        piped = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"} if watched else {}
        name, *arguments = self.command
        try:
            # Windows would find no `.cmd` file, and prefer toolstep's own python.exe to the PATH's.
            command = [shutil.which(name) or name, *arguments]
            process = subprocess.Popen(command, env=piped | self._env, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise ToolstepError(
                f"Cannot run {name}: {error.strerror}.", f"无法运行 {name}：{error.strerror}。"
            ) from error
        self._process, self._tail = process, bytearray()
        pairs = [(process.stdout, sys.stdout), (process.stderr, sys.stderr)] if watched else []
        self._copiers = [
            threading.Thread(target=self._copy, args=(source, target.buffer), daemon=True)
            for source, target in pairs
        ]
        for copier in self._copiers:
            copier.start()

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace")

    def wait(self, seconds: float) -> int | None:
        """The exit status as a shell gives it, or None if the command is still running."""
        try:
            status = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            self._note_descendants()
            return None
        for copier in self._copiers:
            copier.join(0.5)  # A process that it left running may keep the pipe open.
        return 128 - status if status < 0 else status

    def stop(self, patience: float = 1) -> int:
        """End the command and all that it started, and return its exit status.

        Ctrl+C reaches it too, so it first has `patience` seconds to end by itself.
        """
        self.wait(patience)
        for end in ("terminate", "kill"):
            for process in (self._process, *self._descendants):
                with suppress(psutil.Error):
                    getattr(process, end)()
            status = self.wait(_GRACE)
            psutil.wait_procs(self._descendants, _GRACE / 4)
        return 1 if status is None else status

    def _note_descendants(self) -> None:
        """Record what the command has started, which cannot be found once it has died."""
        with suppress(psutil.Error):
            self._descendants = set(filter(psutil.Process.is_running, self._descendants))
            if self._process.poll() is None:
                self._descendants.update(psutil.Process(self._process.pid).children(recursive=True))

    def _copy(self, source: BufferedReader, target: BinaryIO) -> None:
        tail = self._tail
        with source, suppress(OSError):  # A closed pipe here closes the command's too.
            while data := source.read1():
                tail += data
                del tail[:-_TAIL_BYTES]
                target.write(data)
                target.flush()
