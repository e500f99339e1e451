"""All that a ledger holds about a review. It is up to five notes under one key, each written once.

| Kind | Written by | Holds |
|---|---|---|
| ``review.context`` | The agent | The verdict that held the call, and the refused edit that this review follows |
| ``review`` | The agent | The call, and the deadline |
| ``review.answer`` | A person, or the agent when it gives up | The decision, and who made it |
| ``review.receipt`` | The agent, when it takes the answer | Why it refuses the edit, if it does |
| ``review.result`` | The agent | Whether the call ran |

Release 0.1 wrote only ``review`` and ``review.answer``, whose form has not changed.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from sqlalchemy import select

from decision_guards.errors import check_version
from decision_guards.ledger.notes import Store
from decision_guards.ledger.records import Review
from decision_guards.ledger.schema import notes

FORMAT = 1
KINDS = CONTEXT, REQUEST, ANSWER, RECEIPT, RESULT = (
    "review.context",
    "review",
    "review.answer",
    "review.receipt",
    "review.result",
)

Result: TypeAlias = Literal["ran", "failed", "not_run"]


@dataclass(frozen=True, slots=True)
class ReviewState:
    """A review and its notes. What has not been written is None, or empty."""

    review: Review
    context: dict[str, Any]
    answer: dict[str, Any] | None
    answered: float
    """When the answer was stored, in seconds since the epoch."""
    receipt: dict[str, Any] | None
    result: Result | None

    @property
    def first_key(self) -> str:
        """A refused edit leads to a new review of the same call. All of them share this."""
        return str(self.context.get("first_key", self.review.key))


class ReviewHistory:
    """Reads reviews, whether they wait or not."""

    def __init__(self, ledger: Store) -> None:
        self._database = ledger._database

    def latest_keys(self, count: int) -> list[str]:
        """The keys of the latest reviews, newest first."""
        query = select(notes.c.key).where(notes.c.kind == REQUEST).order_by(notes.c.seq.desc()).limit(count)
        return [row.key for row in self._database.read(query)]

    def of(self, keys: Iterable[str]) -> list[ReviewState]:
        """The reviews that have these keys, oldest first."""
        query = select(notes).where(notes.c.kind.in_(KINDS), notes.c.key.in_(set(keys))).order_by(notes.c.seq)
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        answered: dict[str, float] = {}
        for row in self._database.read(query):
            found[row.key][row.kind] = json.loads(row.record)
            if row.kind == ANSWER:
                answered[row.key] = row.time
        return [_state(key, kinds, answered.get(key, 0.0)) for key, kinds in found.items() if REQUEST in kinds]


def _state(key: str, kinds: dict[str, Any], answered: float) -> ReviewState:
    context = kinds.get(CONTEXT, {})
    check_version("A review", context.get("format", FORMAT), FORMAT)
    review = Review(key, **kinds[REQUEST])
    return ReviewState(review, context, kinds.get(ANSWER), answered, kinds.get(RECEIPT), kinds.get(RESULT))
