"""A cache around any decider."""

import asyncio
import hashlib
import json
import logging
import math
import threading
import time
from collections import OrderedDict
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from langchain_core.decisions import BaseDecisionModel, ClassifierResponse, Question, State
from langgraph.cache.base import BaseCache
from pydantic import ConfigDict, Field, PrivateAttr

from decision_guards.deciders.answers import NotedResponse, check_answers
from decision_guards.deciders.asking import Ask, InThread, can_answer, timeout_of
from decision_guards.deciders.deciding import chosen
from decision_guards.errors import DeciderError
from decision_guards.formats.jsontext import plain
from decision_guards.steps import Do, Steps, arun, run

# The last part is the version of what is stored, so that releases that differ never read each other's entries.
_NAMESPACE = ("decision_guards", "answers", "1")
_BACKEND_SECONDS = 1.0

logger = logging.getLogger(__name__)

_Flight = Future[ClassifierResponse | None]  # None: the asker was cancelled, and someone else must ask
# A request's key, and whether its asker blocks. A blocking call must not wait for a task, whose loop it may hold up.
_Lane = tuple[str, bool]


class _Memory:
    """The answers that one process holds, and its requests that are under way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._answers: OrderedDict[str, tuple[float, ClassifierResponse]] = OrderedDict()
        self._flights: dict[_Lane, _Flight] = {}

    def find(self, lane: _Lane, mine: _Flight) -> ClassifierResponse | _Flight:
        """The answer, or the request that will bring it. If that is ``mine``, the caller must ask, and ``land``."""
        with self._lock:
            expires, response = self._answers.get(lane[0], (0, None))
            if response is None or expires <= time.monotonic():
                return self._flights.setdefault(lane, mine)
            self._answers.move_to_end(lane[0])
            return response

    def keep(self, key: str, response: ClassifierResponse, seconds: float, most: int) -> None:
        with self._lock:
            self._answers[key] = time.monotonic() + seconds, response
            self._answers.move_to_end(key)
            if len(self._answers) > most:
                self._answers.popitem(last=False)

    def land(self, lane: _Lane) -> None:
        with self._lock:
            del self._flights[lane]

    def __reduce__(self) -> tuple[type["_Memory"], tuple[()]]:
        return _Memory, ()  # a copy starts empty: locks can be neither copied nor pickled


class Cached(BaseDecisionModel):
    """Repeats a decider's answers for ``ttl`` seconds, and merges identical requests that are under way.

    An answer from the cache has no ``usage``, since it cost nothing. Errors are never stored.
    """

    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    decider: BaseDecisionModel
    ttl: float = Field(120, gt=0, allow_inf_nan=False)
    max_size: int = Field(1024, gt=0)
    """The most requests that are kept in memory. The least recently used goes first."""
    backend: BaseCache | None = Field(None, exclude=True)  # type: ignore[type-arg]
    """A LangGraph cache, such as ``RedisCache``, shared with other processes. It holds answers and no state."""

    _memory: _Memory = PrivateAttr(default_factory=_Memory)

    def __init__(self, decider: BaseDecisionModel | str, **fields: Any) -> None:
        inner = chosen(decider)
        super().__init__(**{"decider": inner, "model": inner.model, **fields})

    def can_answer(self, question_id: str) -> bool:
        return can_answer(self.decider, question_id)

    @property
    def timeout(self) -> float | None:
        seconds = timeout_of(self.decider)
        return None if seconds is None else seconds + (2 * _BACKEND_SECONDS if self.backend else 0)

    @property
    def _provider(self) -> str:
        return self.decider._provider

    def _classify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        return run(self._steps(Ask(self.decider, state, questions), blocking=True))

    async def _aclassify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        return await arun(self._steps(Ask(self.decider, state, questions), blocking=False))

    def _steps(self, ask: Ask, blocking: bool) -> Steps[ClassifierResponse]:
        lane = _key(ask), blocking
        while True:
            mine: _Flight = Future()
            if (found := self._memory.find(lane, mine)) is mine:
                return (yield from self._lead(ask, lane, mine))
            response: ClassifierResponse | None = (yield _outcome_of(found)) if isinstance(found, Future) else found
            if response is not None:
                return response.model_copy(update={"usage": None}, deep=True)

    def _lead(self, ask: Ask, lane: _Lane, flight: _Flight) -> Steps[ClassifierResponse]:
        key, response = lane[0], None
        try:
            if (response := (yield from self._read(key, ask))) is None:
                response = yield ask
                self._memory.keep(key, response, self.ttl, self.max_size)
                yield from self._write(key, response)
            return response.model_copy(deep=True)
        except DeciderError as error:
            flight.set_exception(error)
            raise
        finally:
            self._memory.land(lane)
            if not flight.done():
                flight.set_result(response)

    # The backend is called in a thread, even from async code: RedisCache's async methods block.

    def _read(self, key: str, ask: Ask) -> Steps[ClassifierResponse | None]:
        if (backend := self.backend) is None:
            return None
        found = yield from _trying(InThread(lambda: backend.get([(_NAMESPACE, key)]), _BACKEND_SECONDS))
        if found:
            with suppress(KeyError, ValueError, DeciderError):  # a damaged entry is a miss
                return check_answers(ask.questions, NotedResponse.model_validate_json(found[_NAMESPACE, key]))
        return None

    def _write(self, key: str, response: ClassifierResponse) -> Steps[None]:
        if (backend := self.backend) is not None:
            entry = response.model_dump_json(exclude={"usage"}, fallback=str), math.ceil(self.ttl)
            yield from _trying(InThread(lambda: backend.set({(_NAMESPACE, key): entry}), _BACKEND_SECONDS))


def _trying(call: InThread) -> Steps[Any]:
    try:
        return (yield call)
    except Exception as error:
        logger.warning("The cache backend failed with %s, so the decider goes on without it.", type(error).__name__)
        return None


def _outcome_of(flight: _Flight) -> Do:
    return Do(flight.result, lambda: asyncio.shield(asyncio.wrap_future(flight)))


def _key(ask: Ask) -> str:
    """The order of a state's keys does not count. That of a Choice's options does, as models lean to the first."""
    decider = ask.decider
    who = decider._provider, decider.model, str(getattr(decider, "base_url", ""))
    questions = {name: json.dumps(question.model_dump()) for name, question in ask.questions.items()}
    return hashlib.sha256(json.dumps([who, plain(ask.state), questions], sort_keys=True).encode()).hexdigest()
