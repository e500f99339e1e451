"""What the gate's policies are given, and what they answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.disk import Disk
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.mandate import Mandate, mandate_of
from decision_guards.formats.tools import ToolSpec
from decision_guards.run.facts import Attempt, Setup
from decision_guards.run.journal import Journal
from decision_guards.run.things import Things


class Hold(NamedTuple):
    """One cause for not running a call."""

    concern: str
    reason: str
    """A plain sentence that names the fact."""
    cure: str = ""
    """What the model can do about it. If every hold on a call has a cure, the call goes back to the model, and a
    person is asked only if the model makes it again and the hold still stands."""


class Assessment(NamedTuple):
    dangers: list[Hold]
    """Clear ones, which no decider can clear."""
    doubts: list[Hold]
    """Guesses from the wording of the request, which a decider may overrule."""
    excused: bool
    """It destroys, sends or spends, and that was asked for or is ordinary work."""
    note: str
    """The reason to give if nothing holds the call."""


@dataclass
class Situation:
    """All that is known about a call, beyond what it does."""

    journal: Journal
    attempt: Attempt
    earlier: Sequence[Attempt] = ()
    """The calls before it in the same reply. They have not run yet, and will run beside it."""

    @property
    def spec(self) -> ToolSpec:
        return self.attempt.spec

    @property
    def args(self) -> dict[str, Any]:
        return self.attempt.args

    @property
    def setup(self) -> Setup:
        return self.attempt.setup

    @cached_property
    def turns(self) -> list[Turn]:
        return self.journal.turns

    @cached_property
    def mandate(self) -> Mandate:
        """What the user and the developer have ordered and forbidden."""
        return mandate_of(self.setup.task, tuple(self.turns))

    @cached_property
    def disk(self) -> Disk | None:
        return Disk.at(self.setup.workspace)

    def things_after(self, call: Call, count: int) -> Things:
        """What will be known of the files once the earlier calls and the first ``count`` uses of this one are done."""
        uses = [*(use for one in self.earlier[-50:] for use in one.call.files), *call.files[:count]]
        uses = [use for use in uses if use.kind not in ("read", "peek", "list", "run")][:200]
        if not uses:
            return self.journal.things
        things = self.journal.things.trial()
        for use in uses:
            if not use.if_absent or use.kind in ("move", "copy"):  # `mkdir -p a && rm -r a` proves nothing
                things.apply(use._replace(text=None))
        return things
