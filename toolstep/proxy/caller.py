"""The credentials that came with one request: who is calling, and what must never be saved."""

import re
from dataclasses import dataclass, field

from starlette.requests import Request

from toolstep.core.redact import redact

_CREDENTIAL = re.compile(
    r"(?!.*idempotency|x-toolstep-token).*(auth|authorization|key|token|secret|password)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Caller:
    """Kept only as long as its request, so that the proxy does not collect keys."""

    credentials: tuple[str, ...] = field(repr=False)

    @staticmethod
    def of(request: Request) -> "Caller":
        fields = [*request.headers.items(), *request.query_params.multi_items()]
        values = (value for name, value in fields if _CREDENTIAL.fullmatch(name))
        unschemed = {re.sub(r"(?i)^(bearer|basic)\s+", "", value) for value in values}
        return Caller(tuple(sorted(unschemed, key=lambda value: (-len(value), value))))

    def hide(self, text: str) -> str:
        return redact(text, self.credentials)
