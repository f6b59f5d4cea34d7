"""The credentials that came with one request: who is calling, and what must never be saved."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from starlette.requests import Request

from toolstep.core.keys import MASK, hide_key_shapes

_CREDENTIAL = re.compile(
    r"(?!.*idempotency).*(auth|authorization|key|token|secret|password)", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Caller:
    """It lives as long as its request. `guard_key` would hold every caller's key for good."""

    credentials: tuple[str, ...] = field(repr=False)

    @staticmethod
    def of(request: Request) -> "Caller":
        fields = [*request.headers.items(), *request.query_params.multi_items()]
        values = (value for name, value in fields if _CREDENTIAL.fullmatch(name))
        unschemed = {re.sub(r"(?i)^(bearer|basic)\s+", "", value) for value in values}
        return Caller(tuple(sorted(unschemed, key=lambda value: (-len(value), value))))

    def hide(self, text: str) -> str:
        """Mask the credentials as JSON or a URL would spell them, and what looks like a key."""
        return hide_key_shapes(self.hide_own(text))

    def hide_own(self, text: str) -> str:
        for key in filter(_is_secret, self.credentials):
            for spelling in (key, key.replace("/", "\\/"), quote(key, safe="")):
                text = text.replace(spelling, MASK)
        return text


def _is_secret(key: str) -> bool:
    """Local servers take any word or number, and masking that would garble ordinary text."""
    return len(key) >= 16 or (len(key) >= 6 and not key.isalpha() and not key.isdigit())
