"""All that a ledger holds about a review. It is a few notes under one key.

| Kind | Written by | Holds |
|---|---|---|
| ``review.context`` | The agent | The verdict that held the call, the tool's arguments, any refused edit |
| ``review`` | The agent | The call, and the deadline |
| ``review.heartbeat`` | The agent, again and again while it waits | When it last did so |
| ``review.answer`` | A person, or the agent when it gives up | The decision, and who made it |
| ``review.receipt`` | The agent, when it takes the answer | Why it refuses the edit, if it does |
| ``review.call`` | The agent | The arguments that the tool was given |
| ``review.result`` | The agent | Whether the call ran |

A call that a person released outside the queue has only the last two, under the id of a verdict.
Release 0.1 wrote only ``review`` and ``review.answer``, whose form has not changed.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from sqlalchemy import or_, select

from decision_guards.errors import check_version
from decision_guards.ledger.notes import Notes, NoteStore
from decision_guards.ledger.records import PendingReview
from decision_guards.ledger.schema import notes

FORMAT = 1
KINDS = CONTEXT, REQUEST, HEARTBEAT, ANSWER, RECEIPT, CALL, RESULT = (
    "review.context",
    "review",
    "review.heartbeat",
    "review.answer",
    "review.receipt",
    "review.call",
    "review.result",
)

Result: TypeAlias = Literal["ran", "failed", "not_run"]


class RunReport(NamedTuple):
    """The agent's word on a call that a person released."""

    result: Result
    args: Any
    """What the tool was given, masked. None if the agent did not say."""


@dataclass(frozen=True, slots=True)
class ReviewState:
    """A review and its notes. What has not been written is None, or empty."""

    review: PendingReview
    context: dict[str, Any]
    answer: dict[str, Any] | None
    answered: float
    """When the answer was stored, in seconds since the epoch."""
    receipt: dict[str, Any] | None
    report: RunReport | None
    heartbeat: float | None
    """When the agent last showed that it waits, in seconds since the epoch."""

    @property
    def first_key(self) -> str:
        """A refused edit leads to a new review of the same call. All of them share this."""
        return str(self.context.get("first_key", self.review.key))


class ReviewHistory:
    """Reads reviews, whether they wait or not."""

    def __init__(self, ledger: NoteStore) -> None:
        self._database = ledger._database

    def latest_keys(self, count: int) -> list[str]:
        """The keys of the latest reviews, newest first."""
        query = select(notes.c.key).where(notes.c.kind == REQUEST).order_by(notes.c.seq.desc()).limit(count)
        return [row.key for row in self._database.read(query)]

    def of(self, keys: Iterable[str]) -> list[ReviewState]:
        """The reviews that have these keys, oldest first."""
        return [_state(key, kinds) for key, kinds in self._notes(keys).items() if REQUEST in kinds]

    def of_holds(self, verdict_ids: Collection[str]) -> dict[str, ReviewState]:
        """The latest review of the call that each of these verdicts held, for those that had one."""
        if not verdict_ids:
            return {}
        mentions = (notes.c.record.contains(json.dumps(name), autoescape=True) for name in verdict_ids)
        rows = self._database.read(select(notes.c.key).where(notes.c.kind == CONTEXT, or_(*mentions)))
        return {state.context.get("verdict", ""): state for state in self.of(row.key for row in rows)}

    def reports(self, keys: Iterable[str]) -> dict[str, RunReport]:
        """What agents have reported under these keys."""
        return {key: report for key, kinds in self._notes(keys).items() if (report := _report(kinds))}

    def _notes(self, keys: Iterable[str]) -> dict[str, dict[str, Any]]:
        query = select(notes).where(notes.c.kind.in_(KINDS), notes.c.key.in_(set(keys))).order_by(notes.c.seq)
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in self._database.read(query):
            found[row.key][row.kind] = json.loads(row.record)
            if row.kind == ANSWER:
                found[row.key]["answered"] = row.time
        return found


def store_report(ledger: NoteStore, key: str, report: RunReport) -> None:
    """Note what became of a released call. The first report under a key stays."""
    Notes(ledger, CALL).add(key, report.args)
    Notes(ledger, RESULT).add(key, report.result)


def _report(kinds: dict[str, Any]) -> RunReport | None:
    return RunReport(kinds[RESULT], kinds.get(CALL)) if RESULT in kinds else None


def _state(key: str, kinds: dict[str, Any]) -> ReviewState:
    context = kinds.get(CONTEXT, {})
    check_version("A review", context.get("format", FORMAT), FORMAT)
    return ReviewState(
        review=PendingReview(key, **kinds[REQUEST]),
        context=context,
        answer=kinds.get(ANSWER),
        answered=kinds.get("answered", 0.0),
        receipt=kinds.get(RECEIPT),
        report=_report(kinds),
        heartbeat=kinds.get(HEARTBEAT),
    )
