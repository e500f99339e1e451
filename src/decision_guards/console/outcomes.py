"""What came of a review, in words. Each sentence rests on something that the ledger holds."""

import time
from collections.abc import Collection
from typing import Any, NotRequired, TypedDict

from decision_guards.console.web import shown
from decision_guards.ledger.review_history import ReviewHistory, ReviewState, RunReport
from decision_guards.ledger.reviews import HEARTBEAT_SECONDS

_PICK_UP = 3.0
"""Seconds. A running agent takes an answer well within this."""
_SILENT = 4 * HEARTBEAT_SECONDS
"""Seconds without a heartbeat, after which a waiting agent counts as stopped."""
_WATCHED = 60.0
"""Seconds after which a silent agent is no longer expected to change the words."""
_ANSWERED = {"approve": "Approved", "edit": "Edited", "reject": "Rejected", "respond": "Answered in the tool's place"}
_RESULTS = {
    "ran": ("good", "The call ran."),
    "failed": ("warn", "The call ran, and ended in an error."),
    "not_run": ("warn", "The run was stopped, so the call did not run."),
}


class ReviewOutcome(TypedDict):
    """What became of a reviewed call, as the page shows it."""

    tone: str
    """good, warn or neutral."""
    text: str
    final: bool
    """False while the mere passing of time may change the words."""
    ran: NotRequired[list[tuple[str, str]]]
    """The arguments that the tool was given."""


def outcomes_of(history: ReviewHistory, keys: Collection[str]) -> dict[str, ReviewOutcome]:
    """By the id of the verdict that held or released each call, wherever it was reviewed."""
    outcomes = {key: _reported(report) for key, report in history.reports(keys).items()}
    for key, state in history.of_holds(keys).items():
        waiting: ReviewOutcome = {"tone": "warn", "text": silence_of(state) or "It waits for a review.", "final": False}
        outcomes[key] = outcome_of(state) or waiting
    return outcomes


def silence_of(state: ReviewState) -> str | None:
    """A warning, if the agent of an open review has stopped. It may only be paused, so the review stays open."""
    if state.answer or state.heartbeat is None or time.time() - state.heartbeat < _SILENT:
        return None
    return "The agent has stopped: it gives no sign of life. The call has not run, and an answer alone will not run it."


def outcome_of(state: ReviewState) -> ReviewOutcome | None:
    """Who answered, how, and whether the call ran. None while the review waits."""
    if state.answer is None:
        if state.review.expires > time.time():
            return None
        is_gone = state.heartbeat is not None and state.review.expires - state.heartbeat > _SILENT
        why = "The agent stopped before anyone answered" if is_gone else "The time is up with no answer"
        return {"tone": "warn", "text": f"{why}, so the call did not run.", "final": True}
    if state.answer.get("unanswered"):
        why = "The agent stopped waiting" if state.answer.get("withdrawn") else "Nobody answered in time"
        return {"tone": "neutral", "text": f"{why}, so the call did not run.", "final": True}
    answer = _answer_in_words(state.answer)
    if state.report and state.answer["decision"]["type"] in ("approve", "edit"):
        reported = _reported(state.report)
        return {**reported, "text": f"{answer} {reported['text']}"}
    tone, sequel = _sequel(state)
    final = bool(state.receipt) or time.time() - state.answered > _WATCHED
    return {"tone": tone, "text": f"{answer} {sequel}", "final": final}


def _reported(report: RunReport) -> ReviewOutcome:
    tone, text = _RESULTS[report.result]
    outcome: ReviewOutcome = {"tone": tone, "text": text, "final": True}
    return outcome if report.args is None or report.result == "not_run" else {**outcome, "ran": shown(report.args)}


def _answer_in_words(answer: dict[str, Any]) -> str:
    decision = answer["decision"]
    by = f" by {answer['by']}" if answer["by"] else ""
    said = f": “{decision['message']}”" if decision.get("message") else "."
    return f"{_ANSWERED[decision['type']]}{by}{said}"


def _sequel(state: ReviewState) -> tuple[str, str]:
    """The tone, and the sentence on what the agent did with an answer of which it has reported no result."""
    assert state.answer
    if state.answer["decision"]["type"] in ("reject", "respond"):
        return "neutral", "The call did not run."
    if state.receipt and state.receipt["refusal"]:
        return "warn", f"The edit was refused, so the call did not run. {state.receipt['refusal']}"
    if state.receipt and state.context.get("reports_result"):
        return "neutral", "The agent has the answer, and has not reported that the call ran."
    if state.receipt or not state.context:
        return "neutral", "This agent does not report whether the call ran."
    if time.time() - state.answered < _PICK_UP:
        return "neutral", "Waiting for the agent to take the answer…"
    return "warn", "The agent has not taken the answer, and may have stopped. Nothing shows that the call ran."
