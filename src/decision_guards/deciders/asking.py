"""Putting questions to any decider: with a deadline, checked, and several askers to one request.

A decider may have two optional members. ``timeout`` (seconds, or None for no limit) replaces the default deadline.
``can_answer(question_id)`` tells the guards which of their questions it is fit for; they settle the rest on evidence.
"""

import asyncio
import contextvars
import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.decisions import BaseDecisionModel, ClassifierRequest, ClassifierResponse, Question
from langchain_core.runnables import RunnableConfig

from decision_guards.deciders.answers import UnfitError, abstained, check_answers
from decision_guards.errors import DeciderError
from decision_guards.steps import Request, Steps, T

DEADLINE = 10.0
_GRACE = 0.25  # lets a decider that keeps its own deadline report its own, better, error
QUIET: RunnableConfig = {"tags": ["nostream"]}  # keeps a chat-model decider out of the user's message stream
_MOST_SHARED_QUESTIONS, _MOST_SHARED_STATE = 128, 110_000
DECIDING = "decision_guards.decider"
"""The tag of a request that a chat model gets as a decider."""
RUN = "run"
"""The key of a state under which it shows tool output."""
_ITEM, _ABOUT = "item {}", 'Answer about "item {}" only. '

FIT_ONLY = contextvars.ContextVar("FIT_ONLY", default=False)
"""True while the asker wants only answers that the model is fit for. It reaches a decider through any wrappers."""


@dataclass(frozen=True, slots=True)
class InThread:
    """Blocking work with a deadline. When the seconds are over it raises ``TimeoutError`` and leaves the work be."""

    work: Callable[[], Any]
    seconds: float | None

    def run(self) -> Any:
        return self._start().result(self.seconds)

    async def arun(self) -> Any:
        return await asyncio.wait_for(asyncio.wrap_future(self._start()), self.seconds)

    def _start(self) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()

        def work() -> None:
            try:
                future.set_result(self.work())
            except BaseException as error:
                future.set_exception(error)

        # A daemon thread, because a decider that hangs must not keep the process alive.
        threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
        return future


@dataclass(frozen=True, slots=True)
class Ask:
    """One request. Running it gives a valid answer for each question, or raises ``DeciderError``."""

    decider: BaseDecisionModel
    state: Any
    questions: Mapping[str, Question]
    fit_only: bool = False

    def run(self) -> ClassifierResponse:
        with as_decider_error(), self._marked():
            return check_answers(self.questions, self._in_thread().run())

    async def arun(self) -> ClassifierResponse:
        with as_decider_error(), self._marked():
            # Left to itself, a decider with no async code would spend its deadline queueing for the loop's few threads.
            kind = type(self.decider)
            if (kind._aclassify, kind.ainvoke) == (BaseDecisionModel._aclassify, BaseDecisionModel.ainvoke):
                return check_answers(self.questions, await self._in_thread().arun())
            async with asyncio.timeout(self._deadline):
                return check_answers(self.questions, await self.decider.ainvoke(self._request, QUIET))

    def _in_thread(self) -> InThread:
        return InThread(lambda: self.decider.invoke(self._request, QUIET), self._deadline)

    @contextmanager
    def _marked(self) -> Iterator[None]:
        token = FIT_ONLY.set(self.fit_only or FIT_ONLY.get())
        try:
            yield
        finally:
            FIT_ONLY.reset(token)

    @property
    def _request(self) -> ClassifierRequest:
        return {"state": self.state, "questions": self.questions}

    @property
    def _deadline(self) -> float | None:
        seconds = timeout_of(self.decider)
        return None if seconds is None else seconds + _GRACE


@contextmanager
def as_decider_error() -> Iterator[None]:
    """Turn whatever a decider raises into a ``DeciderError``."""
    try:
        yield
    except DeciderError:
        raise
    except TimeoutError:
        raise DeciderError("The decider did not answer in time.") from None
    except Exception as error:  # Only the type is repeated: another client's message may echo the key or the state.
        raise DeciderError(f"The decider raised {type(error).__name__}.") from error


def can_answer(decider: BaseDecisionModel, question_id: str) -> bool:
    """True unless the decider has a ``can_answer`` method that declines this question."""
    test: Callable[[str], bool] | None = getattr(decider, "can_answer", None)
    return test is None or test(question_id)


def timeout_of(decider: BaseDecisionModel) -> float | None:
    """The seconds that a decider may take. Other libraries' deciders say None to mean their client's default."""
    seconds = getattr(decider, "timeout", DEADLINE)
    if seconds is None and hasattr(decider, "can_answer"):
        return None
    return seconds if isinstance(seconds, int | float) else DEADLINE


def ask_fit(
    decider: BaseDecisionModel, state: Any, questions: Mapping[str, Question]
) -> Steps[ClassifierResponse | None]:
    """Answers to the questions that the decider is fit for and does not abstain on, or None if there are none.

    Fitness is checked again afterwards, because a decider behind a server learns it from the server's reply.
    """
    fit = {name: question for name, question in questions.items() if can_answer(decider, name)}
    if not fit:
        return None
    try:
        response: ClassifierResponse = yield Ask(decider, state, fit, fit_only=True)
    except UnfitError:
        if not (fit := {name: question for name, question in fit.items() if can_answer(decider, name)}):
            return None
        response = yield Ask(decider, state, fit)
    answers = {
        name: response.answers[name] for name in fit if can_answer(decider, name) and not abstained(response, name)
    }
    return response.model_copy(update={"answers": answers}) if answers else None


