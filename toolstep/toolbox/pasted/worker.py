"""The process that runs pasted code, so that a crash or a loop spares the app. No sandbox."""

import os
import pickle
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from toolstep.core.text import Text, ToolstepError
from toolstep.core.variables import start_folder

MEMORY_LIMIT = 2**30
OUTPUT_LIMIT = 2**20
_START_TIMEOUT = 60.0
# A list of what may pass, since a key can be in a variable of any name.
_INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER(NAME|PROFILE)?|LANG|LC_\w+|TZ|TE?MP(DIR)?|SYSTEM(ROOT|DRIVE)|WINDIR"
    r"|COMSPEC|(LOCAL)?APPDATA|PYTHON\w+|(DY)?LD_LIBRARY_PATH|SSL_CERT_\w+|(HTTPS?|ALL|NO)_PROXY",
    re.IGNORECASE,
)

_TOO_BIG = Text(
    "The code used more than 1 GB of memory and was stopped.", "代码占用的内存超过 1 GB，已被终止。"
)
_TOO_LOUD = Text(
    "The code printed more than 1 MB and was stopped.", "代码的输出超过 1 MB，已被终止。"
)
_STOPPED_FOR_ANOTHER = Text(
    "The code was stopped because other code in the same process timed out. Try again.",
    "同一进程中的其他代码超时，这段代码也被一并终止了，请重试。",
)


class Worker:
    """Starts when it is first needed, and again after it was stopped. Requests overlap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: _Process | None = None

    def warm(self) -> "_Process":
        with self._lock:
            if self._process is None or self._process.ended:
                self._process = _Process()
            return self._process

    def ask(self, job: str, *arguments: object, timeout: float) -> Any:
        """The result of one of `worker_main`'s jobs. Raises ToolstepError if it is cut short."""
        try:
            return self.warm().ask(job, arguments, timeout)
        except ToolstepError as error:
            # A job that was stopped through no fault of its own is repeated, unless it has effects.
            if job == "call" or error.text != _STOPPED_FOR_ANOTHER:
                raise
        return self.warm().ask(job, arguments, timeout)


class _Process:
    def __init__(self) -> None:
        env = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        paths = [env.get("PYTHONPATH"), str(Path(__file__).resolve().parents[3])]
        env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        env["PYTHON_DOTENV_DISABLED"] = "1"  # Or a paste's load_dotenv() would fetch the keys.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "toolstep.toolbox.pasted.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=env,
            cwd=start_folder(),
            start_new_session=True,  # Without a terminal, getpass() cannot wait on it.
        )
        self.ended: Text | None = None
        self._printed = 0
        self._numbers = count(1)
        self._sending = threading.Lock()
        self._started: Future[int] = Future()
        self._waiting: dict[int, Future[Any]] = {0: self._started}
        for duty in (self._read_replies, self._count_output, self._watch_memory):
            threading.Thread(target=duty, daemon=True).start()

    def ask(self, job: str, arguments: tuple[object, ...], timeout: float) -> Any:
        assert self._child.stdin
        self._wait(self._started, _START_TIMEOUT)
        number = next(self._numbers)
        reply = self._waiting[number] = Future()
        self._printed = 0
        with self._sending, suppress(OSError, ValueError):  # If it has died, the reader says why.
            self._child.stdin.write(pickle.dumps((number, job, arguments)))
            self._child.stdin.flush()
        if self.ended:
            raise ToolstepError.of(self.ended)
        return self._wait(reply, timeout)

    def _wait(self, reply: Future[Any], timeout: float) -> Any:
        try:
            return reply.result(timeout)
        except TimeoutError:
            reason = Text(
                f"The code timed out after {timeout:g} s and was stopped. Is a loop endless?",
                f"代码运行超过 {timeout:g} 秒，已被终止。请检查是否有死循环。",
            )
            self._stop(_STOPPED_FOR_ANOTHER)
            raise ToolstepError.of(reason) from None

    def _stop(self, reason: Text) -> None:
        self.ended = self.ended or reason
        if self._child.poll() is not None:
            return  # Its id may be another process's by now.
        with suppress(psutil.Error):
            for child in psutil.Process(self._child.pid).children(recursive=True):
                with suppress(psutil.Error):  # One that has just ended must not spare the rest.
                    child.kill()
        self._child.kill()

    def _read_replies(self) -> None:
        assert self._child.stdout and self._child.stdin
        with self._child.stdout, suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, result = pickle.load(self._child.stdout)
                reply = self._waiting.pop(number)
                if isinstance(result, Text):
                    reply.set_exception(ToolstepError.of(result))
                else:
                    reply.set_result(result)
        code = self._child.wait()
        self.ended = self.ended or Text(
            f"The code ended its process, with exit code {code}.",
            f"代码结束了所在的进程，退出码为 {code}。",
        )
        while self._waiting:
            self._waiting.popitem()[1].set_exception(ToolstepError.of(self.ended))
        with suppress(OSError):
            self._child.stdin.close()

    def _count_output(self) -> None:
        assert self._child.stderr
        with self._child.stderr as output:
            while chunk := os.read(output.fileno(), 2**16):
                self._printed += len(chunk)
                if self._printed > OUTPUT_LIMIT and not self.ended:
                    self._stop(_TOO_LOUD)

    def _watch_memory(self) -> None:
        with suppress(psutil.Error, ToolstepError):
            # On Windows a virtual environment's python.exe only launches the real one.
            process = psutil.Process(self._started.result())
            while not self.ended:
                if process.memory_info().rss > MEMORY_LIMIT:
                    self._stop(_TOO_BIG)
                time.sleep(0.05)
