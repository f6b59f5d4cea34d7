"""How quickly the doctor starts and checks, and whether reading a paste takes linear time."""

import json
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.report import race, report
from toolstep.core.json import Json
from toolstep.core.profiles import DEEPSEEK
from toolstep.core.text import ToolstepError
from toolstep.doctor.check import check
from toolstep.doctor.diagnosis import diagnose
from toolstep.doctor.example import REFUSED_REQUEST

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "refused-request.json"
PASTES = {
    "a log of requests": f"DEBUG {REFUSED_REQUEST!r}\n",
    "a log of JSON": f"DEBUG {json.dumps(REFUSED_REQUEST)}\n",
    "unclosed brackets and quotes": "role {'a': [\"b\\\" (",
    "escaped quotes": 'role \\"{',
    "variables that double": "role = [role, role]\nf(role)\nrole = [1]\n",
}


def python(*args: str) -> None:
    subprocess.run([sys.executable, *args], capture_output=True, check=False)


def large_request() -> Json:
    question, call, result = REFUSED_REQUEST["messages"]
    [tool] = REFUSED_REQUEST["tools"]
    return REFUSED_REQUEST | {
        "messages": [question, *[call | {"reasoning_content": "Look it up."}, result] * 100],
        "tools": [tool | {"function": tool["function"] | {"name": f"t{n}"}} for n in range(100)],
    }


def read(piece: str, size: int) -> None:
    with suppress(ToolstepError):
        diagnose(piece * (size // len(piece)))


def main() -> None:
    ours, baseline = race(
        partial(python, "-m", "toolstep", "doctor", str(EXAMPLE)),
        partial(python, "-c", "from langchain_deepseek import ChatDeepSeek"),
        rounds=5,
    )
    report("toolstep doctor", ours, baseline, "importing ChatDeepSeek", at_most=1 / 3)

    request = large_request()
    ours, baseline = race(
        partial(check, request, DEEPSEEK), lambda: json.loads(json.dumps(request)), rounds=200
    )
    report("Check 200 messages, 100 tools", ours, baseline, "a JSON round trip", at_most=4)

    for name, piece in PASTES.items():
        large, small = race(partial(read, piece, 2**21), partial(read, piece, 2**18), rounds=3)
        report(f"2 MB of {name}", large, 8 * small, "8 times 256 KB", at_most=1.5)


if __name__ == "__main__":
    main()
