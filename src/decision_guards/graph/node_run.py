"""What a guarded node knows of the graph around it."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langchain_core.runnables import RunnableConfig

from decision_guards.formats.tools import ToolSpec
from decision_guards.graph import internals
from decision_guards.graph.backstop import current, is_control_flow
from decision_guards.graph.memo_store import MemoStore
from decision_guards.graph.receipts import receipts_of
from decision_guards.graph.state import (
    change_output,
    fields,
    find_key,
    messages_in,
    messages_out,
    only_dicts,
    update_of,
)
from decision_guards.lazy import cached_property
from decision_guards.pipeline.calls import StampNotes
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.run.journal import Journal
from decision_guards.run.stamps import M, records, stamp_of, stamped

logger = logging.getLogger("decision_guards")

_ROWS_A_MESSAGE = 2


@dataclass
class GraphInfo:
    """What all the guarded nodes of one graph share."""

    guards: GuardSet
    tools: Mapping[str, ToolSpec] = field(default_factory=dict)
    key: str = "messages"
    nodes: Collection[str] = ()
    reviewed: Collection[str] = ()
    """Tools whose calls LangChain's own review may show to the user."""
    reviewed_per_call: Collection[str] = ()
    """Those of them that it shows as the call starts, and not after the model's turn."""
    has_unseen_tools: bool = False
    """A node may run calls of tools that wrapping did not find."""
    is_cached: bool = False
    """A cache may store what its nodes write."""
    model: Any = None
    """The chat model that ``decider="agent"`` asks."""

    def history(self, state: Any) -> list[BaseMessage]:
        return messages_in(state, find_key(state, self.key))

    def node_run(self, state: Any, config: RunnableConfig) -> "NodeRun":
        key = find_key(state, self.key)
        history, given = messages_in(state, key), fields(state).get(key)
        return NodeRun(self, state, config, key, history, history is not given and only_dicts(given), not current.get())


@dataclass
class NodeRun:
    """One run of a node."""

    graph: GraphInfo
    state: Any
    config: RunnableConfig
    key: str
    history: list[BaseMessage]
    dicts: bool = False
    """The graph keeps its messages as OpenAI-style dicts, which can carry no stamp."""
    is_root: bool = True
    """No guarded agent called this one."""
    live: Journal | None = None
    """The run's journal, which a model's turn takes over. Any other node works on a copy, made from the memo."""
    _by_id: bool | None = None

    def context(self, history: Sequence[BaseMessage] | None = None, step: str | None = None) -> StepContext:
        graph, above = self.graph, current.get()
        thread_id = self.config.get("configurable", {}).get("thread_id")
        messages = self.history if history is None else history
        return StepContext(
            graph.guards,
            lambda: self._read(messages, above.context.journal if above else None),
            graph.tools,
            step or new_step(),
            thread_id=None if thread_id is None else str(thread_id),
            runtime_context=internals.runtime_context(self.config),
            stream=internals.custom_stream(self.config) if graph.guards.streams else None,
            reviewed=graph.reviewed,
            edits=internals.stock_edits(self.state),
            is_control_flow=is_control_flow,
            find_receipts=lambda: receipts_of(
                graph.guards, self.config, messages, above.context.open_receipts() if above else None
            ),
        )

    def take_journal(self) -> None:
        """Take the journal that the last turn has left. ``remember`` hands it on."""
        self.live = self._memos.take_journal()

    def forget_if_cleared(self) -> None:
        """Call as a run begins, before any trimming. If no earlier reply is left then, the app cleared the chat."""
        if not self.history or self.history[-1].type != "human":
            return
        if not any(stamp_of(m) or "lc_source" in m.additional_kwargs for m in reversed(self.history)):
            self._memos.forget()

    def by_id(self) -> bool:
        """Finding out runs the graph's reducer, so it is done at most once, and only when needed."""
        if self._by_id is None:
            self._by_id = internals.replaces_by_id(self.config, self.key)
        return self._by_id

    def update(self, messages: Sequence[BaseMessage]) -> Any:
        """What a node returns to add these messages."""
        kept = self.history if internals.overwrites(self.config, self.key) else ()
        return update_of(self.key, [*kept, *messages])

    def in_form(self, value: Any) -> Any:
        """A state or a node's output, with its messages in the form that the graph keeps them in."""
        if not self.dicts or only_dicts(fields(value).get(self.key)):
            return value
        return change_output(value, self.key, convert_to_openai_messages)  # type: ignore[arg-type]

    def with_notes(self, notes: StampNotes, output: Any) -> Any:
        """The output, with what was decided beneath the node stamped on its last message."""
        returned = messages_out(output, self.key) if notes else ()
        if not returned or self.dicts:
            return output
        shown = {record["id"] for record in records([*self.history, *returned])}
        notes.records = [record for record in notes.records if record["id"] not in shown]
        return change_output(output, self.key, lambda ms: [notes.onto(m) if m == returned[-1] else m for m in ms])

    def remember(self, context: StepContext, message: M, **more: Any) -> M:
        """Stamp the message with its step, and save the memo of all that came before it."""
        if self.dicts:
            return message
        journal, has_reducer = context.journal, self._memos.home == "channel"
        try:
            memo = journal.memo(context.step, changes_only=has_reducer)
        except Exception:
            logger.exception("The journal could not be saved. The next step reads these messages again.")
            return stamped(message, step=None, **more)
        more |= self._memos.save(memo, self._whole_after(message, journal) if has_reducer else None)
        self._memos.leave_journal(journal)
        return stamped(message, step=context.step, **more)

    def _whole_after(self, reply: BaseMessage, journal: Journal) -> int | None:
        """The next run loads each checkpoint since the last whole memo, and some savers load all its messages too.

        So a run ends on a whole memo, unless that is large beside the history.
        """
        calls = stamp_of(reply).get("calls", {}).values()
        ends_run = not calls or (self.graph.guards.pauses and any("review" in one for one in calls))
        return 1 + journal.rows // (_ROWS_A_MESSAGE * len(self.history) + 1) if ends_run else None

    @cached_property
    def _memos(self) -> MemoStore:
        return MemoStore(self.config, self.key, self.history, self.graph.is_cached)

    def _read(self, history: Sequence[BaseMessage], above: Journal | None) -> Journal:
        request = self.graph.guards.request
        # A sub-agent's state is not the one that `request` was written for, and its parent's words count anyway.
        words = request(self.state) if request and self.is_root else None
        if not isinstance(words, str | None):
            raise TypeError(f"request= must return the user's words as text, not {type(words).__name__}.")
        journal = Journal.of(
            history,
            self._memos.load(),
            setup=self.graph.guards.setup,
            above=above,
            tools=self.graph.tools,
            words=words,
            agents=self.graph.nodes,
            live=self.live,
        )
        journal.stays_in_memory = self._memos.home == "run"
        return journal
