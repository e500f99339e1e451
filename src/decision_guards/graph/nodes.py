"""The adapter, with the nodes for a graph that is built by hand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from langchain_core.decisions import BaseDecisionModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import END
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite, Send

from decision_guards.formats.tools import ToolSpec
from decision_guards.graph import internals
from decision_guards.graph.node_run import Site, Visit
from decision_guards.graph.pausing import check_can_pause, review_last_reply
from decision_guards.graph.runnables import ModelNode, StepsRunnable
from decision_guards.graph.state import update_of
from decision_guards.graph.wrap import Reach, warn_of_idle_rules
from decision_guards.pipeline.amendments import Amendments, amend, is_sent_back
from decision_guards.pipeline.callbacks import Callbacks
from decision_guards.pipeline.calls import open_calls, stored_case
from decision_guards.pipeline.options import Options
from decision_guards.pipeline.turn import check_loop, reflect, screen_reply
from decision_guards.run.stamps import stamp_of, stamped
from decision_guards.steps import Steps


class AgentAdapter(Callbacks):
    """The six guards with one set of options: as nodes, as plain callbacks, or for the wrapper and the middleware."""

    def __init__(self, decider: BaseDecisionModel | str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(decider, **options)
        self._tools: dict[str, ToolSpec] = {}  # filled by tool_node, whether it is built before or after the others

    def model_node(
        self, call_model: Any, *, tools: Iterable[Any] | None = None, tools_node: str = "tools"
    ) -> Runnable[Any, Any]:
        """Your model node, with the loop check before it, and repair, the gate and reflection after it.

        ``tools`` is needed only if this adapter makes no ``tool_node``. ``tools_node`` matters only to a node that
        routes by ``Command``: it is where a call goes whose JSON was repaired.
        """
        return ModelNode(self._site(tools), internals.as_runnable(call_model), tools_node=tools_node)

    def tool_node(self, tools: Iterable[Any] | ToolNode, **options: Any) -> Runnable[Any, Any]:
        """Stands in for ``ToolNode(tools, **options)``. It runs what the gate allows, masks, and retries."""
        internals.check_versions()
        node = tools if isinstance(tools, ToolNode) else ToolNode(list(tools), **options)
        specs = self._guards.specs(node.tools_by_name)
        self._tools.update(specs)
        reach = Reach(self._guards)
        guarded = reach.tools_node(Site(self._guards, specs, internals.messages_key(node)), node)
        warn_of_idle_rules(self._guards, [*self._tools, *reach.tool_names], stacklevel=3)
        return guarded

    def gate_node(
        self,
        tools: Iterable[Any] | None = None,
        *,
        tools_node: str = "tools",
        model_node: str = "model",
        done: str = END,
    ) -> Runnable[Any, Any]:
        """Goes after the model. It repairs and judges the calls, answers the refused ones and sends on the rest.

        With nothing left to run it goes to ``model_node``, and after a reply with no calls to ``done``.
        """
        return GuardNode(self._site(tools), "gate", lambda visit: _gate(visit, tools_node, model_node, done))

    def loop_node(self, *, model_node: str = "model", done: str = END) -> Runnable[Any, Any]:
        """Goes before the model. It nudges a run that goes round in circles, and then ends it by going to ``done``."""
        return GuardNode(self._site(None), "loops", lambda visit: _loops(visit, model_node, done))

    def reflection_node(self, *, model_node: str = "model", done: str = END) -> Runnable[Any, Any]:
        """Goes after a final reply. It sends a bad one back to ``model_node``, with a critique."""
        return GuardNode(self._site(None), "reflection", lambda visit: _reflection(visit, model_node, done))

    def _site(self, tools: Iterable[Any] | None) -> Site:
        internals.check_versions()
        return Site(self._guards, self._tools if tools is None else self._guards.specs(tools))


@dataclass(eq=False)
class GuardNode(StepsRunnable):
    """A node that is one guard, and routes by ``Command``."""

    site: Site
    name: str
    decide: Callable[[Visit], Steps[Command[Any]]]

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        return self.decide(self.site.visit(given, config))


def _gate(visit: Visit, tools_node: str, model_node: str, done: str) -> Steps[Command[Any]]:
    check_can_pause(visit)
    reply, waiting = open_calls(visit.history)
    if reply is None or not waiting:
        return Command(goto=done)
    stamping = Amendments(visit.history, visit.by_id)
    if not all(stored_case(reply, call) for call in waiting.values()):
        position = next(index for index, message in enumerate(visit.history) if message is reply)
        context = visit.context(visit.history[:position])
        judged = yield from screen_reply(context, reply, visit.history[position + 1 :])
        stamping.replace(reply, visit.remember(context, judged))
        visit = replace(visit, history=stamping.apply(visit.history))
        if visit.site.guards.pauses and any(case.get("hold") for case in stamp_of(judged)["cases"].values()):
            # The verdicts reach a checkpoint before the pause, so that resuming does not judge again.
            return Command(
                update=update_of(visit.key, stamping.update()), goto=visit.config["metadata"]["langgraph_node"]
            )
    cases, reviewed = yield from review_last_reply(visit)
    answers = [case.answer() for case in cases if case.refusal is not None]
    allowed = [case.call for case in cases if case.refusal is None]
    goto = model_node if not allowed else Send(tools_node, allowed) if answers else tools_node
    return Command(update=update_of(visit.key, [*(reviewed or stamping.update()), *answers]), goto=goto)


def _loops(visit: Visit, model_node: str, done: str) -> Steps[Command[Any]]:
    amendments = amend(visit.site.guards, visit.history, visit.by_id)
    loop = yield from check_loop(visit.context(amendments.apply(visit.history)), amendments)
    if loop.stamp.get("verdicts"):
        amendments.replace(visit.history[-1], stamped(visit.history[-1], **loop.stamp))
    update = _written(visit, amendments, after=[loop.stop] if loop.stop else [])
    return Command(update=update, goto=done if loop.stop else model_node)


def _reflection(visit: Visit, model_node: str, done: str) -> Steps[Command[Any]]:
    reply = visit.history[-1] if visit.history else None
    if not isinstance(reply, AIMessage) or "step" in stamp_of(reply):
        return Command(goto=done)
    context = visit.context(visit.history[:-1])
    judged = visit.remember(context, (yield from reflect(context, reply)))
    stamping = Amendments(visit.history, visit.by_id)
    stamping.replace(reply, judged)
    if not is_sent_back(judged):
        return Command(update=update_of(visit.key, stamping.update()), goto=done)
    critique = amend(visit.site.guards, stamping.apply(visit.history), visit.by_id)
    return Command(update=_written(visit, critique, before=stamping.update()), goto=model_node)


def _written(
    visit: Visit, amendments: Amendments, before: Sequence[BaseMessage] = (), after: Sequence[BaseMessage] = ()
) -> Any:
    """The model reads the state after these nodes, so a reducer that only appends has to be bypassed."""
    if amendments.swaps and not visit.by_id():
        return {visit.key: Overwrite([*amendments.apply(amendments.history), *after])}
    return update_of(visit.key, [*before, *amendments.update(), *after])
