import copy
import os
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from jevcompat import mock
from langchain.agents import create_agent
from langchain.agents.middleware import AutoModeMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from decision_guards import steps
from decision_guards.deciders import DeciderError, SystemOne, breaker, transport
from tests.deciders.helpers import (
    ALL,
    YES,
    both_ways,
    call_async,
    call_sync,
    hang,
    running,
    scripted_server,
)

KEY = "made-" + "up-key"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between retries, which take no time here."""
    for variable in ("TYPESAFE_API_KEY", "TYPESAFE_BASE_URL", "OPENROUTER_API_KEY", "DATABRICKS_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    asked, sleep = [], steps.sleep
    monkeypatch.setattr(steps, "sleep", lambda seconds: asked.append(seconds) or sleep(0))
    return asked


def mock_client(server, **fields):
    return SystemOne(base_url=f"http://127.0.0.1:{server.server_port}", **fields)


@both_ways
def test_the_reference_server_answers_every_type(call):
    with running(mock.make_server(mock.MockConfig(key=KEY))) as server, mock_client(server, api_key=KEY) as client:
        response = call(client, questions=ALL)
    assert [answer.type for answer in response.answers.values()] == ["noul", "choice", "score"]
    assert (response.model, response.request_id) == ("jevcompat-mock-0.1", "req_mock")
    assert response.usage["output_tokens"] == 6


SPOILING = {
    "wrong-route": "no such route",
    "xssi-200": "not a JSON object",
    "reject-jev-latest": "model is unknown",
    "first-question-only": "'team' is missing",
    "nfd-keys": "not offered|not one of the options",
    "no-null-description": "rejected as invalid",
    "boolean-type": "not a noul",
    "noul-range": "no probability from 0 to 1",
    "choice-key-case": "not offered|not one of the options",
    "choice-sum": "do not add up",
    "choice-second": "not the likeliest",
    "score-keys-1-based": "not offered",
    "score-sum": "do not add up",
    "score-argmax": "contradict",
    "confidence-over": "no confidence from 0 to 1",
}


@pytest.mark.parametrize("fault", mock.FAULTS)
def test_each_fault_gives_a_named_error_or_the_right_answers(fault):
    with running(mock.make_server(mock.MockConfig(faults={fault}))) as server, mock_client(server) as client:
        if fault in SPOILING:
            with pytest.raises(DeciderError, match=SPOILING[fault]):
                call_sync(client, questions=ALL)
            return
        response = call_sync(client, questions=ALL)
    assert list(response.answers) == list(ALL)
    assert response.scores["anger"].legend == {0: "Calm", 1: "Annoyed", 2: "Furious"}
    assert sum(response.choices["team"].probabilities.values()) == pytest.approx(1)


@both_ways
@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, {"detail": {"error_type": "max_tokens_exceeded"}}, "token limit"),
        (400, {"detail": "Unknown model: jev-0"}, "model is unknown"),
        (401, {"detail": f"bad key {KEY}"}, "API key"),
        (402, {"error": {"code": 402, "message": "private words"}}, "no credit"),
        (403, "<html>private words</html>", "firewall"),
        (422, {"detail": [{"input": "private words"}]}, "invalid"),
        (307, "", "redirects"),
        (200, {"answers": {"urgent": {"type": "private words"}}}, "not a noul"),
    ],
)
def test_a_final_error_is_named_once_and_holds_no_key_or_state(call, status, body, cause):
    state = "private words"
    with scripted_server((status, body)) as server, pytest.raises(DeciderError, match=cause) as raised:
        call(SystemOne(base_url=server.url, api_key=KEY), state)
    shown = "".join(traceback.format_exception(raised.value))
    assert KEY not in shown
    assert state not in shown
    assert len(server.requests) == 1


@both_ways
def test_retries_back_off_and_report_the_request_id(call, waits):
    replies = (529, ""), lambda handler: None, (500, "", {"x-typesafe-request-id": "req_3"})
    with scripted_server(*replies) as server, pytest.raises(DeciderError, match=r"HTTP 500.*req_3"):
        call(SystemOne(base_url=server.url))
    assert waits == [pytest.approx(0.45, abs=0.08), pytest.approx(0.9, abs=0.15)]


@both_ways
@pytest.mark.parametrize(
    ("headers", "wait"),
    [({"retry-after": "3"}, 3), ({"retry-after": "3", "retry-after-ms": "20"}, 0.02), ({"retry-after": "0"}, 0)],
)
def test_the_servers_wait_is_honoured(call, waits, headers, wait):
    with scripted_server((429, "", headers), (200, YES)) as server:
        assert call(SystemOne(base_url=server.url)).nouls["urgent"].noul == 0.9
    assert waits == [wait]


def test_a_wait_may_be_a_date_and_nonsense_is_ignored():
    assert transport.HttpResponse(429, {"retry-after": formatdate(time.time() + 100)}, b"").wait == pytest.approx(
        100, abs=30
    )
    assert [transport.HttpResponse(429, {"retry-after": text}, b"").wait for text in ("soon", "nan", "-1", "inf")] == [
        None
    ] * 4


def test_a_wait_beyond_the_deadline_fails_now_and_is_still_honoured(waits):
    with scripted_server((429, "", {"retry-after": "30"})) as server:
        client = SystemOne(base_url=server.url)
        for _ in range(2):
            with pytest.raises(DeciderError, match="rate limit"):
                call_sync(client)
    assert (waits, len(server.requests)) == ([], 1)


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    while not handler.server.over.wait(0.02):
        handler.wfile.write(b"a")


@both_ways
@pytest.mark.parametrize("reply", [hang, drip])
def test_the_deadline_covers_the_whole_call(call, reply):
    with scripted_server(reply) as server, pytest.raises(DeciderError, match=r"within 0\.1 s"):
        call(SystemOne(base_url=server.url, timeout=0.1))


@both_ways
def test_an_outage_is_not_waited_out_on_every_call(call, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(breaker, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with scripted_server(*[(503, "")] * 3, (200, YES)) as server:
        client = SystemOne(base_url=server.url, max_retries=0)
        for clock.now, sent in [(0, 1), (0, 2), (0, 2), (4, 2), (6, 3), (15, 3)]:
            with pytest.raises(DeciderError, match="HTTP 503"):
                call(client)
            assert len(server.requests) == sent
        clock.now = 17
        assert [call(client).model for _ in range(2)] == ["jev-9"] * 2


def test_refused_content_is_no_outage():
    with scripted_server(*[(403, "<html>")] * 3, (200, YES)) as server:
        client = SystemOne(base_url=server.url)
        for _ in range(3):
            with pytest.raises(DeciderError, match="firewall"):
                call_sync(client)
        assert call_sync(client).model == "jev-9"


def test_one_connection_serves_several_event_loops_until_it_is_closed():
    with scripted_server((200, YES)) as server:
        with SystemOne(base_url=server.url) as client:
            for call in (call_async, call_async, call_sync):
                call(client)
        call_sync(client)
        call_sync(copy.deepcopy(client))
    ports = [request["from"] for request in server.requests]
    assert [ports.index(port) for port in ports] == [0, 0, 0, 3, 4]


def test_a_forked_worker_opens_its_own_connection(monkeypatch):
    with scripted_server((200, YES)) as server:
        call_sync(client := SystemOne(base_url=server.url))
        monkeypatch.setattr(transport, "os", SimpleNamespace(getpid=lambda: os.getpid() + 1))
        call_sync(client)
    assert server.requests[0]["from"] != server.requests[1]["from"]


def test_parallel_calls_get_their_own_answers():
    def echo(handler):
        return 200, {"answers": {"urgent": {"type": "noul", "noul": handler.body["state"]["n"] / 100}}}

    with scripted_server(echo) as server, SystemOne(base_url=server.url) as client, ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda n: call_sync(client, {"n": n}).nouls["urgent"].noul, range(24))
        assert list(found) == [n / 100 for n in range(24)]


def test_an_endless_response_is_refused(monkeypatch):
    monkeypatch.setattr(transport, "MAX_RESPONSE_BYTES", 2**20)
    with scripted_server((200, " " * 2**21)) as server, pytest.raises(DeciderError, match="over 1 MiB"):
        call_sync(SystemOne(base_url=server.url))


@pytest.mark.parametrize(
    ("base_url", "variable"),
    [
        (None, "TYPESAFE_API_KEY"),
        ("https://api.typesafe.ai/", "TYPESAFE_API_KEY"),
        ("https://openrouter.ai/api", "OPENROUTER_API_KEY"),
        ("https://dbc-1.cloud.databricks.com/ai-gateway/typesafe", "DATABRICKS_TOKEN"),
    ],
)
def test_a_missing_key_fails_at_construction_and_names_the_variable(base_url, variable, monkeypatch):
    with pytest.raises(ValueError, match=variable):
        SystemOne(base_url=base_url)
    monkeypatch.setenv(variable, f"{KEY}\n")
    client = SystemOne(base_url=base_url)
    assert client.api_key.get_secret_value() == KEY
    assert KEY not in f"{client!r} {client.model_dump()} {client.to_json()}"


def test_a_hosted_key_never_goes_to_another_server(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    with scripted_server((200, YES)) as server:
        call_sync(SystemOne(base_url=f"{server.url}/v1/systemone"))
    assert "Authorization" not in server.requests[0]["headers"]
    assert SystemOne(base_url="https://notopenrouter.ai").api_key is None


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": "localhost:80"},
        {"base_url": ""},
        {"base_url": f"http://me:{KEY}@localhost"},
        {"api_key": f"{KEY}\nmore"},
        {"api_key": KEY, "timeout": 0},
        {"apikey": KEY, "base_url": "http://localhost"},
    ],
)
def test_bad_settings_are_refused_without_showing_the_key(fields):
    with pytest.raises(ValueError, match=r"base_url|key|timeout") as raised:
        SystemOne(**fields)
    assert KEY not in str(raised.value)


def test_it_works_in_langchains_own_middleware():
    ran = []

    @tool
    def wipe() -> str:
        """Delete everything."""
        ran.append(True)
        return "done"

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    def risky(handler):
        return 200, {"answers": {name: {"type": "noul", "noul": 1} for name in handler.body["questions"]}}

    turns = iter([AIMessage("", tool_calls=[{"name": "wipe", "args": {}, "id": "1"}]), AIMessage("Sorry.")])
    with scripted_server(risky) as server:
        middleware = AutoModeMiddleware(classifier=SystemOne(base_url=server.url), tools=["wipe"])
        create_agent(Model(messages=turns), [wipe], middleware=[middleware]).invoke({"messages": ["Say hello."]})
    assert not ran
    assert "Say hello." in str(server.requests[0]["body"]["state"])
