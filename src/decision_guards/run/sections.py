"""What every section of the journal is built on: the events that it hears, and the tables that it keeps."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeAlias

from langchain_core.decisions import BaseDecisionModel

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.effects import Declarations, entry_for
from decision_guards.evidence.actions.reading import read_action
from decision_guards.evidence.failures import diagnose
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.work.virtual_paths import with_real_paths
from decision_guards.formats.tools import ToolSpec
from decision_guards.lazy import cached_property
from decision_guards.receipts.book import Book
from decision_guards.run.snapshot import Snapshot
from decision_guards.run.tables import R, Table, Tables

Outcome: TypeAlias = Literal["ok", "failed", "refused"]


@dataclass(frozen=True)
class Setup:
    """What the developer has told the guards about the agent."""

    decider: BaseDecisionModel | None = None
    task: str | None = None
    effects: Declarations = field(default_factory=dict)
    workspace: str | None = None
    """An absolute path."""
    masker: Masker = field(default_factory=Masker)
    totals: tuple[str, ...] | None = None
    """The arguments to add up, such as ``refund.amount``. None if there are no limits, so that nothing is counted."""
    protected: tuple[str, ...] = ()
    """The absolute paths of the guards' own files: their settings and their ledger."""
    ask_tools: tuple[str, ...] = ()
    """Names or globs of the tools whose result is the user's own answer."""
    kept: frozenset[str] = frozenset()
    """Names or globs of the tools whose results rules read."""


@dataclass
class Attempt:
    """A call that the model made."""

    spec: ToolSpec
    args: dict[str, Any]
    setup: Setup
    book: Book | None = field(default=None, kw_only=True)
    """The thread's receipts when the call was judged. None where the history is all that there is."""

    @cached_property
    def action(self) -> Action:
        """What it does."""
        args = with_real_paths(self.spec, self.args, self.setup.workspace)
        return read_action(self.spec, args, entry_for(self.spec.name, self.setup.effects))


@dataclass
class Result(Attempt):
    """A call, and how it ended."""

    output: str
    """The whole text, which may be megabytes, without our own notes."""
    outcome: Outcome
    """A ``refused`` call never ran."""
    turn: int
    """How many times the user had written by then."""
    batch: int = 0
    """Calls that the model made in one reply share a number."""
    message_id: str | None = None
    snapshot: Snapshot | None = None

    @cached_property
    def is_in_doubt(self) -> bool:
        """It failed in a way that does not show whether it took effect, as with a timeout."""
        found = diagnose(self.output, self.spec.name, self.args, failed=True) if self.outcome == "failed" else None
        return (
            found is not None and found.cut_off and (found.failure_class == "transient" or "timed out" in self.output)
        )


class Section:
    """One section of the journal. It hears each event of the thread once, in order, and keeps all in its tables.

    Its other attributes are lost whenever the journal is rebuilt from a memo.
    """

    name: ClassVar[str]

    def __init__(self, tables: Tables, setup: Setup) -> None:
        self._tables, self.setup = tables, setup
        self.open: dict[str, Table[Any]] = {}

    def table(self, name: str, kind: type[R], limit: int) -> Table[R]:
        """Open a table of this section. Call it in ``__init__``."""
        name = f"{self.name}.{name}"
        self.open[name] = table = self._tables.open(name, kind, limit)
        return table

    def user_said(self, turn: Turn, number: int) -> None:
        """The user wrote, for the ``number``-th time. The text is whole, however long."""

    def agent_said(self, text: str) -> None:
        """The model wrote this text. A sub-agent's task comes here too, since a model wrote it."""

    def model_was_shown(self, text: str) -> None:
        """The model saw text that is no user's word and no result: a system prompt, a summary, a report."""

    def model_replied(self, key: str, tokens: int, turn: int) -> None:
        """The model replied. An agent above may hear of the same reply twice, by the same ``key``."""

    def call_ended(self, result: Result) -> None:
        """A call got its result, or was refused."""
