"""Reading a request's body."""

import re
import zlib
from collections.abc import Mapping

from starlette.requests import Request

from toolstep.core.json import Json, as_object, loads
from toolstep.core.limits import REQUEST
from toolstep.core.text import ToolstepError

_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..)|.)", re.IGNORECASE)


async def read_body(request: Request) -> bytes:
    """Raises as soon as the body is past the limit on a request's size."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        REQUEST.check_size(len(body))
    return bytes(body)


def decompressed(body: bytes, headers: Mapping[str, str]) -> bytes:
    """Undo a request's Content-Encoding, within the limit on a request's size."""
    encoding = headers.get("content-encoding", "").lower()
    if encoding in ("", "identity"):
        return body
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise ToolstepError(
            f"The proxy reads gzip and deflate, but not {encoding}.",
            f"代理只能读取 gzip 和 deflate，无法读取 {encoding}。",
        )
    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)  # Takes the header of either.
    try:
        data = inflater.decompress(body, REQUEST.size + 1)
        REQUEST.check_size(len(data))
        if not inflater.eof or inflater.unused_data:
            raise zlib.error
    except zlib.error as error:
        raise ToolstepError(
            f"The request is not valid {encoding}.", f"请求不是合法的 {encoding} 数据。"
        ) from error
    return data


def read_request(body: bytes | str) -> Json:
    """Parse a body. Half a character, which an app leaves when it cuts a text, reads as U+FFFD."""
    try:
        return as_object(loads(body))
    except ToolstepError:
        text = body if isinstance(body, str) else body.decode(errors="replace")
        return as_object(loads(_ESCAPE.sub(lambda m: r"\ufffd" if m["half"] else m[0], text)))
