"""What the ledger gives back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeAlias

from decision_guards.verdict import Verdict

Source: TypeAlias = Literal["review", "mark", "model"]

ASKS_ANYWAY = ("rule", "fallback")
"""The judges whose holds ask for approval without finding fault. Approving such a call does not make its hold wrong."""


@dataclass(frozen=True, slots=True)
class Label:
    """Whether a verdict was right. A call that a check held, and a person approved as it stood, was wrongly held."""

    verdict_id: str
    right: bool
    source: Source
    """A person's review of the held call, a person's mark, or a model's grade."""
    by: str | None
    time: datetime
    seq: int = 0
    """Grows with each label stored, with gaps."""


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    """A stored verdict."""

    seq: int
    """Grows with each verdict stored, with gaps."""
    time: datetime
    verdict: Verdict
    label: Label | None
    """The label that counts: the latest from a person or, with none, the latest from a model."""

    @property
    def label_by_person(self) -> Label | None:
        """The label, if it is a person's view of the verdict. Ledgers of 0.2 also label approved holds of a rule."""
        label = self.label
        if label is None or label.source == "model":
            return None
        return None if label.source == "review" and not label.right and self.verdict.judge in ASKS_ANYWAY else label

    def to_record(self) -> dict[str, Any]:
        """The verdict's own record with ``seq``, ``time`` and ``label``, and defaults that people filter by."""
        record = {**self.verdict.to_record(), "judge": self.verdict.judge, "shadow": self.verdict.shadow}
        label = self.label and {"right": self.label.right, "source": self.label.source, "by": self.label.by}
        return {"seq": self.seq, "time": self.time.isoformat(), **record, "label": label}


@dataclass(frozen=True, slots=True)
class PendingReview:
    """A held call that waits for an answer."""

    key: str
    name: str
    args: Any
    """Masked."""
    description: str
    allowed: list[str]
    """The types of decision that the agent accepts."""
    thread_id: str | None
    asked: float
    expires: float
    """When the agent stops waiting. Like ``asked``, in seconds since the epoch."""


@dataclass(frozen=True, slots=True)
class Count:
    """The verdicts that share a guard, tool, action, judge and mode."""

    guard: str
    tool: str | None
    action: str
    judge: str
    shadow: bool
    verdicts: int
    right: int
    wrong: int
    seconds: float
    """In total."""


class Newest(NamedTuple):
    """The highest sequence number in each of a ledger's tables, or 0. While they stay the same, nothing is new."""

    verdicts: int
    labels: int
    notes: int
