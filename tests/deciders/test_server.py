import asyncio

import httpx
import pytest
from jevcompat import runner

from decision_guards import Gate, steps
from decision_guards.deciders import Cached, DeciderError, Static, SystemOne, server
from decision_guards.deciders.answers import UnanswerableError
from decision_guards.deciders.asking import ask_fit, together
from tests.deciders.helpers import ALL, NOUL, both_ways, call_sync, serving

REQUEST = {"model": "any", "state": "s", "questions": {"q": {"type": "noul", "instructions": "Is it?"}}}


class Choosy(Static):
    def can_answer(self, question_id):
        return not question_id.startswith("gate.")


def raising(error):
    def answer(state):
        raise error

    return answer


def post(served, **options):
    with httpx.Client(trust_env=False, verify=False) as client:
        return client.post(f"{served.url}/v1/systemone", **options)


def test_it_passes_the_compatibility_suite():
    with serving(Static()) as served:
        report = runner.run(served.url)
    assert [result.id for result in report.results if result.status == "fail"] == []
    assert report.verdict == "conformant"


@both_ways
def test_answers_arrive_unchanged(call):
    decider = Static({"urgent": 0.25, "team": "Café", "anger": 1.5})
    with serving(decider) as served, SystemOne(base_url=served.url) as client:
        response = call(client, questions=ALL)
    assert served.server_address[0] == "127.0.0.1"
    assert (response.model, response.answers) == ("static", call(decider, questions=ALL).answers)


def drive_async(generator):
    return asyncio.run(steps.arun(generator))


@pytest.mark.parametrize("drive", [steps.run, drive_async])
@pytest.mark.parametrize("wrap", [lambda decider: decider, Cached])
def test_a_worker_never_uses_an_answer_that_the_served_model_is_unfit_for(drive, wrap):
    decider, guards = Choosy(), {"gate.destructive": NOUL["urgent"]}
    with serving(wrap(decider)) as served:
        client = wrap(SystemOne(base_url=served.url))
        assert drive(together([ask_fit(client, {"n": n}, guards) for n in range(2)])) == [None, None]
        assert drive(ask_fit(client, {}, guards)) is None
        assert not client.can_answer("gate.destructive")
        fresh = wrap(SystemOne(base_url=served.url))
        assert list(drive(ask_fit(fresh, {}, guards | NOUL)).answers) == ["urgent"]
    assert [list(request["questions"]) for request in decider.requests] == [["urgent"]]  # no time went on the rest


@pytest.mark.parametrize(("own", "judge"), [({}, "evidence"), (NOUL, "decider")])
def test_a_workers_gate_is_no_worse_from_its_first_call(own, judge):
    with serving(Choosy({"gate.destructive": 1})) as served:
        gate = Gate(served.url, questions=own, thresholds=dict.fromkeys(own, 0.5))
        verdict = gate.judge("bash", {"command": "python build.py"}, "Build the site.")
    assert (verdict.action, verdict.judge) == ("allow", judge)


def test_a_direct_caller_gets_every_answer():
    with serving(Choosy()) as served:
        client = SystemOne(base_url=served.url)
        assert list(call_sync(client, questions={"gate.harm": NOUL["urgent"]}).answers) == ["gate.harm"]
    assert not client.can_answer("gate.harm")


def test_all_questions_lifts_the_limit():
    with serving(Choosy(), all_questions=True) as served:
        response = steps.run(ask_fit(SystemOne(base_url=served.url), {}, {"gate.harm": NOUL["urgent"]}))
    assert list(response.answers) == ["gate.harm"]


@pytest.mark.parametrize(
    ("error", "cause"), [(UnanswerableError("It is too long."), "400.*token limit"), (KeyError("private"), "502")]
)
def test_the_requests_fault_is_told_from_the_deciders(error, cause, caplog):
    with serving(Static({"urgent": raising(error)})) as served, pytest.raises(DeciderError, match=cause):
        call_sync(SystemOne(base_url=served.url, max_retries=0))
    assert "private" not in caplog.text


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"json": REQUEST | {"state": "x" * 4 * server.MAX_BYTES}}, 413),
        ({"json": REQUEST | {"questions": dict.fromkeys(map(str, range(257)), REQUEST["questions"]["q"])}}, 422),
        ({"json": REQUEST | {"questions": {"q": {"type": "box", "instructions": "private"}}}}, 422),
        ({"json": REQUEST | {"questions": {"q": {"type": "score", "criteria": "private"}}}}, 422),
        ({"content": b"\xff private"}, 422),
        ({"content": b"[" * 100_000}, 422),
        ({"json": REQUEST, "headers": {"Origin": "https://example.com"}}, 403),
        ({"json": REQUEST, "headers": {"Host": "example.com"}}, 403),
    ],
)
def test_a_bad_request_is_refused_and_not_echoed(options, status):
    with serving(decider := Static()) as served:
        reply = post(served, **options)
        assert (reply.status_code, decider.requests) == (status, [])
        assert "private" not in reply.text
        assert post(served, json=REQUEST).status_code == 200


def test_a_full_queue_asks_the_client_to_wait(monkeypatch):
    monkeypatch.setattr(server, "MAX_WAITING", 0)
    with serving(Static()) as served:
        reply = post(served, json=REQUEST)
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
