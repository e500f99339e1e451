"""What the guards remember of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from decision_guards.evidence.consent import Turn


class Step(NamedTuple):
    """A call and its result."""

    tool: str
    args: dict[str, Any]
    """Long strings are clipped."""
    output: str
    """Clipped in the middle, and without our own notes."""
    outcome: Literal["ok", "failed", "refused"]
    call: str
    """A fingerprint of the whole call."""
    result: str
    """A fingerprint of the whole result."""
    batch: int
    """Calls that the model made in one turn share a number."""


@dataclass
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    """All that the user wrote, oldest first."""
    steps: list[Step] = field(default_factory=list)
    """The latest 60 since the user last wrote."""
    released: set[str] = field(default_factory=set)
    """The ``call_key`` of each call that a person approved and that has not run yet."""
    rejected: set[str] = field(default_factory=set)
    nudged: list[str] = field(default_factory=list)
    """The loop patterns that the model was nudged about since the user last wrote."""
    redos: int = 0
