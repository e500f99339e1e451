"""What a guard decided, and why."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from langchain_core.decisions import Answer
from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1

GuardName: TypeAlias = Literal["gate", "output", "failures", "loops", "reflection", "repair"]
Judge: TypeAlias = Literal["rule", "evidence", "decider", "person", "fallback"]
FailureClass: TypeAlias = Literal["no_failure", "transient", "environment", "code_bug", "permission", "user_error"]


class Verdict(BaseModel):
    """One decision of one guard. Each guard returns a subclass with fields of its own."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    guard: GuardName
    action: str
    reasons: tuple[str, ...] = ()
    """Plain sentences."""
    judge: Judge = "evidence"
    """Who settled it. ``fallback`` means that a decider was asked and gave no usable answer."""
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
    shadow: bool = False
    """The guard was in shadow mode, so the verdict changed nothing."""

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        return [(name, value) for name, value in self if value not in (None, (), {}, False)]

    def to_record(self, exclude: set[str] | None = None) -> dict[str, Any]:
        """Plain JSON data with a format version, which ``from_record`` reads back."""
        fields = self.model_dump(mode="json", exclude=exclude, exclude_defaults=True, fallback=repr)
        return {"format": FORMAT, "guard": self.guard, **fields}

    @staticmethod
    def from_record(record: Mapping[str, Any]) -> "Verdict":
        if record.get("format", FORMAT) > FORMAT:
            raise ValueError(f"This verdict has format {record['format']}. Upgrade decision-guards to read it.")
        return _KINDS[record["guard"]].model_validate(record)


class GateVerdict(Verdict):
    guard: Literal["gate"] = "gate"
    action: Literal["allow", "review", "block"]
    flagged: tuple[str, ...] = ()
    """The names of the concerns."""
    urgent: bool = False
    facts: tuple[str, ...] = ()
    """What the journal knew about a call that was not allowed."""
    cure: str | None = None
    """What the model can do about the hold. With a cure, the call goes back to the model and nobody is asked."""

    @property
    def passed(self) -> bool:
        return self.action == "allow"


class OutputVerdict(Verdict):
    guard: Literal["output"] = "output"
    action: Literal["pass", "mask", "withhold"]
    output: Any = None
    """Masked, and otherwise identical. An adapter's records leave it out."""
    failure_class: FailureClass = "no_failure"
    advice: str | None = None

    @property
    def leak(self) -> bool:
        return self.action == "mask"


class FailureVerdict(Verdict):
    guard: Literal["failures"] = "failures"
    action: Literal["pass", "retry", "advise"]
    failure_class: FailureClass = "no_failure"
    advice: str | None = None
    wait: float = 0.0
    """Seconds to wait before the retry."""
    outcome_unknown: bool = False
    """A call that may change something failed in a way that does not show whether it did."""

    @property
    def retry(self) -> bool:
        return self.action == "retry"


class LoopVerdict(Verdict):
    guard: Literal["loops"] = "loops"
    action: Literal["continue", "nudge", "stop"]
    pattern: str | None = None
    """A short name for what was seen. A run is nudged once for each."""
    advice: str | None = None
    """The nudge for the model, or the message that ends the run."""


class ReflectionVerdict(Verdict):
    guard: Literal["reflection"] = "reflection"
    action: Literal["accept", "revise"]
    critique: str | None = None
    reply: str | None = None
    """The text that was judged, clipped. Only hooks and the ledger get it."""
    supersedes: str | None = None
    """The id of the reply that was sent back, which a streaming UI can drop."""


class RepairVerdict(Verdict):
    guard: Literal["repair"] = "repair"
    action: Literal["valid", "repaired", "unrepairable"]
    problem: str | None = None
    """What is wrong and the nearest valid choices, written for the model."""

    @property
    def status(self) -> str:
        return self.action

    @property
    def name(self) -> str | None:
        return self.tool


_KINDS: dict[str, type[Verdict]] = {
    "gate": GateVerdict,
    "output": OutputVerdict,
    "failures": FailureVerdict,
    "loops": LoopVerdict,
    "reflection": ReflectionVerdict,
    "repair": RepairVerdict,
}
