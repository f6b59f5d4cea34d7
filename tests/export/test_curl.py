import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.provider import begin
from toolstep.core.setup import Setup
from toolstep.doctor.paste import read_paste
from toolstep.export.curl import to_curl

pytestmark = pytest.mark.skipif(
    not (shutil.which("sh") and shutil.which("curl")), reason="needs a POSIX shell and curl"
)
NASTY = "'\"\\ $(touch ran) `touch ran` !! @file\nJSON\n杭州 <b>"


def send(runner, **env):
    Path("request.sh").write_bytes(to_curl(runner.run, runner.branch).encode())
    subprocess.run(["sh", "request.sh"], env=os.environ | env, check=True, capture_output=True)


@pytest.mark.parametrize("repeats", [1, 60_000])
def test_curl_sends_the_latest_request_with_the_key_from_its_variable(provider, repeats):
    runner, kit = begin(provider.setup(provider="deepseek"), NASTY * repeats)
    runner.finish(kit)
    send(runner, KEY_FOR_127_0_0_1="its-own", DEEPSEEK_API_KEY="configured")
    (path, _, body), (curl_path, headers, curl_body) = provider.seen
    assert (curl_path, curl_body) == (path, body + b"\n")
    assert headers["authorization"] == "Bearer its-own"
    assert not Path("ran").exists()


def test_an_unsent_simulator_request_goes_where_deepseek_is_configured(provider):
    runner, _ = begin(Setup(), NASTY)
    send(runner, DEEPSEEK_API_BASE=provider.url + "/", DEEPSEEK_API_KEY="configured")
    [(path, headers, body)] = provider.seen
    assert (path, headers["authorization"]) == ("/v1/chat/completions", "Bearer configured")
    assert read_paste(to_curl(runner.run, runner.branch)).request == json.loads(body)
