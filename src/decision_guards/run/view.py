"""The read-only view of a run that a rule's condition and a guard's hooks are given."""

import shlex
from collections.abc import Callable, Container, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.reading import read_action
from decision_guards.formats.tools import ToolSpec
from decision_guards.run.changes import is_by_product, may_change_files
from decision_guards.run.journal import Journal
from decision_guards.run.look_ups import LookUp, MissingResult
from decision_guards.run.records import EVERYTHING, Record, Records
from decision_guards.run.sections import Attempt, Outcome

__all__ = ["MissingResult", "Moment", "PastCall", "Run", "RunFacts", "Trial"]


class PastCall(NamedTuple):
    """A call that has its answer. Text over 1,000 characters is cut in the middle."""

    name: str
    args: dict[str, Any]
    output: str
    outcome: Outcome
    """``"ok"``, ``"failed"``, or ``"refused"`` if it never ran."""


class RunFacts(NamedTuple):
    """What the guards have worked out about a run."""

    tests_passed: bool
    """The latest test run passed, and nothing since or beside this call may change a file. False if unknown."""


class Moment(NamedTuple):
    """What the built-in guards need to know about the call that a hook is asked about."""

    attempt: Attempt | None = None
    earlier: Sequence[Attempt] = ()
    """The calls before it in the same reply. They have not run yet."""
    approved: bool = False
    """A reviewer let it run."""
    cut_off: bool = False
    """The reply ended in the middle of it."""
    tries: int = 1
    """How often it has run."""
    delegated: bool = False
    """Another agent ran tools on its behalf."""
    keep: Container[int] = ()
    """The ids of objects in its output that only come back from the state."""
    shadow: bool = False
    """Masking is in shadow mode, and will change nothing."""
    later: Sequence[Attempt] = ()
    """The calls after it in the same reply, which will run beside it."""


class Trial(NamedTuple):
    """What stands in for the real world when rules are tried on a log or an example."""

    fired: list[tuple[int, str]]
    """Takes the index of each rule that acts on a call, with ``"fitted"``, ``"sent_back"`` or ``"unchecked"``."""
    now: datetime | None = None
    facts: RunFacts | None = None
    results: Mapping[str, Any] | None = None
    """By tool, whatever its arguments."""


@dataclass(frozen=True, slots=True)
class Run:
    """What a rule's condition or a guard may read of the run."""

    thread_id: str | None
    context: Any
    """LangGraph's runtime context: what was passed as ``invoke(..., context=...)``."""
    _read: Callable[[], Journal]
    tools: Mapping[str, ToolSpec]
    """For the built-in guards, like ``moment``, ``trial``, ``seen`` and ``journal``, which may all change."""
    moment: Moment
    trial: Trial | None = None
    seen: dict[str, Record] | None = field(default=None, repr=False)
    """Takes each record that is read, by a label for a reviewer."""

    @property
    def journal(self) -> Journal:
        return self._read()

    @property
    def request(self) -> str:
        """The user's latest words."""
        return self.journal.request or ""

    @property
    def words(self) -> tuple[str, ...]:
        """What the user has written, oldest first. Of a long thread's older messages, only the bans are kept."""
        return tuple(turn.text for turn in self.journal.turns)

    @property
    def calls(self) -> tuple[PastCall, ...]:
        """The calls of the thread, oldest first, sub-agents included. Beyond 300, old reads are forgotten first."""
        kept = self.journal.section(Records).calls if EVERYTHING in self.journal.setup.kept else []
        calls = tuple(PastCall(one.tool, deepcopy(one.args), one.output, one.outcome) for one in kept)
        return max(calls, self.recent_calls, key=len)  # a thread may be older than the code that reads its calls

    @property
    def recent_calls(self) -> tuple[PastCall, ...]:
        """This agent's last 60 calls since the user last wrote, oldest first."""
        return tuple(PastCall(s.tool, deepcopy(s.args), s.output, s.outcome) for s in self.journal.recent_calls)

    @property
    def now(self) -> datetime:
        """The time, in UTC. In a backtest it is the log's."""
        return (self.trial and self.trial.now) or datetime.now(UTC)

    @property
    def action(self) -> Action:
        """What the call does: its ``effect``, ``amounts``, ``recipients``, ``targets``, ``files`` and ``commands``."""
        if self.moment.attempt is None:
            raise LookupError("Only a rule and the hooks around a tool call have run.action.")
        return self.moment.attempt.action

    @property
    def facts(self) -> RunFacts:
        """What the guards have worked out, such as ``run.facts.tests_passed``."""
        if self.trial and self.trial.facts:
            return self.trial.facts
        moment, passed = self.moment, self.journal.latest_runs.tests_passed
        passed = passed and not any(may_change_files(one.action) for one in (*moment.earlier, *moment.later))
        return RunFacts(passed and not (moment.attempt and _changes_files_too(moment.attempt.action)))

    def result(self, tool: str, args: Mapping[str, Any] | None = None) -> Any:
        """The parsed result of a tool's latest successful call in the thread that agrees with this call.

            run.result("get_order")["status"]
            run.result("get_account", {"id": args["source"]})["balance"]

        With ``args``, it is the latest call that had those arguments. If there is none, or a write has touched its
        record since, this raises a ``LookupError``, on which a rule sends the call back for the look-up.
        """
        if self.trial and self.trial.results is not None and tool in self.trial.results:
            return self.trial.results[tool]
        record = self.look_up(tool, args).record()
        if self.seen is not None and record not in self.seen.values():
            self.seen[f"{record.tool} ({len(self.seen) + 1})" if record.tool in self.seen else record.tool] = record
        return record.value

    def look_up(self, tool: str, args: Mapping[str, Any] | None = None) -> LookUp:
        return LookUp(self.journal.section(Records), tool, args, self.moment.attempt, self.moment.earlier, self.tools)


def _changes_files_too(action: Action) -> bool:
    """A line of commands does more than one thing, as in ``sed -i ... && make deploy``."""
    deleted = [use.path for use in action.files if use.kind == "delete"]
    acting = [command for one in action.payloads for command, effect in one.reading.commands if effect != "read"]
    alone = (read_action(ToolSpec("bash"), {"command": shlex.join(command.words)}) for command in acting)
    is_named = bool(action.commands) and not all(map(is_by_product, (*action.writes, *deleted)))
    return is_named or (len(acting) > 1 and sum(map(may_change_files, alone)) > 1)
