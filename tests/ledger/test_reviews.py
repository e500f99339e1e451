import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from decision_guards.evidence.secrets import Masker
from decision_guards.ledger import Ledger
from decision_guards.ledger.notes import Notes
from decision_guards.ledger.reviews import UNANSWERED, AlreadyAnswered

TIMED_OUT = {"type": "reject", "message": UNANSWERED}
TOKEN = "ghp_" + "aB3dE5gH7jK9" * 3


def payload(*names):
    return {
        "action_requests": [{"name": name, "args": {"n": 1}, "description": "Why."} for name in names],
        "review_configs": [{"action_name": n, "allowed_decisions": ["approve", "edit", "reject"]} for n in names],
    }


def waiting(queue, count=1):
    while len(pending := queue.pending()) < count:
        time.sleep(0.02)
    return pending


@pytest.fixture(params=["sync", "async"])
def ask(request):
    with ThreadPoolExecutor() as pool:
        if request.param == "sync":
            yield pool.submit
        else:
            yield lambda queue, asked: pool.submit(asyncio.run, queue.acall(asked))


def test_each_call_gets_its_own_decision_in_order(ledger, ask):
    queue = ledger.review_queue(30)
    agent = ask(queue, payload("a", "b", "c"))
    a, b, c = waiting(queue, 3)
    assert (a.name, a.args, a.description) == ("a", {"n": 1}, "Why.")
    queue.answer(c.key, {"type": "reject", "message": f"Not with {TOKEN}"})
    queue.answer(b.key, {"type": "edit", "edited_action": {"args": {"n": 2}}})
    queue.answer(a.key, {"type": "approve"})
    assert agent.result()["decisions"] == [
        {"type": "approve"},
        {"type": "edit", "edited_action": {"name": "b", "args": {"n": 2}}},
        {"type": "reject", "message": f"Not with {Masker().text(TOKEN)}"},
    ]
    assert queue.pending() == []


def test_a_timeout_rejects_and_a_late_answer_is_told_so(ledger, ask):
    queue = ledger.review_queue(0.01)
    assert ask(queue, payload("a")).result() == {"decisions": [TIMED_OUT]}
    assert queue.pending() == []
    with pytest.raises(AlreadyAnswered, match="Too late"):
        queue.answer(next(iter(Notes(ledger, "review").all())), {"type": "approve"})


def test_of_two_who_answer_at_once_one_wins_and_the_other_is_told(ledger):
    queue = ledger.review_queue(30)
    with ThreadPoolExecutor() as pool:
        agent = pool.submit(queue, payload("a"))
        [review] = waiting(queue)
        people = {kind: pool.submit(queue.answer, review.key, {"type": kind}, kind) for kind in ("approve", "reject")}
    [winner] = [kind for kind, person in people.items() if person.exception() is None]
    [told] = [person.exception() for person in people.values() if person.exception()]
    assert agent.result() == {"decisions": [{"type": winner}]}
    assert f"{winner} answered first" in str(told)


def test_a_bad_answer_leaves_the_review_open(tmp_path):
    queue = Ledger(tmp_path / "ledger.db").review_queue(30)
    with ThreadPoolExecutor() as pool:
        pool.submit(queue, payload("a"))
        [review] = waiting(queue)
        for decision, error in [
            ({"type": "respond", "message": "x"}, "must be one of"),
            ({"type": "edit", "edited_action": {"args": [1]}}, "JSON object"),
            ({"type": "edit", "edited_action": {"args": {"key": TOKEN}}}, "secret or a mask"),
            ({"type": "edit", "edited_action": {"args": {"key": Masker().text(TOKEN)}}}, "secret or a mask"),
        ]:
            with pytest.raises(ValueError, match=error):
                queue.answer(review.key, decision)
        queue.answer(review.key, {"type": "approve"})


def test_a_cancelled_run_withdraws_its_review(ledger):
    queue = ledger.review_queue(30)

    async def cancel():
        task = asyncio.create_task(queue.acall(payload("a")))
        await asyncio.to_thread(waiting, queue)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert queue.pending() == []


def test_a_ledger_that_is_down_rejects(tmp_path, ask, caplog):
    (tmp_path / "file").touch()
    queue = Ledger(tmp_path / "file" / "ledger.db").review_queue(3000)
    assert ask(queue, payload("a")).result() == {"decisions": [TIMED_OUT]}
    assert "Cannot use the ledger" in caplog.text


@pytest.mark.parametrize("timeout", [0, -1, None, "5", float("inf"), float("nan")])
def test_a_timeout_is_a_finite_number(tmp_path, timeout):
    with pytest.raises(ValueError, match="timeout="):
        Ledger(tmp_path / "ledger.db").review_queue(timeout)
