"""What a guard decided, and why."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from langchain_core.decisions import Answer
from pydantic import BaseModel, ConfigDict, Field, field_validator

from decision_guards.errors import check_version

FORMAT = 1
QUIET = frozenset({"allow", "accept", "pass", "continue", "valid"})
"""The actions that change nothing."""

GuardName: TypeAlias = Literal["gate", "output", "failures", "loops", "reflection", "repair"]
Judge: TypeAlias = Literal["rule", "evidence", "decider", "person", "fallback"]
Releaser: TypeAlias = Literal["model", "user", "staff", "nobody"]
"""Who may let a held call go on: the ``model``, by mending it; the ``user``, or a reviewer in their place; only
``staff``; or ``nobody``."""
FailureClass: TypeAlias = Literal["no_failure", "transient", "environment", "code_bug", "permission", "user_error"]


class Verdict(BaseModel):
    """One decision of one guard. Each built-in guard returns a subclass with fields of its own.

    Example:
        Verdict(action="review", reasons=("Changes are frozen.",))
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    guard: str = ""
    """The name of the guard. For your own guards, it is filled in."""
    action: str
    """What is to happen. Each hook of ``Guard`` lists its actions."""
    reasons: tuple[str, ...] = ()
    """Plain sentences."""
    judge: Judge = "evidence"
    """Who settled it. ``fallback`` means that the guard failed, or that a decider gave no usable answer."""
    approver: Literal["user", "staff"] | None = None
    """Who may release a held call. With None, ``on_review`` says."""
    output: Any = None
    """What the model gets in place of a tool's output. Records leave it out."""
    seconds: float = 0.0

    answers: dict[str, Answer] = Field(default_factory=dict)
    """The decider's answers, by question id."""
    model: str | None = None
    """The version of the decider that answered."""
    question_version: str | None = None
    """A digest of the questions' wording. Thresholds hold for one wording and one model."""
    provenance: dict[str, Any] = Field(default_factory=dict)
    """What a decider made of deciders reports about each answer."""

    tool: str | None = None
    args: Any = None
    call_id: str | None = None

    # Set when an adapter records the verdict.
    id: str | None = None
    """The same when a step is run again, so that a store can drop the repeat."""
    at: float = 0.0
    """When it was recorded, in seconds since the epoch."""
    thread_id: str | None = None
    request: str | None = None
    """The user's latest words."""
    turn: int | None = None
    """How many times the user had written, which tells one "yes" from the next."""
    shadow: bool = False
    """The guard was in shadow mode, so the verdict changed nothing."""

    @field_validator("reasons", mode="before")
    @classmethod
    def _one_reason(cls, reasons: Any) -> Any:
        return (reasons,) if isinstance(reasons, str) else reasons

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        return [(name, value) for name, value in self if value not in (None, (), {}, False)]

    def to_record(self, exclude: set[str] | None = None) -> dict[str, Any]:
        """Plain JSON data with a format version, which ``from_record`` reads back."""
        fields = self.model_dump(mode="json", exclude=exclude, exclude_defaults=True, fallback=repr)
        return {"format": FORMAT, "guard": self.guard, **fields}

    @staticmethod
    def from_record(record: Mapping[str, Any]) -> "Verdict":
        """The verdict that ``to_record`` gave this data for."""
        check_version("This verdict", record.get("format", FORMAT), FORMAT)
        return _KINDS.get(record["guard"], Verdict).model_validate(record)


class ShownFinding(BaseModel):
    """What one check or rule found against a call, as the model and a reviewer are shown it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    check: str
    """A name that ``decision-guards checks`` lists."""
    reason: str
    released_by: Releaser
    rule: str | None = None
    """A short digest that tells one of your rules from another."""
    records: Mapping[str, Any] | None = None
    """The looked-up records that it rests on, by tool."""

    @property
    def id(self) -> str:
        """What a yes or an "always" applies to: one check, or one rule."""
        return f"{self.check}:{self.rule}" if self.rule else self.check


class GateVerdict(Verdict):
    """Whether a call may run."""

    guard: str = "gate"
    action: Literal["allow", "review", "block"]
    flagged: tuple[str, ...] = ()
    """The names of the checks that found something."""
    findings: tuple[ShownFinding, ...] = ()
    """All that stands against the call, the strictest first."""
    urgent: bool = False
    facts: tuple[str, ...] = ()
    """What the journal knew about a call that was not allowed, or that a decider judged."""
    cure: str | None = None
    """What the model can do about the hold. With a cure, the call goes back to the model and nobody is asked."""

    @property
    def passed(self) -> bool:
        """The call may run."""
        return self.action == "allow"


class OutputVerdict(Verdict):
    """What was masked in a tool's output. ``output`` is the masked one, and otherwise identical."""

    guard: str = "output"
    action: Literal["pass", "mask", "withhold", "cut"]
    failure_class: FailureClass = "no_failure"
    advice: str | None = None

    @property
    def leak(self) -> bool:
        """Something was masked."""
        return self.action == "mask"


class FailureVerdict(Verdict):
    """Whether a call failed, how, and what to do about it."""

    guard: str = "failures"
    action: Literal["pass", "retry", "advise"]
    failure_class: FailureClass = "no_failure"
    advice: str | None = None
    wait: float = 0.0
    """Seconds to wait before the retry."""
    outcome_unknown: bool = False
    """A call that may change something failed in a way that does not show whether it did."""

    @property
    def retry(self) -> bool:
        """The call should run again."""
        return self.action == "retry"


class LoopVerdict(Verdict):
    """Whether the run is going round in circles."""

    guard: str = "loops"
    action: Literal["continue", "nudge", "stop"]
    pattern: str | None = None
    """A short name for what was seen. A run is nudged once for each."""
    advice: str | None = None
    """The nudge for the model, or the message that ends the run."""


class ReflectionVerdict(Verdict):
    """Whether a final reply may stand."""

    guard: str = "reflection"
    action: Literal["accept", "revise"]
    critique: str | None = None
    reply: str | None = None
    """The text that was judged, clipped. Only hooks and the ledger get it."""
    supersedes: str | None = None
    """The id of the reply that was sent back, which a streaming UI can drop."""


class RepairVerdict(Verdict):
    """Whether a call fits its tool. ``tool`` and ``args`` are the mended ones."""

    guard: str = "repair"
    action: Literal["valid", "repaired", "unrepairable"]
    problem: str | None = None
    """What is wrong and the nearest valid choices, written for the model."""

    @property
    def status(self) -> str:
        """The same as ``action``."""
        return self.action

    @property
    def name(self) -> str | None:
        """The same as ``tool``."""
        return self.tool


_KINDS: dict[str, type[Verdict]] = {
    "gate": GateVerdict,
    "output": OutputVerdict,
    "failures": FailureVerdict,
    "loops": LoopVerdict,
    "reflection": ReflectionVerdict,
    "repair": RepairVerdict,
}
