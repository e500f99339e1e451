"""Tools that mask and retry inside themselves, before LangChain's callbacks show a result to any stream or tracer."""

from __future__ import annotations

from functools import partial
from typing import Any

from langchain_core.messages import ToolCall
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from decision_guards.graph.backstop import OPEN_SCOPES, Refused, Scope, current, is_control_flow
from decision_guards.graph.internals import Execute, around_body, with_tool
from decision_guards.graph.receipts import run_once, running, watch_draws
from decision_guards.graph.state import fields, find_key, messages_out
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.claims import amend_claim, may_repeat, outcome_of, refused_start
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.results import content_and_artifact, mask, run_tool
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
            if one.claim is None or one.execution.in_doubt:
                return steps
            is_another = one.claim.may_have_effect and inner.call_of_running_tool() not in (one, None)
            return steps if is_another else _under_claim(context, one, steps)

        request = with_tool(request, around_body(tool, guarded))
    if len(scope.calls) > 1 and one.receipt_kind != "none":
        watch_draws(request.runtime.config)
    with Scope(context, [one], one.notes) as inner:  # retry middleware around ours calls again with the same runtime
        steps = run_once(context, one, execute(request), request.runtime.config, request.runtime)
        return (yield from running(context, one, steps))


def _under_claim(context: StepContext, one: GuardedCall, body: Steps[Any]) -> Steps[Any]:
    """Run a tool's body if its claim allows that, and tell the claim how it ended.

    The code between the claim and the body may change the arguments, give up on the tool, or start it again.
    """
    if (claim := one.claim) is None:
        return (yield from body)
    if not (claim.start_tool() or may_repeat(context, one)):
        if claim.tool_outcome == "done":
            return claim.tool_output
        raise Refused(refused_start(context, one))
    try:
        if not (yield from amend_claim(context, one)):
            raise Refused(one)
        claim.tool_output = yield from body
    except Exception as error:
        claim.tool_outcome = outcome_of(context, one, error)
        raise
    claim.tool_outcome = outcome_of(context, one, claim.tool_output)
    return claim.tool_output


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
    paired = tool.response_format == "content_and_artifact"

    def steps(body: Do) -> Steps[Any]:
        scope = current.get()
        if scope is None:
            _note_unseen_start(tool.name)
            return (yield body)
        one = scope.call_of_running_tool() or GuardedCall(ToolCall(name=tool.name, args={}, id=None), notes=scope.notes)
        return (yield from running(scope.context, one, _masked(scope.context, one, body, paired)))

    return around_body(tool, steps)


def _masked(context: StepContext, one: GuardedCall, body: Do, paired: bool) -> Steps[Any]:
    try:
        output = yield from _under_claim(context, one, _running(body))
    except Exception as error:
        one.ended_with = error
        if is_control_flow(error):
            raise
        failure = yield from mask(context, one, error)
    else:
        output = yield from mask(context, one, output)
        if one.claim:
            one.note_output(*content_and_artifact(output, paired))
        return output
    if isinstance(failure, BaseException):
        raise failure
    return failure


def _note_unseen_start(name: str) -> None:
    """In a thread without its context, a tool may be running for any call of its name."""
    for scope in OPEN_SCOPES.copy():
        for one in scope.calls:
            one.may_have_started |= one.call["name"] == name
