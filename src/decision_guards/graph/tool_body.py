"""Tools that mask and retry inside themselves, before LangChain's callbacks show a result to any stream or tracer."""

from __future__ import annotations

from functools import partial
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from decision_guards.graph.backstop import Refused, Scope, current, is_control_flow
from decision_guards.graph.internals import Execute, around_body, with_tool
from decision_guards.graph.receipts import run_once, running, watch_draws
from decision_guards.graph.state import fields, find_key, messages_out
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.claims import amend_claim
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.results import mask, run_tool
from decision_guards.run.stamps import NOT_RUN
from decision_guards.steps import Do, Steps


def known_to_state(state: Any) -> set[int]:
    """What a tool only hands back from the state is not its output. Masking it would rewrite the user's data."""
    known, queue = set[int](), list(fields(state).values())
    for value in queue:
        if id(value) not in known:
            known.add(id(value))
            queue += value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return known


def _handed_back(state: Any, call_id: str | None, output: Any) -> set[int]:
    """The ids of the objects in a tool's ``Command`` that come from the state, and are not the call's result."""
    commands = output if isinstance(output, list) else [output]
    if not (commands and isinstance(commands[-1], Command)):
        return set()
    messages = messages_out(output, find_key(state, "messages"))
    return known_to_state(state) - {id(m.content) for m in messages if getattr(m, "tool_call_id", None) == call_id}


def run_call(request: ToolCallRequest, execute: Execute) -> Steps[Any]:
    """Runs a call inside all other middleware. It is judged again if that changed it, or supplied its tool."""
    scope, call, tool = current.get(), request.tool_call, request.tool
    if scope is None:
        return (yield execute(request))
    context, one = scope.context, _guarded(scope, call)
    if tool is not None and (one.judge_at_tool or not one.is_for(call["name"], call["args"])):
        context.tools = {**context.tools, **context.guards.specs([tool])}
        one.become(one.state_of_changed(call))
        one.call, one.judge_at_tool = call, False
        yield from admit(context, [one])
        if one.runs and one.call["name"] != call["name"]:  # a reviewer chose another tool
            tool = next((known for known in request.runtime.tools if known.name == one.call["name"]), None)
            if tool is None:
                one.become("broken", f"{NOT_RUN}. {one.edit} But there is no such tool.")
        request = request.override(tool_call=one.call, tool=tool)  # type: ignore[arg-type]
        one.detach()
    if not one.runs:
        return one.answer()
    if tool is not None:
        keep, paired = partial(_handed_back, request.state, call["id"]), tool.response_format == "content_and_artifact"

        def guarded(body: Do) -> Steps[Any]:
            steps = run_tool(context, [one], body, keep=keep, paired=paired)
            return steps if one.started_with is None else _as_started(context, one, steps)

        request = with_tool(request, around_body(tool, guarded))
    if len(scope.calls) > 1 and one.receipt_kind != "none":
        watch_draws(request.runtime.config)
    with Scope(context, [one], one.notes):  # retry middleware around ours calls again with the same runtime
        steps = run_once(context, one, execute(request), request.runtime.config, request.runtime)
        return (yield from running(context, one, steps))


def _as_started(context: StepContext, one: GuardedCall, body: Steps[Any]) -> Steps[Any]:
    """Middleware inside ours may have changed the arguments, and it is those that count."""
    if one.started_with is not None and not (yield from amend_claim(context, one)):
        raise Refused(one)
    return (yield from body)


def _running(body: Do) -> Steps[Any]:
    return (yield body)


def _guarded(scope: Scope, call: ToolCall) -> GuardedCall:
    same_id = [one for one in scope.calls if one.call["id"] == call["id"]]
    if same_id:
        return next((one for one in same_id if one.is_for(call["name"], call["args"])), same_id[0])
    scope.calls.append(GuardedCall(call, judge_at_tool=True))
    return scope.calls[-1]


def masking(tool: BaseTool) -> BaseTool:
    """For a tool that the user's own function runs. That node is guarded from outside, too late for a tracer."""

    def steps(body: Do) -> Steps[Any]:
        scope = current.get()
        if scope is None:
            return (yield body)
        named = [one for one in scope.calls if one.call["name"] == tool.name]
        waiting = [one for one in named if not one.has_started] or named
        one = waiting[0] if waiting else GuardedCall(ToolCall(name=tool.name, args={}, id=None), notes=scope.notes)
        one.has_started = True
        try:
            output = yield from running(scope.context, one, _as_started(scope.context, one, _running(body)))
        except Exception as error:
            one.ended_with = error
            if is_control_flow(error):
                raise
            failure = yield from mask(scope.context, one, error)
        else:
            output = yield from mask(scope.context, one, output)
            one.ended_with = (
                ToolMessage(str(output), name=tool.name, tool_call_id=one.call["id"]) if one.claim else None
            )
            return output
        if isinstance(failure, BaseException):
            raise failure
        return failure

    return around_body(tool, steps)
