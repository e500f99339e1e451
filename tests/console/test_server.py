import signal
import socket
import subprocess
import sys

import httpx
import pytest

from decision_guards.cli import main
from decision_guards.verdict import GateVerdict


@pytest.fixture
def client(serve):
    url = httpx.URL(serve())
    with httpx.Client(base_url=url.copy_with(query=None), params=url.params, trust_env=False, timeout=30) as client:
        yield client


def test_nothing_is_served_without_the_token(client):
    token = client.params["token"]
    assert client.get(f"/static/{token}/js/main.js").status_code == 200
    for path in ("/", "/api/verdicts", "/api/events", "/static/wrong/js/main.js", "/nothing"):
        for params in ({}, {"token": ""}, {"token": token[:-1]}, {"token": "é"}):
            client.params = params
            assert (client.get(path).status_code, client.post(path).status_code) == (401, 401)


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.com"}, {"Host": "localhost.example.com"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}],
)
def test_another_host_or_origin_is_refused_even_with_the_token(client, ledger, headers):
    ledger.record(GateVerdict(id="a", action="allow"))
    assert client.post("/api/mark", json={"id": "a", "right": True}, headers=headers).status_code == 403
    assert ledger.labels() == []


def test_the_page_may_load_only_its_own_files(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("mark", b"{", "valid JSON"),
        ("mark", b"[]", "JSON object"),
        ("mark", b"[" * 100_000, "valid JSON"),
        ("mark", b" " * 2**21, "over 1 MiB"),
        ("mark", b'{"id": "a", "right": "no"}', "Right: "),
        ("mark", b'{"id": "a", "right": true}', "no verdict"),
        ("answer", b'{"key": "a", "type": "approve"}', "no review"),
        ("decide", b'{"context": " "}', "Context: "),
        ("explain", b'{"key": []}', "went to a person"),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_a_sentence(client, path, body, message):
    response = client.post(f"/api/{path}", content=body)
    assert response.status_code == 400
    assert message in response.json()["error"]


def test_the_command_prints_its_address_and_stops_with_a_page_open(serve, ledger):
    command = [sys.executable, "-c", "from decision_guards.cli import main; main()", "console", "--no-browser"]
    with subprocess.Popen([*command, "--ledger", ledger.name], stdout=-1, stderr=-1, text=True) as process:
        try:
            url = httpx.URL(process.stdout.readline().split()[-1])
            assert url.host == "127.0.0.1"
            with httpx.stream("GET", url.copy_with(path="/api/events"), trust_env=False, timeout=30) as stream:
                lines = stream.iter_lines()
                assert "event: verdicts" in lines
                process.send_signal(signal.SIGINT)
                said = process.communicate()[1]
                assert ("Traceback" in said, f"{ledger.name} has no verdicts" in said) == (False, True)
        finally:
            process.kill()
    assert process.returncode == 0


def test_a_port_in_use_and_an_unknown_chat_model_are_one_line_errors(serve, ledger, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, message in [
            (["--port", str(taken.getsockname()[1])], "Cannot listen on port"),
            (["--chat-model", "nonesuch"], "Cannot set up the chat model"),
        ]:
            with pytest.raises(SystemExit, match="2"):
                main(["console", "--ledger", ledger.name, "--no-browser", *options])
            assert message in capsys.readouterr().err
