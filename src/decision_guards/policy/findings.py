"""What checks and rules answer: findings against a call, and waivers of findings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from decision_guards.evidence.readings import Danger
from decision_guards.verdict import Releaser

Kind: TypeAlias = Literal["judgement", "fact", "fixed"]
"""What it takes to waive a finding. Any ``allow`` rule waives a ``judgement``: that this kind of call is dangerous, or
was not asked for. A ``fact``, such as another sum, is waived only by name. Nothing waives a ``fixed`` one."""

LOOK_IT_UP = "Look it up with a tool, or ask the user for it."
"""The cure for a value that the model may have made up."""


@dataclass(frozen=True)
class Finding:
    """One reason not to run a call."""

    reason: str
    """A plain sentence that names the fact."""
    cure: str = ""
    """What the model can do about it. With a cure, the model may mend the call once before anyone is asked."""
    approver: Releaser = "user"
    """Who decides if there is no cure, or the model makes the call again. With ``"model"``, only mending helps."""
    check: str = ""
    """The name of the check. ``@check`` fills it in, and ``kind`` too."""
    kind: Kind = "fact"
    judge: Literal["rule", "evidence", "decider", "fallback"] = "evidence"
    is_guess: bool = False
    """It comes from the wording of the request, so a decider may clear it."""
    danger: Danger | None = None
    """The part of the call that it is about, so that a rule for one command waives only that command's findings."""
    rule: str = ""
    """A short digest that tells one of the team's rules from another."""
    in_conversation: bool = False
    """The user is asked even if there is a reviewer."""
    records: Mapping[str, Any] | None = None
    """The looked-up records that it rests on, masked, by tool. A reviewer is shown them."""

    @property
    def id(self) -> str:
        """What a yes or an "always" applies to: one check, or one rule."""
        return f"{self.check}:{self.rule}" if self.rule else self.check


class Waiver(NamedTuple):
    """A rule's leave to pass over some findings."""

    reason: str
    covers: Callable[[Finding], bool]
    is_for_whole_call: bool = True
    """It is not just for some of the call's commands."""
