"""Held calls that wait in the ledger for a person. A request is a note, and so is its answer: the first one wins."""

import asyncio
import math
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langchain_core.runnables import ensure_config
from pydantic_core import to_jsonable_python

from decision_guards.evidence.secrets import Masker, has_mask
from decision_guards.ledger.database import LedgerError
from decision_guards.ledger.notes import Notes, NoteStore
from decision_guards.ledger.records import PendingReview
from decision_guards.ledger.review_history import (
    ANSWER,
    CONTEXT,
    FORMAT,
    HEARTBEAT,
    KINDS,
    RECEIPT,
    REQUEST,
    RESULT,
    Result,
    RunReport,
    store_report,
)
from decision_guards.ledger.writer import logger
from decision_guards.steps import Do, Steps, arun, run, sleep
from decision_guards.verdict import Verdict

UNANSWERED = "Nobody answered the request for a review, so the call did not run."
_NOBODY: dict[str, Any] = {"decision": {"type": "reject", "message": UNANSWERED}, "by": None, "unanswered": True}
_POLL = 0.25
HEARTBEAT_SECONDS = 5.0
"""How often a waiting agent notes that it is still there."""


class AlreadyAnswered(ValueError):
    """Someone else answered the review first, or the agent has stopped waiting."""


class Hold(NamedTuple):
    """What the guards know of a held call, beyond the stock payload."""

    verdict_id: str
    check_edit: Callable[[Mapping[str, Any]], Steps[str | None]]
    """Says why an edit cannot run. After such an edit the call waits again, until the same deadline."""
    parameters: Sequence[str] = ()
    """The arguments that the tool takes, for the editor."""


@dataclass
class _Held:
    """A call that the agent waits on."""

    request: dict[str, Any]
    context: dict[str, Any]
    check: Callable[[Mapping[str, Any]], Steps[str | None]] | None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    answer: dict[str, Any] | None = None


def settled_by(verdict: Verdict) -> str:
    """The verdict's judge. Release 0.1 stored a review that nobody answered as a person's."""
    unanswered = verdict.judge == "person" and any(UNANSWERED in reason for reason in verdict.reasons)
    return "timeout" if unanswered else verdict.judge


class ReviewQueue:
    """The agent calls it with the stock review payload. A reviewer uses ``pending`` and ``answer``."""

    def __init__(self, ledger: NoteStore, timeout: float) -> None:
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout= is a number of seconds above 0, not {timeout!r}.")
        self.ledger, self._timeout = ledger, timeout
        self._notes = {kind: Notes(ledger, kind) for kind in KINDS}
        self._requests, self._answers = self._notes[REQUEST], self._notes[ANSWER]

    def __call__(self, payload: Mapping[str, Any]) -> dict[str, Any]:
        return _stock(run(self._wait(self._held(payload))))

    async def acall(self, payload: Mapping[str, Any]) -> dict[str, Any]:
        """Wait for the decisions without blocking the event loop."""
        return _stock(await arun(self._wait(self._held(payload))))

    def pending(self) -> list[PendingReview]:
        """The calls that wait, oldest first."""
        unanswered = self._requests.all(without=self._answers)
        return [
            PendingReview(key, **request) for key, request in unanswered.items() if request["expires"] > time.time()
        ]

    def answer(self, key: str, decision: Mapping[str, Any], by: str | None = None) -> None:
        """Give a stock decision, such as ``{"type": "approve"}``, for the pending review with this key."""
        request = self._requests.get(key)
        if request is None:
            raise ValueError(f"There is no review with the key {key!r}.")
        answer = {"decision": _checked(decision, request), "by": by}
        if request["expires"] > time.time() and self._answers.add(key, answer):
            return
        first = self._answers.get(key)
        if first is None or first.get("unanswered"):
            raise AlreadyAnswered("Too late: the agent has stopped waiting, and the call did not run.")
        who, what = first["by"] or "Someone else", first["decision"]["type"]
        raise AlreadyAnswered(f"{who} answered first, with {what!r}. Your answer was not used.")

    def ask(self, payload: Mapping[str, Any], holds: Sequence[tuple[Any, ...]]) -> Steps[list[dict[str, Any]]]:
        """For the guards, which give a ``Hold`` for each call. They get stock decisions, with ``by`` and the key."""
        calls = self._held(payload)
        for call, hold in zip(calls, (Hold(*hold) for hold in holds), strict=True):
            call.context |= {"verdict": hold.verdict_id, "parameters": list(hold.parameters), "reports_result": True}
            call.check = hold.check_edit
        yield from self._wait(calls)
        return [
            {**answer["decision"], "by": answer["by"], "review_key": call.key, "unanswered": "unanswered" in answer}
            for call in calls
            for answer in [call.answer or _NOBODY]
        ]

    def report(self, key: str, result: Result) -> Steps[None]:
        """For the guards: note what became of the call that the review with this key released."""
        yield _blocking(lambda: self._note(RESULT, key, result))

    def _held(self, payload: Mapping[str, Any]) -> list[_Held]:
        return [_Held(request, {"format": FORMAT}, None) for request in _requests(payload, self._timeout)]

    def _wait(self, calls: list[_Held]) -> Steps[list[_Held]]:
        deadline, next_beat = time.monotonic() + self._timeout, time.monotonic() + HEARTBEAT_SECONDS
        try:
            yield _blocking(lambda: self._post(calls))
            while waiting := [call for call in calls if call.answer is None]:
                yield sleep(_POLL)
                if time.monotonic() >= next_beat:
                    next_beat = time.monotonic() + HEARTBEAT_SECONDS
                    yield _blocking(lambda: self._beat(calls))
                is_late = time.monotonic() >= deadline
                for call in waiting:
                    yield from self._collect(call, is_late)
        except LedgerError as error:
            logger.error("%s (the held call is rejected)", error)
        except (Exception, asyncio.CancelledError, KeyboardInterrupt):
            yield _blocking(lambda: self._withdraw(calls))
            raise
        return calls

    def _post(self, calls: Sequence[_Held]) -> None:
        self.ledger.flush()  # so that a reviewer finds the verdict that held the call
        for call in calls:
            self._notes[CONTEXT].add(call.key, call.context)
            self._notes[HEARTBEAT].add(call.key, time.time())
            self._requests.add(call.key, call.request)

    def _beat(self, calls: Sequence[_Held]) -> None:
        with suppress(LedgerError):  # it may be back before the deadline
            for call in calls:
                self._notes[HEARTBEAT].replace(call.key, time.time())

    def _collect(self, call: _Held, is_late: bool) -> Steps[None]:
        """Take the call's answer, if there is one. An edit that cannot run opens a new review in place of this one."""
        key = call.key
        if not (answer := (yield _blocking(lambda: self._answer_to(key, is_late)))):
            return
        edit = answer["decision"].get("edited_action")
        refusal = (yield from call.check(edit)) if edit and call.check else None
        if refusal:
            refused = {"args": edit["args"], "by": answer["by"], "refusal": refusal}
            call.key, call.context = uuid.uuid4().hex, {"first_key": key, **call.context, "refused": refused}
            yield _blocking(lambda: self._post([call]))
        else:
            call.answer = answer
        if "unanswered" not in answer:
            yield _blocking(lambda: self._note(RECEIPT, key, {"refusal": refusal}))

    def _answer_to(self, key: str, is_late: bool) -> Any:
        """Giving up is an answer like any other, so a person who was told that theirs won is never overruled."""
        with suppress(LedgerError):  # it may be back before the deadline
            if not (is_late and self._answers.add(key, _NOBODY)):
                return self._answers.get(key)
        return _NOBODY if is_late else None

    def _withdraw(self, calls: Sequence[_Held]) -> None:
        with suppress(LedgerError):
            for call in calls:
                if not self._answers.add(call.key, {**_NOBODY, "withdrawn": True}):
                    self._notes[RESULT].add(call.key, "not_run")

    def _note(self, kind: str, key: str, data: Any) -> None:
        try:
            self._notes[kind].add(key, data)
        except LedgerError as error:
            logger.warning("%s (the console will not show what came of a review)", error)


