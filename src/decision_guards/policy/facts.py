"""What a check may know about the run in which a call is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.disk import Disk
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.mandate import Mandate, mandate_of
from decision_guards.formats.tools import ToolSpec
from decision_guards.lazy import cached_property
from decision_guards.run.files import KnownFiles
from decision_guards.run.journal import Journal
from decision_guards.run.rehearsal import Rehearsal
from decision_guards.run.sections import Attempt, Setup
from decision_guards.run.view import Moment, Run

T = TypeVar("T")


@dataclass
class Facts:
    """All that is known about a call, beyond what it does."""

    attempt: Attempt
    run: Run

    def __post_init__(self) -> None:
        self._worked_out: dict[object, Any] = {}
        self._rehearsed: tuple[object, int, Rehearsal] | None = None

    @classmethod
    def of(cls, attempt: Attempt, journal: Journal, context: Any = None) -> "Facts":
        """For a call that is judged outside an agent's run."""
        return cls(attempt, Run(None, context, lambda: journal, {attempt.spec.name: attempt.spec}, Moment(attempt)))

    def once(self, work: Callable[[Action, "Facts"], T], action: Action) -> T:
        """The result of work that several checks share. It is done once for a call."""
        if work not in self._worked_out:
            self._worked_out[work] = work(action, self)
        return self._worked_out[work]  # type: ignore[no-any-return]

    @cached_property
    def journal(self) -> Journal:
        return self.run.journal

    @property
    def earlier(self) -> Sequence[Attempt]:
        """The calls before it in the same reply. They have not run yet, and will run beside it."""
        return self.run.moment.earlier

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

    def files_after(self, action: Action, count: int) -> KnownFiles:
        """What will be known of the files once the earlier calls and the first ``count`` uses of this one are done."""
        if self._rehearsed is None or self._rehearsed[0] is not action.files:
            earlier = [use for one in self.earlier for use in one.action.files]
            self._rehearsed = action.files, len(earlier), Rehearsal(self.journal.files, [*earlier, *action.files])
        return self._rehearsed[2].after(self._rehearsed[1] + count)
