"""Runs in the user's app, and sends its model calls to toolstep. It changes nothing else.

Python imports this at start-up because its folder is on PYTHONPATH. The app's environment has no
toolstep and may have an older Python, so only the standard library is used.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python that the app runs.
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = os.environ.get("TOOLSTEP_DEBUG_URL", "")
_TOKEN = os.environ.get("TOOLSTEP_DEBUG_TOKEN", "")
_MAY_HOLD = bool(os.environ.get("TOOLSTEP_DEBUG_HOLDS"))
_IN_PROCESS = ("MockTransport", "ASGITransport", "WSGITransport", "_TestClientTransport")


class _Detour:
    """A transport that takes model calls to toolstep, and leaves the rest to the app's own."""

    def __init__(self, httpx: Any, own: Any) -> None:
        self._httpx, self._own = httpx, own

    def handle_request(self, request: Any) -> Any:
        if not self._is_model_call(request):
            return self._own.handle_request(request)
        return self._direct(self._httpx.HTTPTransport).handle_request(self._rerouted(request))

    async def handle_async_request(self, request: Any) -> Any:
        if not self._is_model_call(request):
            return await self._own.handle_async_request(request)
        transport = self._direct(self._httpx.AsyncHTTPTransport)
        return await transport.handle_async_request(self._rerouted(request))

    def _is_model_call(self, request: Any) -> bool:
        path = request.url.path.rstrip("/")
        if request.method != "POST":
            return False
        # Other services have paths like the last two, so their bodies must name a model.
        return path.endswith("/chat/completions") or (
            path.endswith(("/responses", "/v1/messages"))
            and isinstance(request.stream, self._httpx.ByteStream)
            and b'"model"' in request.read()
        )

    def _direct(self, kind: Any) -> Any:
        """A transport to toolstep that uses no HTTP proxy or certificates, and needs no closing."""
        return kind(verify=False, limits=self._httpx.Limits(max_keepalive_connections=0))

    def _rerouted(self, request: Any) -> Any:
        url, headers = request.url, request.headers.copy()
        headers["host"] = _ADDRESS.partition("//")[2]
        headers["x-toolstep-origin"] = f"{url.scheme}://{url.netloc.decode('ascii')}"
        headers["x-toolstep-token"] = _TOKEN
        # toolstep's guard refuses a request that has these, so they travel under other names.
        for name in [n for n in headers if n.startswith(_GUARDED)]:
            headers[f"x-toolstep-app-{name}"] = headers.pop(name)
        timeout = dict(request.extensions.get("timeout", {}))
        if _MAY_HOLD:
            timeout["read"] = None
        return self._httpx.Request(
            request.method,
            _ADDRESS + url.raw_path.decode("ascii"),
            headers=headers,
            stream=request.stream,
            extensions={"timeout": timeout},
        )


_GUARDED = ("origin", "forwarded", "x-forwarded-", "x-real-ip")


def _patch(httpx: Any, client: Any) -> None:
    """Step in below the client, so that its auth, hooks and errors see the real address."""
    choose = client._transport_for_url

    def transport_for_url(self: Any, url: Any) -> Any:
        own = choose(self, url)
        return own if type(own).__name__ in _IN_PROCESS else _Detour(httpx, own)

    client._transport_for_url = transport_for_url


class _Finder:
    """Patches httpx once the app imports it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in ("httpx", "httpx2") else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            execute(module)
            if module.__name__ == name:
                _patch(module, module.Client)
                _patch(module, module.AsyncClient)

        spec.loader.exec_module = exec_module
        return spec  # type: ignore[no-any-return]


def _run_shadowed() -> None:
    """Run the sitecustomize that Python would have found without this one."""
    here = os.path.dirname(__file__)  # noqa: PTH120
    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if each != here])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    if _ADDRESS:
        sys.meta_path.insert(0, _Finder())
    _run_shadowed()
