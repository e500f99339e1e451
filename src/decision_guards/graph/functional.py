"""Guarding an ``@entrypoint``. It has no nodes and no known state, so the guards sit in its tools."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import BaseMessage, ToolCall, ToolMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.graph import START
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from decision_guards.deciders.asking import DECIDING
from decision_guards.formats.messages import as_messages
from decision_guards.graph import internals
from decision_guards.graph.agent_model import model_to_lend
from decision_guards.graph.backstop import Scope, current
from decision_guards.graph.closures import rewrite
from decision_guards.graph.node_run import GraphInfo
from decision_guards.graph.pausing import check_can_pause, pause
from decision_guards.graph.receipts import run_once
from decision_guards.graph.runnables import StepsRunnable, invoking
from decision_guards.graph.state import fields
from decision_guards.graph.streams import mask_what_tools_write
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.calls import GuardedCall, calls_before
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.pipeline.refusals import hold
from decision_guards.pipeline.results import run_tool
from decision_guards.pipeline.review import report_result
from decision_guards.run.bookmarks import Bookmarks
from decision_guards.run.stamps import NOT_RUN
from decision_guards.steps import Do, Steps, arun, run


def is_entrypoint(agent: Any) -> bool:
    return type(agent) is Pregel and len(agent.nodes) == 1 and agent.input_channels == START


def guard_entrypoint(agent: Any, guards: GuardSet, guard_graph: Callable[[Any], Any]) -> Any:
    """A copy in which each tool that can be found passes the guards, and each sub-agent is guarded."""
    [(name, node)] = agent.nodes.items()
    if isinstance(node.bound, GuardedEntrypoint):
        raise ValueError("This agent is guarded already. Wrap the original once, with all the options that you need.")
    tools, agents = list[BaseTool](), dict[str, Any]()
    info, bookmarks = GraphInfo(guards), Bookmarks(guards.setup)

    def replacement(found: Any) -> Any:
        if isinstance(found, Pregel):
            return agents.setdefault(f"{found.get_name()} {len(agents) + 1}", guard_graph(found))
        if isinstance(found, ToolNode):
            guarded = {name: replacement(tool) for name, tool in found.tools_by_name.items()}
            return internals.copy_tool_node(found, guarded)
        tools.append(found)
        return _guarded(rewrite(found, lambda value: isinstance(value, Pregel), replacement), info)

    inner = rewrite(node.bound, lambda value: isinstance(value, BaseTool | ToolNode | Pregel), replacement)
    info.tools = guards.specs(tools)
    info.model = model_to_lend(guards, [node.bound], name, is_needed=bool(tools))
    return agent.copy({"nodes": {name: node.copy({"bound": GuardedEntrypoint(info, inner, agents, bookmarks)})}})


class _Listener(Scope):
    """Learns the conversation from what the model is given and what it answers."""

    ignore_llm = False

    def __init__(self, context: StepContext, bookmarks: Bookmarks, messages: list[BaseMessage]) -> None:
        super().__init__(context)
        self.bookmarks, self.messages, self._prompts = bookmarks, messages, dict[Any, list[BaseMessage]]()
        self.has_seen_a_reply = False
        """After a pause, LangGraph replays the model's earlier replies without calling it."""

    def on_chat_model_start(self, serialized: dict[str, Any], messages: Any, **details: Any) -> None:
        self._prompts[details["run_id"]] = messages[0]

    def on_llm_end(self, response: LLMResult, **details: Any) -> None:
        prompt, reply = self._prompts.pop(details["run_id"], []), getattr(response.generations[0][0], "message", None)
        if reply and (reply.tool_calls or reply.invalid_tool_calls) and DECIDING not in (details.get("tags") or ()):
            self.has_seen_a_reply = True
            self.messages, old = [*prompt, reply], self.context
            journal = self.bookmarks.journal(self.messages, old.tools)
            self.context = replace(old, step=new_step(), _journal=journal)


@dataclass(eq=False)
class GuardedEntrypoint(StepsRunnable):
    graph: GraphInfo
    inner: Runnable[Any, Any]
    agents: dict[str, Any]
    bookmarks: Bookmarks

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        node, messages = self.graph.node_run({}, config), list[BaseMessage]()
        check_can_pause(node)
        with suppress(ValueError, TypeError, NotImplementedError):  # the input may be anything
            asked = fields(given).get("messages", given)
            messages = as_messages([asked] if isinstance(asked, str) else asked)
        with _Listener(node.context(messages), self.bookmarks, messages):
            return (yield invoking(self.inner, given, config))


def _guarded(tool: BaseTool, info: GraphInfo) -> BaseTool:
    """A copy that answers a refused call with the refusal, so that the user's loop goes on."""

    def steps(args: Any, options: dict[str, Any]) -> Steps[Any]:
        scope, call_id = current.get(), options.get("tool_call_id")
        if not isinstance(scope, _Listener):  # another tool or a guarded graph runs it
            return (yield Do(lambda: tool.run(args, **options), lambda: tool.arun(args, **options)))
        given = args if isinstance(args, dict) else {next(iter(tool.args), "input"): args}
        named = internals.without_injected(tool, given)
        context, one = scope.context, GuardedCall(ToolCall(name=tool.name, args=named, id=call_id or new_step()))
        yield from admit(context, [one], from_model=True, beside=calls_before(one.call, scope.messages))
        node = info.node_run({}, ensure_config())
        if (
            one.runs
            and info.guards.pauses
            and not scope.has_seen_a_reply
            and internals.is_resuming_a_review(node.config)
        ):
            hold(one, [{"id": "", "guard": "gate"}], "It was held before the pause.")  # on facts that are now unseen
        yield from pause(node, context, [one])
        if one.runs and one.call["name"] != tool.name:
            one.become("broken", f"{NOT_RUN}. {one.edit} Make the changed call.")
        if not one.runs:
            return one.finish(one.answer()) if call_id else one.refusal
        if one.call["args"] != named:
            args = {**one.call["args"], **{name: value for name, value in given.items() if name not in named}}
        paired = tool.response_format == "content_and_artifact"
        mask_what_tools_write(get_config(), info.guards)
        inner = internals.around_body(tool, lambda body: run_tool(context, [one], body, paired=paired))
        with Scope(context, [one], one.notes):
            body = Do(lambda: inner.run(args, **options), lambda: inner.arun(args, **options))
            output = yield from run_once(context, one, body, node.config, scope)
        if not call_id and isinstance(output, ToolMessage) and not (one.runs and one.claim):
            return output.content
        yield from report_result(context, one)
        return one.finish(output) if isinstance(output, ToolMessage) else output

    guarded = copy.copy(tool)
    vars(guarded).update(
        run=lambda args, **options: run(steps(args, options)), arun=lambda args, **options: arun(steps(args, options))
    )
    return guarded
