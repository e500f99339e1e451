"""Tools that mask and retry inside themselves, before LangChain's callbacks show a result to any stream or tracer."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from langchain_core.messages import ToolCall
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp, is_invalid_resume
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from decision_guards.graph.backstop import Refused, Scope, current
from decision_guards.graph.internals import Execute
from decision_guards.graph.state import fields, find_key, messages_out
from decision_guards.pipeline.admission import judge
from decision_guards.pipeline.calls import Case
from decision_guards.pipeline.results import mask, run_tool
from decision_guards.pipeline.review import ask_function
from decision_guards.steps import Do, Steps, arun, run


def is_control_flow(error: Exception) -> bool:
    return isinstance(error, GraphBubbleUp | Refused) or is_invalid_resume(error)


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
    sealed = copy.copy(tool)
    vars(sealed).update(_run=_run, _arun=_arun)
    return sealed


@functools.lru_cache(maxsize=256)
def _declared(function: Callable[..., Any]) -> tuple[inspect.Signature, dict[str, Any]]:
    try:
        hints = get_type_hints(function)
    except (NameError, TypeError):  # LangChain passes no config to such a body either
        hints = {}
    return inspect.signature(function), {name: hint for name, hint in hints.items() if hint is RunnableConfig}


def run_call(request: ToolCallRequest, execute: Execute) -> Steps[Any]:
    """The last stop before a tool. A call that other middleware changed or supplied the tool for is judged again."""
    scope, call, tool = current.get(), request.tool_call, request.tool
    if scope is None:
        return (yield execute(request))
    context, case = scope.context, _case_of(scope, call)
    if tool is not None and (case.provisional or not case.is_for(call["name"], call["args"])):
        context.tools = {**context.tools, **context.guards.specs([tool])}
        approved = [case] if case.approves(call) else []
        case.call, case.refusal, case.provisional, case.hold = call, None, False, None
        yield from judge(context, [case], approved)
        yield from ask_function(context, [case])
        request = request.override(tool_call=case.call)
    if case.refusal is not None:
        return case.answer()

    def keep(output: Any) -> set[int]:
        commands = output if isinstance(output, list) else [output]
        if not (commands and isinstance(commands[-1], Command)):
            return set()
        key = find_key(request.state, "messages")
        shown = {id(m.content) for m in messages_out(output, key) if getattr(m, "tool_call_id", None) == call["id"]}
        return known_to_state(request.state) - shown

    if tool is not None:
        paired = tool.response_format == "content_and_artifact"
        sealed = _around(tool, lambda body: run_tool(context, case, body, is_control_flow, keep, paired))
        request = request.override(tool=sealed)
    with Scope(context, [case], case.notes):
        return (yield execute(request))


def _case_of(scope: Scope, call: ToolCall) -> Case:
    same_id = [case for case in scope.cases if case.call["id"] == call["id"]]
    if same_id:
        return next((case for case in same_id if case.is_for(call["name"], call["args"])), same_id[0])
    scope.cases.append(Case(call, provisional=True))
    return scope.cases[-1]


def masking(tool: BaseTool) -> BaseTool:
    """For a tool that the user's own function runs. That node is guarded from outside, too late for a tracer."""

    def steps(body: Do) -> Steps[Any]:
        scope = current.get()
        if scope is None:
            return (yield body)
        named = [case for case in scope.cases if case.call["name"] == tool.name]
        case = named[0] if named else Case(ToolCall(name=tool.name, args={}, id=None), notes=scope.notes)
        try:
            output = yield body
        except Exception as error:
            if is_control_flow(error):
                raise
            failure = yield from mask(scope.context, case, error)
        else:
            return (yield from mask(scope.context, case, output))
        raise failure

    return _around(tool, steps)
