import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from toolstep.core.guard import Guard


def get(headers, peer="127.0.0.1", shared_host=""):
    client = TestClient(
        Guard(PlainTextResponse("in"), shared_host), "http://localhost:8501", client=(peer, 1)
    )
    return client.get("/", headers=headers)


@pytest.mark.parametrize(
    "headers", [{}, {"host": "[::1]:8501"}, {"origin": "http://localhost:8501"}]
)
def test_this_machine_gets_in(headers):
    assert get(headers).text == "in"


@pytest.mark.parametrize("origin", ["http://localhost:3000", "https://evil.invalid", "null"])
def test_another_page_is_refused_even_on_localhost(origin):
    assert get({"origin": origin}).status_code == 403


@pytest.mark.parametrize(
    ("headers", "peer"),
    [
        ({"host": "rebound.invalid:8501"}, "127.0.0.1"),
        ({"x-forwarded-for": "192.0.2.1"}, "127.0.0.1"),
        ({"forwarded": "for=192.0.2.1"}, "127.0.0.1"),
        ({}, "192.0.2.1"),
    ],
)
def test_a_stranger_is_refused_and_told_the_setting(headers, peer):
    response = get(headers, peer)
    assert response.status_code == 403
    assert "TOOLSTEP_SHARED_HOST" in response.text


def test_shared_mode_admits_its_one_host():
    assert get({"host": "class.invalid:8501"}, "192.0.2.1", "class.invalid").text == "in"
    assert get({"host": "other.invalid"}, "192.0.2.1", "class.invalid").status_code == 403
