"""Held calls that wait in the ledger for a person. A request is a note, and so is its answer: the first one wins."""

import asyncio
import math
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from langchain_core.runnables import ensure_config
from pydantic_core import to_jsonable_python

from decision_guards.evidence.secrets import Masker, has_mask
from decision_guards.ledger.database import LedgerError
from decision_guards.ledger.notes import Notes, Store
from decision_guards.ledger.records import Review
from decision_guards.ledger.writer import logger
from decision_guards.steps import Do, Steps, arun, run, sleep

UNANSWERED = "Nobody answered the request for a review, so the call did not run."
_NOBODY: dict[str, Any] = {"decision": {"type": "reject", "message": UNANSWERED}, "by": None, "unanswered": True}
_POLL = 0.25


class AlreadyAnswered(ValueError):
    """Someone else answered the review first, or the agent has stopped waiting."""


class ReviewQueue:
    """The agent calls it with the stock review payload. A reviewer uses ``pending`` and ``answer``."""

    def __init__(self, ledger: Store, timeout: float) -> None:
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout= is a number of seconds above 0, not {timeout!r}.")
        self._ledger, self._timeout = ledger, timeout
        self._requests, self._answers = Notes(ledger, "review"), Notes(ledger, "review.answer")

    def __call__(self, payload: Mapping[str, Any]) -> dict[str, Any]:
        return run(self._ask(payload))

    async def acall(self, payload: Mapping[str, Any]) -> dict[str, Any]:
        return await arun(self._ask(payload))

    def pending(self) -> list[Review]:
        """The calls that wait, oldest first."""
        unanswered = self._requests.all(without=self._answers)
        return [Review(key, **request) for key, request in unanswered.items() if request["expires"] > time.time()]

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

    def _ask(self, payload: Mapping[str, Any]) -> Steps[dict[str, Any]]:
        deadline = time.monotonic() + self._timeout
        requests = {uuid.uuid4().hex: request for request in _requests(payload, self._timeout)}
        answers: dict[str, Any] = {}
        try:
            yield _blocking(lambda: self._post(requests))
            while len(answers) < len(requests) and time.monotonic() < deadline:
                yield sleep(_POLL)
                yield _blocking(lambda: self._collect(requests, answers))
        except LedgerError as error:
            logger.error("%s (the held call is rejected)", error)
            return {"decisions": [dict(_NOBODY["decision"]) for _ in requests]}
        except (asyncio.CancelledError, KeyboardInterrupt):
            yield _blocking(lambda: self._close(requests, answers))
            raise
        yield _blocking(lambda: self._close(requests, answers))
        return {"decisions": [dict(answers.get(key, _NOBODY)["decision"]) for key in requests]}

    def _post(self, requests: Mapping[str, Any]) -> None:
        self._ledger.flush()  # so that a reviewer finds the verdict that held the call
        for key, request in requests.items():
            self._requests.add(key, request)

    def _collect(self, requests: Mapping[str, Any], answers: dict[str, Any]) -> None:
        with suppress(LedgerError):  # it may be back before the deadline
            for key in requests.keys() - answers.keys():
                if answer := self._answers.get(key):
                    answers[key] = answer

    def _close(self, requests: Mapping[str, Any], answers: dict[str, Any]) -> None:
        """Giving up is an answer like any other, so a person who was told that theirs won is never overruled."""
        with suppress(LedgerError):
            for key in requests.keys() - answers.keys():
                self._answers.add(key, _NOBODY)
        self._collect(requests, answers)


def _blocking(work: Callable[[], None]) -> Do:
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
    """The decision as the agent will get it. The agent has no way to ask again, so a bad one is refused here."""
    kind, message, edited = decision.get("type"), decision.get("message"), decision.get("edited_action")
    if kind not in request["allowed"]:
        raise ValueError(f"The decision's type must be one of {request['allowed']}, not {kind!r}.")
    if kind == "edit":
        if not isinstance(edited, Mapping) or not isinstance(args := edited.get("args"), dict):
            raise ValueError("An edit needs the call's new arguments, as a JSON object.")
        if has_mask(args) or Masker().data(args) != args:
            raise ValueError("An edit cannot hold a secret or a mask. Take it out, or approve the call as it is.")
        return {"type": kind, "edited_action": {"name": str(edited.get("name", request["name"])), "args": args}}
    if kind == "respond" and not message:
        raise ValueError("A response needs a message.")
    return {"type": kind, "message": Masker().text(str(message))} if message and kind != "approve" else {"type": kind}
