"""The runnables that stand in for a graph's own nodes."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import ToolCall
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks, ensure_config
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send

from decision_guards.graph import internals
from decision_guards.graph.model_step import model_step
from decision_guards.graph.node_run import Site, Visit
from decision_guards.graph.pausing import admit, context_of, pause, review_last_reply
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
from decision_guards.graph.tool_step import mask_fields, other_step, tool_step
from decision_guards.pipeline.calls import open_calls
from decision_guards.steps import Do, Steps, arun, run


class StepsRunnable(Runnable[Any, Any]):
    site: Site

    @abstractmethod
    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]: ...

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return run(self.steps(input, config or ensure_config()))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await arun(self.steps(input, config or ensure_config()))


def calling(runnable: Runnable[Any, Any], given: Any, config: RunnableConfig) -> Do:
    return Do(lambda: runnable.invoke(given, config), lambda: runnable.ainvoke(given, config))


@dataclass(eq=False)
class GuardedNode(StepsRunnable):
    """A node that neither calls the model nor runs its calls."""

    site: Site
    inner: Runnable[Any, Any]
    agents: Mapping[str, Any] = field(default_factory=dict)
    """The sub-agents beneath it, by label: each a guarded graph, or the original if it is out of reach."""
    is_entry: bool = False

    def __post_init__(self) -> None:
        self.name = self.inner.get_name()

    def visit(self, state: Any, config: RunnableConfig) -> Visit:
        visit = self.site.visit(state, config)
        if self.is_entry:
            visit.forget_if_cleared()
        return visit

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        return other_step(self.visit(given, config), calling(self.inner, given, config))


@dataclass(eq=False)
class ModelNode(GuardedNode):
    redo_inside: bool = True
    tools_node: str | None = None

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        visit = self.visit(given, config)

        def invoke(change: Change) -> Do:
            state = given
            # A pre-model hook of create_react_agent hands the model its own list.
            for key, messages in ((visit.key, visit.history), (_HOOKED, fields(given).get(_HOOKED))):
                if messages and ((changed := change(messages)) != messages or visit.dicts):
                    state = visit.in_form(with_field(state, key, changed))
            return calling(self.inner, state, config)

        return visit.in_form((yield from model_step(visit, invoke, self.redo_inside, self.tools_node)))


_HOOKED = "llm_input_messages"


@dataclass(eq=False)
class ToolsNode(GuardedNode):
    tools: Mapping[str, Any] = field(default_factory=dict)
    sealed: bool = True
    """It is a ToolNode, and not the user's own function."""
    open_ended: bool = False
    fans_out: str | None = None
    """Its name, if its router lets it hand each call to a task of its own."""
    returns_to: str | None = None
    """Where to go when nothing ran, for a node that routes itself by ``Command``."""

    @property
    def tools_by_name(self) -> Mapping[str, Any]:
        """LangGraph draws a ToolNode from this."""
        return self.tools if isinstance(self.inner, ToolNode | RunnableWithFallbacks) else {}

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        sent = sent_calls(given, find_key(given, self.site.key))
        state = given if sent is None else fields(given).get("state") or internals.graph_state(config)
        visit = self.site.visit(state, config)
        reply, waiting = open_calls(visit.history)
        calls = sent or [call for call in waiting.values() if isinstance(call["args"], dict)]
        calls = calls if sent or self.sealed else picked_calls(given, calls)
        if not calls:
            output = yield from other_step(visit, calling(self.inner, given, config))
            return mask_fields(visit, output)
        if self.fans_out and sent and len(sent) > 1 and sent == list(waiting.values()) and visit.by_id():
            return (yield from self._fan_out(visit, self.fans_out))
        context = context_of(visit, reply)
        cases = yield from admit(visit, context, reply, calls)
        yield from pause(visit, context, cases)

        def invoke(chosen: list[ToolCall]) -> Do:
            narrowed = with_calls_only(given, visit.key, chosen, [call["id"] for call in calls])
            return calling(self.inner, given if narrowed is given else visit.in_form(narrowed), config)

        output = yield from tool_step(visit, context, cases, invoke, open_ended=self.open_ended, sealed=self.sealed)
        output = visit.in_form(output)
        if self.returns_to and isinstance(output, dict) and all(case.refusal for case in cases):
            return Command(update=output, goto=self.returns_to)
        return output

    @staticmethod
    def _fan_out(visit: Visit, name: str) -> Steps[Any]:
        """Store the review's decisions, then run each call in its own task, so that one's pause repeats no other."""
        waiting = [call["id"] for call in open_calls(visit.history)[1].values()]
        cases, update = yield from review_last_reply(visit, fanned_out=waiting)
        return Command(update=update_of(visit.key, update), goto=[Send(name, [case.call]) for case in cases])
