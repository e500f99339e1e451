import asyncio
import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from langchain_core.decisions import Choice, ClassifierResponse, Noul
from langgraph.cache.memory import InMemoryCache

from decision_guards.deciders import Cached, DeciderError, Static, cache
from decision_guards.deciders.answers import NotedResponse
from decision_guards.deciders.asking import DEADLINE
from tests.deciders.helpers import ALL, NOUL, both_ways, call_sync

REQUEST = {"state": "s", "questions": NOUL}


class Noting(Static):
    def _classify(self, state, questions):
        answers = super()._classify(state, questions).answers
        return NotedResponse(model="m-1", answers=answers, usage={"input_tokens": 5}, provenance={"urgent": "note"})


class Slow(Static):
    async def _aclassify(self, state, questions):
        await asyncio.sleep(0.01)
        return self._classify(state, questions)


@both_ways
def test_a_repeat_is_free_and_cannot_be_spoilt_by_the_caller(call):
    cached = Cached(inner := Noting({"urgent": 0.9}))
    first = call(cached, {"a": 1, "b": 2})
    first.answers.clear()
    again = call(cached, {"b": 2, "a": 1})
    assert (len(inner.requests), again.nouls["urgent"].noul, again.provenance) == (1, 0.9, {"urgent": "note"})
    assert (first.usage["input_tokens"], again.usage) == (5, None)


def test_state_wording_and_order_of_options_are_in_the_key():
    cached = Cached(inner := Static())
    for state in ({"n": 1}, {"n": "1"}, {"n": True}, '{"n": 1}'):
        call_sync(cached, state)
    for options in ("ab", "ba"):
        call_sync(cached, questions={"urgent": Choice(instructions="Which?", criteria=dict.fromkeys(options))})
    for words in ("Is it?", "Is it so?"):
        call_sync(cached, questions={"urgent": Noul(instructions=words)})
    assert len(inner.requests) == 8


def test_entries_expire_after_two_minutes(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(cache, "time", SimpleNamespace(monotonic=lambda: clock.now))
    cached = Cached(inner := Static())
    for clock.now, asked in [(0, 1), (119, 1), (121, 2)]:
        call_sync(cached)
        assert len(inner.requests) == asked


def test_the_least_recently_used_entry_goes_first():
    cached = Cached(inner := Static(), max_size=2)
    for state in "abacab":
        call_sync(cached, state)
    assert [request["state"] for request in inner.requests] == list("abcb")


@both_ways
def test_errors_are_never_stored(call):
    values = iter([7, 0.5])
    cached = Cached(Static({"urgent": lambda state: next(values)}))
    with pytest.raises(DeciderError):
        call(cached)
    assert call(cached).nouls["urgent"].noul == 0.5


def test_threads_share_a_request_in_flight(monkeypatch):
    waiting, outcome_of = threading.Semaphore(0), cache._outcome_of
    monkeypatch.setattr(cache, "_outcome_of", lambda flight: waiting.release() or outcome_of(flight))
    inner = Static({"urgent": lambda state: float(all(waiting.acquire(timeout=5) for _ in range(3)))})
    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(Cached(inner).invoke, [REQUEST] * 4))
    assert ([response.nouls["urgent"].noul for response in responses], len(inner.requests)) == ([1] * 4, 1)


@pytest.mark.parametrize(("value", "kind"), [(0.5, ClassifierResponse), (7, DeciderError)])
def test_tasks_share_a_request_in_flight_and_its_error(value, kind):
    inner = Slow({"urgent": value})
    results = asyncio.run(Cached(inner).abatch([REQUEST] * 5, return_exceptions=True))
    assert ([type(result) for result in results], len(inner.requests)) == ([kind] * 5, 1)


@pytest.mark.parametrize("cancelled", [0, 1], ids=["asker", "waiter"])
def test_cancelling_one_task_does_not_fail_the_others(cancelled):
    async def main():
        cached = Cached(Slow({"urgent": 0.5}))
        tasks = [asyncio.create_task(cached._aclassify("s", NOUL)) for _ in range(3)]
        await asyncio.sleep(0)
        tasks.pop(cancelled).cancel()
        return await asyncio.gather(*tasks)

    assert [response.nouls["urgent"].noul for response in asyncio.run(main())] == [0.5, 0.5]


@both_ways
def test_a_backend_is_shared_by_model(call):
    backend = InMemoryCache()
    one, two, other = Noting({"anger": 1.5}), Noting(), Noting(model="another")
    first, second, _ = (call(Cached(inner, backend=backend), "private", ALL) for inner in (one, two, other))
    assert (second.answers, second.provenance, second.model) == (first.answers, first.provenance, "m-1")
    assert [len(inner.requests) for inner in (one, two, other)] == [1, 0, 1]
    assert "private" not in str(backend._cache)


@both_ways
@pytest.mark.parametrize("stored", [None, "junk", '{"model": "m", "answers": {}}'])
def test_a_broken_backend_is_only_a_miss(call, stored):
    class Broken(InMemoryCache):
        def get(self, keys):
            return dict.fromkeys(keys, stored) if stored else self.set(keys)

        def set(self, pairs):
            raise ConnectionError

    assert call(Cached(Static({"urgent": 0.5}), backend=Broken())).nouls["urgent"].noul == 0.5


def test_fitness_and_timeout_are_passed_on():
    class Patient(Static):
        timeout: None = None

        def can_answer(self, question_id):
            return question_id == "mine"

    patient, ordinary = Cached(Patient()), Cached(Static())
    assert (patient.timeout, patient.can_answer("mine"), patient.can_answer("gate.harm")) == (None, True, False)
    assert (ordinary.timeout, ordinary.can_answer("gate.harm")) == (DEADLINE, True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda cached: pickle.loads(pickle.dumps(cached))])
def test_a_copy_for_another_worker_starts_empty(clone):
    call_sync(cached := Cached(Static({"urgent": 0.5})))
    other = clone(cached)
    assert (call_sync(other).nouls["urgent"].noul, len(other.decider.requests)) == (0.5, 2)
