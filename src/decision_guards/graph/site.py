"""What a guarded node knows of the graph around it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig

from decision_guards.adapter.context import Context
from decision_guards.adapter.lineup import Lineup
from decision_guards.evidence.toolspec import ToolSpec
from decision_guards.graph import internals
from decision_guards.graph.scope import current
from decision_guards.graph.state import find_key, messages_in
from decision_guards.guards.conversation import Conversation
from decision_guards.guards.stamps import KEY, M, stamp_of, stamped


@dataclass
class Site:
    guards: Lineup
    tools: Mapping[str, ToolSpec] = field(default_factory=dict)
    key: str = "messages"
    nodes: Collection[str] = ()
    reviewed: Collection[str] = ()
    """Tools whose every call the graph's own review shows to a person."""

    def history(self, state: Any) -> list[BaseMessage]:
        return messages_in(state, find_key(state, self.key))

    def visit(self, state: Any, config: RunnableConfig) -> "Visit":
        key = find_key(state, self.key)
        return Visit(self, state, config, key, messages_in(state, key))


@dataclass
class Visit:
    """One run of a node."""

    site: Site
    state: Any
    config: RunnableConfig
    key: str
    history: list[BaseMessage]
    is_root: bool = field(default_factory=lambda: current.get() is None)
    """No guarded agent called this one."""

    def context(self, history: Sequence[BaseMessage] | None = None, step: str | None = None) -> Context:
        site, above = self.site, current.get()
        thread_id = self.config.get("configurable", {}).get("thread_id")
        context = Context(
            site.guards,
            lambda: self._read(self.history if history is None else history),
            site.tools,
            parent=above.context if above else None,
            thread_id=None if thread_id is None else str(thread_id),
            stream=internals.custom_stream(self.config),
            reviewed=site.reviewed,
            edits=internals.stock_edits(self.state),
        )
        context.step = step or context.step
        return context

    def remember(self, context: Context, message: M, **fields: Any) -> M:
        """Stamp the message with its step, and save the memo of all that came before it."""
        memo = context.conversation.memo(context.step)
        if internals.memos(self.config) is not None:
            internals.save_memo(self.config, self.key, memo)
            return stamped(message, step=context.step, **fields)
        # A graph built by hand has no channel of ours, so the newest reply carries the memo.
        if carrier := self._carrier():
            carrier.response_metadata[KEY]["memo"] = None
        return stamped(message, step=context.step, memo=memo, **fields)

    def _carrier(self) -> BaseMessage | None:
        return next((message for message in reversed(self.history) if stamp_of(message).get("memo")), None)

    def _read(self, history: Sequence[BaseMessage]) -> Conversation:
        memos, request = internals.memos(self.config), self.site.guards.request
        if memos is None:
            memo = stamp_of(carrier)["memo"] if (carrier := self._carrier()) else None
        else:
            memo = memos.get(self.key)
        # A sub-agent's state is not the one that `request` was written for, and its parent's words count anyway.
        words = request(self.state) if request and self.is_root else None
        if not isinstance(words, str | None):
            raise TypeError(f"request= must return the user's words as text, not {type(words).__name__}.")
        return Conversation.of(history, memo, words=words, agents=self.site.nodes)