def question_version(questions: Mapping[str, Question]) -> str:
    """A digest of the questions' ids and wording."""
    wording = json.dumps({name: question.model_dump() for name, question in questions.items()}, sort_keys=True)
    return hashlib.sha256(wording.encode()).hexdigest()[:12]


def together(askers: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Run askers side by side, so that their questions for one decider travel in one request."""
    if len(askers) == 1:
        return [(yield from askers[0])]
    results: dict[int, T] = {}
    waiting: dict[int, Request] = {}

    def advance(index: int, reply: Any, has_failed: bool = False) -> None:
        asker = askers[index]
        try:
            waiting[index] = asker.throw(reply) if has_failed else asker.send(reply)
        except StopIteration as done:
            results[index] = done.value

    for index in range(len(askers)):
        advance(index, None)
    while waiting:
        first, request = min(waiting.items(), key=lambda item: _stage(item[1]))
        group = _sharing(request, waiting)
        indices = list(group) or [first]
        replies: list[Any]
        try:
            replies = (yield from _merged(list(group.values()))) if len(group) > 1 else [(yield request)]
            has_failed = False
        except Exception as error:  # each asker meets it, as it would if it ran alone
            replies, has_failed = [error] * len(indices), True
        for index, reply in zip(indices, replies, strict=True):
            del waiting[index]
            advance(index, reply, has_failed)
    return [results[index] for index in range(len(askers))]


def _stage(request: Request) -> int:
    """Other work goes first and questions about the run last, so that askers meet. Two stages never share a state."""
    if not isinstance(request, Ask):
        return 0
    return 1 + (isinstance(request.state, dict) and RUN in request.state)


def _sharing(first: Request, waiting: Mapping[int, Request]) -> dict[int, Ask]:
    """The questions that travel with the first, as many as a server will take in one request."""
    group: dict[int, Ask] = {}
    questions = size = 0
    for index, ask in waiting.items():
        if isinstance(ask, Ask) and _can_share(first, ask):
            own = [value for key, value in ask.state.items() if not group or first.state.get(key) != value]  # type: ignore[attr-defined]
            questions, size = questions + len(ask.questions), size + len(str(own))
            if ask is not first and (questions > _MOST_SHARED_QUESTIONS or size > _MOST_SHARED_STATE):
                break
            group[index] = ask
    return group


def _can_share(first: Request, ask: Ask) -> bool:
    plain = isinstance(ask.state, dict) and all(isinstance(q.instructions, str) for q in ask.questions.values())
    is_alike = isinstance(first, Ask) and first.decider is ask.decider and isinstance(first.state, dict)
    return plain and is_alike and _stage(first) == _stage(ask)


def _merged(asks: list[Ask]) -> Steps[list[ClassifierResponse]]:
    """Ids never reach a model, so each question's own words say which item of the state it means."""
    shared = {k: v for k, v in asks[0].state.items() if all(k in a.state and a.state[k] == v for a in asks)}
    state, questions = dict(shared), {}
    for n, ask in enumerate(asks, 1):
        state[_ITEM.format(n)] = {key: value for key, value in ask.state.items() if key not in shared}
        for name, question in ask.questions.items():
            instructions = f"{_ABOUT.format(n)}{question.instructions}"
            questions[f"{name}#{n}"] = question.model_copy(update={"instructions": instructions})
    response: ClassifierResponse = yield Ask(asks[0].decider, state, questions, all(ask.fit_only for ask in asks))

    def share(n: int) -> ClassifierResponse:
        by_id = {field: getattr(response, field) for field in ("answers", "provenance") if hasattr(response, field)}
        end = f"#{n}"
        mine = {f: {k.removesuffix(end): v for k, v in got.items() if k.endswith(end)} for f, got in by_id.items()}
        return response.model_copy(update=mine)

    return [share(n) for n in range(1, len(asks) + 1)]


def own_id(question_id: str) -> str:
    """The id as its asker wrote it, whether or not it shared a request."""
    name, _, n = question_id.rpartition("#")
    return name if name and n.isdigit() else question_id


def unmerge(state: Any, question_id: str, question: Question) -> tuple[Any, str, Question]:
    """The state, id and question as their asker wrote them, for a decider that treats questions one by one."""
    name, _, n = question_id.rpartition("#")
    if not (name and isinstance(state, Mapping) and _ITEM.format(n) in state):
        return state, question_id, question
    shared = {key: value for key, value in state.items() if not str(key).startswith(_ITEM.format(""))}
    instructions = str(question.instructions).removeprefix(_ABOUT.format(n))
    return {**shared, **state[_ITEM.format(n)]}, name, question.model_copy(update={"instructions": instructions})
