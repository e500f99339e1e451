"""Tools that mask and retry inside themselves, before LangChain's callbacks show a result to any stream or tracer."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from langchain_core.messages import ToolCall
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from decision_guards.graph.backstop import Scope, current, is_control_flow
from decision_guards.graph.internals import Execute
from decision_guards.graph.state import fields, find_key, messages_out
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.results import mask, run_tool
from decision_guards.run.stamps import NOT_RUN
from decision_guards.steps import Do, Steps, arun, run


def known_to_state(state: Any) -> set[int]:
    """What a tool only hands back from the state is not its output. Masking it would rewrite the user's data."""
    known, queue = set[int](), list(fields(state).values())
    for value in queue:
        if id(value) not in known:
            known.add(id(value))
            queue += value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return known


def _around(tool: BaseTool, steps: Callable[[Do], Steps[Any]]) -> BaseTool:
    """A copy whose body runs inside ``steps``. The body stays bound to the original, and so does its state."""
    sync, asynchronous = tool._run, tool._arun

    def body(args: Any, kwargs: Any) -> Steps[Any]:
        return steps(Do(lambda: sync(*args, **kwargs), lambda: asynchronous(*args, **kwargs)))

    def _run(*args: Any, **kwargs: Any) -> Any:
        return run(body(args, kwargs))

    async def _arun(*args: Any, **kwargs: Any) -> Any:
        return await arun(body(args, kwargs))

    # LangChain reads the signature and the type hints of the body, on every call, to learn what to pass to it.
    for new, old in ((_run, sync), (_arun, asynchronous)):
        vars(new)["__signature__"], new.__annotations__ = _declared(getattr(old, "__func__", old))
    getattr(tool, "_injected_args_keys", None)  # cached on the original, or each copy would work it out again
    guarded = copy.copy(tool)
    vars(guarded).update(_run=_run, _arun=_arun)
    return guarded


@functools.lru_cache(maxsize=256)
def _declared(function: Callable[..., Any]) -> tuple[inspect.Signature, dict[str, Any]]:
    try:
        hints = get_type_hints(function)
    except (NameError, TypeError):  # LangChain passes no config to such a body either
        hints = {}
    return inspect.signature(function), {name: hint for name, hint in hints.items() if hint is RunnableConfig}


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
    if not one.runs:
        return one.answer()

    def keep(output: Any) -> set[int]:
        commands = output if isinstance(output, list) else [output]
        if not (commands and isinstance(commands[-1], Command)):
            return set()
        key = find_key(request.state, "messages")
        shown = {id(m.content) for m in messages_out(output, key) if getattr(m, "tool_call_id", None) == call["id"]}
        return known_to_state(request.state) - shown

    if tool is not None:
        paired = tool.response_format == "content_and_artifact"
        guarded = _around(tool, lambda body: run_tool(context, [one], body, keep=keep, paired=paired))
        request = request.override(tool=guarded)
    with Scope(context, [one], one.notes):
        return (yield execute(request))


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
        one = named[0] if named else GuardedCall(ToolCall(name=tool.name, args={}, id=None), notes=scope.notes)
        try:
            output = yield body
        except Exception as error:
            if is_control_flow(error):
                raise
            failure = yield from mask(scope.context, one, error)
        else:
            return (yield from mask(scope.context, one, output))
        if isinstance(failure, BaseException):
            raise failure
        return failure

    return _around(tool, steps)
