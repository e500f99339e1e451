"""The runnables that stand in for a graph's own nodes."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolCall
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks, ensure_config
from langgraph.errors import GraphInterrupt
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send

from decision_guards.graph import internals
from decision_guards.graph.agent_model import lending
from decision_guards.graph.app_review import USER_MAY_RELEASE, add_reasons, around_card, ask_on_card, leave_to_card
from decision_guards.graph.layout import find_all
from decision_guards.graph.model_step import model_step
from decision_guards.graph.node_run import GraphInfo, NodeRun
from decision_guards.graph.pausing import context_of, judged_calls, pause, review_last_reply
from decision_guards.graph.roles import NodeRole
from decision_guards.graph.state import (
    Change,
    fields,
    find_key,
    picked_calls,
    sent_calls,
    update_of,
    with_calls_only,
    with_field,
)
from decision_guards.graph.streams import mask_what_tools_write
from decision_guards.graph.tool_step import mask_fields, other_step, tool_step
from decision_guards.pipeline.calls import last_reply, open_calls
from decision_guards.steps import Do, Steps, arun, run


class StepsRunnable(Runnable[Any, Any]):
    graph: GraphInfo

    @abstractmethod
    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]: ...

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return run(lending(self.graph.model, self.steps(input, config or ensure_config())))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await arun(lending(self.graph.model, self.steps(input, config or ensure_config())))


def invoking(runnable: Runnable[Any, Any], given: Any, config: RunnableConfig) -> Do:
    return Do(lambda: runnable.invoke(given, config), lambda: runnable.ainvoke(given, config))


@dataclass(eq=False)
class GuardedNode(StepsRunnable):
    """A node that neither calls the model nor runs its calls."""

    graph: GraphInfo
    inner: Runnable[Any, Any]
    agents: Mapping[str, Any] = field(default_factory=dict)
    """The sub-agents beneath it, by label: each a guarded graph, or the original if it is out of reach."""
    is_entry: bool = False

    def __post_init__(self) -> None:
        self.name = self.inner.get_name()

    def node_run(self, state: Any, config: RunnableConfig) -> NodeRun:
        node = self.graph.node_run(state, config)
        if self.is_entry:
            node.forget_if_cleared()
        return node

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        node = self.node_run(given, config)
        return around_card(node, other_step(node, invoking(self.inner, given, config)))


@dataclass(eq=False)
class ModelNode(GuardedNode):
    redo_inside: bool = True
    tools_node: str | None = None
    role: NodeRole | None = None
    """None if the node is known to be a model's: it is LangChain's own, or the user named it."""

    @cached_property
    def model(self) -> BaseChatModel | None:
        """The chat model, if the node has just one."""
        stock = [part for part in internals.stock_parts(self.inner) if isinstance(part, BaseChatModel)]
        found = find_all(self.inner, BaseChatModel) or stock
        return found[0] if len(found) == 1 else None

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        node = self.node_run(given, config)
        if self.role is None:
            return self._turn(node, given)
        if not (node.history or self.role.is_guessed):
            return other_step(node, invoking(self.inner, given, config))
        return around_card(node, self._turn(node, given))

    def _turn(self, node: NodeRun, given: Any) -> Steps[Any]:
        def invoke(change: Change) -> Do:
            state = given
            # A pre-model hook of create_react_agent hands the model its own list.
            for key, messages in ((node.key, node.history), (_HOOKED, fields(given).get(_HOOKED))):
                if messages and (changed := change(messages)) != messages:
                    state = node.in_form(with_field(state, key, changed))
            return invoking(self.inner, state, node.config)

        return node.in_form(
            (yield from model_step(node, invoke, self.redo_inside, self.tools_node, self.model, self.role))
        )


_HOOKED = "llm_input_messages"


@dataclass(eq=False)
class ToolsNode(GuardedNode):
    tools: Mapping[str, Any] = field(default_factory=dict)
    is_tool_node: bool = True
    """It is a ToolNode, and not the user's own function."""
    open_ended: bool = False
    fans_out: str | None = None
    """Its name, if its router lets it hand each call to a task of its own."""
    returns_to: str | None = None
    """Where to go when nothing ran, for a node that routes itself by ``Command``."""
    only_asks: bool = False
    """It shows the calls to the user, answers those that they refuse, and leaves the rest to a later node."""

    @property
    def tools_by_name(self) -> Mapping[str, Any]:
        """LangGraph draws a ToolNode from this."""
        return self.tools if isinstance(self.inner, ToolNode | RunnableWithFallbacks) else {}

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        sent = sent_calls(given, find_key(given, self.graph.key))
        state = given if sent is None else fields(given).get("state") or internals.graph_state(config)
        node = self.graph.node_run(state, config)
        reply, calls = last_reply(node.history), sent or self._calls_in(node)
        if not calls:
            mask_what_tools_write(config, self.graph.guards)
            output = yield from other_step(node, invoking(self.inner, given, config))
            return mask_fields(node, output)
        if self.fans_out and sent and len(sent) > 1 and sent == _waiting(node) and node.by_id():
            return (yield from self._fan_out(node, self.fans_out))
        context = context_of(node, reply)
        judged = yield from judged_calls(node, context, reply, calls)
        if self.only_asks:
            yield from pause(node, context, [one for one in judged if one.state not in USER_MAY_RELEASE])
            if all(one.runs or one.state in USER_MAY_RELEASE for one in judged):
                return (yield from ask_on_card(node, other_step(node, invoking(self.inner, given, config)), judged))
        if self.graph.reviewed_per_call:
            leave_to_card(context, judged, self.graph.reviewed_per_call)
        if held := [one for one in judged if one.review and one.call["id"] not in context.edits]:
            yield from pause(node, context, held)
        mask_what_tools_write(config, self.graph.guards)

        def invoke(chosen: list[ToolCall]) -> Do:
            narrowed = with_calls_only(given, node.key, chosen, calls)
            return invoking(self.inner, given if narrowed is given else node.in_form(narrowed), config)

        try:
            output = yield from tool_step(
                node, context, judged, invoke, open_ended=self.open_ended, is_tool_node=self.is_tool_node
            )
        except GraphInterrupt as paused:
            add_reasons(paused, node, judged)
            raise
        output = node.in_form(output)
        if self.returns_to and isinstance(output, dict) and not any(one.runs for one in judged):
            return Command(update=output, goto=self.returns_to)
        return output

    def _calls_in(self, node: NodeRun) -> list[ToolCall]:
        calls = [call for call in _waiting(node) if isinstance(call["args"], dict)]
        return calls if self.is_tool_node else picked_calls(node.state, calls)

    @staticmethod
    def _fan_out(node: NodeRun, name: str) -> Steps[Any]:
        """Store the review's decisions, then run each call in its own task, so that one's pause repeats no other."""
        waiting = [call["id"] for call in _waiting(node)]
        judged, update = yield from review_last_reply(node, fanned_out=waiting)
        return Command(update=update_of(node.key, update), goto=[Send(name, [one.call]) for one in judged])


def _waiting(node: NodeRun) -> list[ToolCall]:
    return list(open_calls(node.history)[1].values())