def report(ledger: NoteStore, key: str, result: Result, args: Any) -> Steps[None]:
    """Note what became of a call that a person released, and the masked arguments that its tool was given."""
    try:
        yield _blocking(lambda: store_report(ledger, key, RunReport(result, _plain(args))))
    except LedgerError as error:
        logger.warning("%s (the console will not show what came of a review)", error)


def _stock(calls: Sequence[_Held]) -> dict[str, Any]:
    return {"decisions": [dict((call.answer or _NOBODY)["decision"]) for call in calls]}


def _blocking(work: Callable[[], object]) -> Do:
    return Do(work, lambda: asyncio.to_thread(work))


def _requests(payload: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
    allowed = {config["action_name"]: config["allowed_decisions"] for config in payload.get("review_configs", ())}
    thread, now = ensure_config()["configurable"].get("thread_id"), time.time()
    return [
        {
            "name": action["name"],
            "args": _plain(action["args"]),
            "description": action.get("description", ""),
            "allowed": list(allowed.get(action["name"], ("approve", "edit", "reject"))),
            "thread_id": None if thread is None else str(thread),
            "asked": now,
            "expires": now + timeout,
        }
        for action in payload["action_requests"]
    ]


def _plain(args: Any) -> Any:
    try:
        return to_jsonable_python(args, fallback=repr, inf_nan_mode="strings")
    except ValueError:
        return ascii(args)


def _checked(decision: Mapping[str, Any], request: Mapping[str, Any]) -> dict[str, Any]:
    """The decision as the agent will get it. One that is malformed is refused here, and the review stays open."""
    kind, message, edited = decision.get("type"), decision.get("message"), decision.get("edited_action")
    if kind not in request["allowed"]:
        raise ValueError(f"The decision's type must be one of {request['allowed']}, not {kind!r}.")
    if kind == "edit":
        if not isinstance(edited, Mapping) or not isinstance(args := edited.get("args"), dict):
            raise ValueError("An edit needs the call's new arguments, as a JSON object.")
        if has_mask(args) or Masker().with_cards().data(args) != args:
            raise ValueError("An edit cannot hold a secret or a mask. Take it out, or approve the call as it is.")
        return {"type": kind, "edited_action": {"name": str(edited.get("name", request["name"])), "args": args}}
    if kind == "approve" and decision.get("always") is True:
        return {"type": kind, "always": True}
    if kind == "respond" and not message:
        raise ValueError("A response needs a message.")
    return (
        {"type": kind, "message": Masker().with_cards().text(str(message))}
        if message and kind != "approve"
        else {"type": kind}
    )
