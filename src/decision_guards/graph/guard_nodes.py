"""The nodes that ``AgentAdapter`` makes for a graph that is built by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite, Send

from decision_guards.formats.tools import ToolSpec
from decision_guards.graph import internals
from decision_guards.graph.node_run import GraphInfo, NodeRun
from decision_guards.graph.pausing import check_can_pause, review_last_reply
from decision_guards.graph.runnables import ModelNode, StepsRunnable, ToolsNode
from decision_guards.graph.state import update_of
from decision_guards.graph.wrap import Wrapper, warn_of_idle_rules
from decision_guards.pipeline.amendments import Amendments, amend, is_sent_back
from decision_guards.pipeline.calls import open_calls, stored_call
from decision_guards.pipeline.turn import after_model, prepare_turn
from decision_guards.run.stamps import stamp_of, stamped
from decision_guards.steps import Steps


def model_node(graph: GraphInfo, call_model: Any, tools_node: str) -> ModelNode:
    return ModelNode(graph, internals.as_runnable(call_model), tools_node=tools_node)


def tool_node(graph: GraphInfo, known: dict[str, ToolSpec], tools: Any, options: dict[str, Any]) -> ToolsNode:
    """Its tools are added to the ``known`` ones."""
    node = tools if isinstance(tools, ToolNode) else ToolNode(list(tools), **options)
    specs = graph.guards.specs(node.tools_by_name)
    known.update(specs)
    wrapper = Wrapper(graph.guards)
    guarded = wrapper.tools_node(GraphInfo(graph.guards, specs, internals.messages_key(node)), node)
    warn_of_idle_rules(graph.guards, [*known, *wrapper.tool_names], stacklevel=4)
    return guarded


@dataclass(eq=False)
class GuardNode(StepsRunnable):
    """A node that is one guard, and routes by ``Command``."""

    graph: GraphInfo
    name: str
    decide: Callable[[NodeRun], Steps[Command[Any]]]

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        return self.decide(self.graph.node_run(given, config))


def gate_step(node: NodeRun, tools_node: str, model_node: str, done: str) -> Steps[Command[Any]]:
    check_can_pause(node)
    reply, waiting = open_calls(node.history)
    if reply is None or not waiting:
        return Command(goto=done)
    stamping = Amendments(node.history, node.by_id)
    if not all(stored_call(reply, call) for call in waiting.values()):
        position = next(index for index, message in enumerate(node.history) if message is reply)
        context = node.context(node.history[:position])
        judged = yield from after_model(context, reply, node.history[position + 1 :])
        stamping.replace(reply, node.remember(context, judged))
        node = replace(node, history=stamping.apply(node.history))
        if node.graph.guards.pauses and any(one.get("review") for one in stamp_of(judged)["calls"].values()):
            # The verdicts reach a checkpoint before the pause, so that resuming does not judge again.
            return Command(
                update=update_of(node.key, stamping.update()), goto=node.config["metadata"]["langgraph_node"]
            )
    calls, reviewed = yield from review_last_reply(node)
    answers = [one.answer() for one in calls if not one.runs]
    allowed = [one.call for one in calls if one.runs]
    goto = model_node if not allowed else Send(tools_node, allowed) if answers else tools_node
    return Command(update=update_of(node.key, [*(reviewed or stamping.update()), *answers]), goto=goto)


def loops_step(node: NodeRun, model_node: str, done: str) -> Steps[Command[Any]]:
    amendments = amend(node.graph.guards, Amendments(node.history, node.by_id))
    stop, stamp = yield from prepare_turn(node.context(amendments.apply(node.history)), amendments)
    if stamp:
        amendments.replace(node.history[-1], stamped(node.history[-1], **stamp))
    update = _written(node, amendments, after=[stop] if stop else [])
    return Command(update=update, goto=done if stop else model_node)


def reflection_step(node: NodeRun, model_node: str, done: str) -> Steps[Command[Any]]:
    reply = node.history[-1] if node.history else None
    if not isinstance(reply, AIMessage) or reply.tool_calls or "step" in stamp_of(reply):
        return Command(goto=done)
    context = node.context(node.history[:-1])
    judged = node.remember(context, (yield from after_model(context, reply)))
    stamping = Amendments(node.history, node.by_id)
    stamping.replace(reply, judged)
    if not is_sent_back(judged):
        return Command(update=update_of(node.key, stamping.update()), goto=done)
    critique = amend(node.graph.guards, Amendments(stamping.apply(node.history), node.by_id))
    return Command(update=_written(node, critique, before=stamping.update()), goto=model_node)


def _written(
    node: NodeRun, amendments: Amendments, before: Sequence[BaseMessage] = (), after: Sequence[BaseMessage] = ()
) -> Any:
    """The model reads the state after these nodes, so a reducer that only appends has to be bypassed."""
    if amendments.swaps and not node.by_id():
        return {node.key: Overwrite([*amendments.apply(amendments.history), *after])}
    return update_of(node.key, [*before, *amendments.update(), *after])
