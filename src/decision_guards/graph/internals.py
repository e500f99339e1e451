"""All use of LangGraph's and LangChain's private attributes, and the check that they are still there."""

from __future__ import annotations

import copy
import dataclasses
import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from importlib.metadata import version
from typing import Any, Literal, get_type_hints

from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool
from langgraph.channels import DeltaChannel, LastValue
from langgraph.graph import START
from langgraph.graph.state import CompiledStateGraph, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest

from decision_guards.run.memos import merge_all
from decision_guards.run.stamps import KEY
from decision_guards.steps import Do, Steps, arun, run

Graph = CompiledStateGraph[Any, Any, Any, Any]
Builder = StateGraph[Any, Any, Any, Any]
Execute = Callable[[ToolCallRequest], Do]

_NEEDED = {
    "langgraph._internal._constants": (
        "CONFIG_KEY_CHECKPOINTER",
        "CONFIG_KEY_READ",
        "CONFIG_KEY_READ_STATE",
        "CONFIG_KEY_RUNTIME",
        "CONFIG_KEY_SCRATCHPAD",
        "CONFIG_KEY_SEND",
    ),
    "langgraph._internal._runnable": ("RunnableCallable", "coerce_to_runnable"),
    "langgraph.graph.state": ("_DEFAULT_ERROR_HANDLER_NODE",),
    "langgraph.func": ("_TaskFunction",),
    "langgraph.pregel._messages": ("StreamMessagesHandler",),
    "langgraph.pregel._tools": ("StreamToolCallHandler",),
}
_TOOL_NODE = (
    "_func",
    "_afunc",
    "_execute_tool_sync",
    "_execute_tool_async",
    "_tools_by_name",
    "_messages_key",
    "_wrap_tool_call",
    "_awrap_tool_call",
    "_extract_state",
)
# What compiling derives from the builder. Every other attribute of a graph is carried over as it is.
_STRUCTURE = {"builder", "nodes", "channels", "schema_to_mapper", "trigger_to_nodes", "node_error_handler_map"}
_CHANGES_BETWEEN_SNAPSHOTS = 16
_STREAMS = {
    "langgraph.pregel._messages": "messages",
    "langgraph.pregel._tools": "tools",
    "langchain_core.tracers.event_stream": "events",
}
_NOTHING: dict[str, Any] = {}
_TRIGGER = "branch:to:"
_STOCK_EDITS = "hitl_edited_tool_calls"


def _private(owner: Any, name: str) -> Any:
    if not hasattr(owner, name):
        found = ", ".join(f"{package} {version(package)}" for package in ("langgraph", "langgraph-prebuilt"))
        raise RuntimeError(
            f"decision-guards does not support {found}: {name} is gone. "
            "Upgrade decision-guards, or install langgraph 1.3 with langgraph-prebuilt 1.2."
        )
    return getattr(owner, name)


def check_versions() -> None:
    for module, names in _NEEDED.items():
        for name in names:
            _private(import_module(module), name)


def as_runnable(action: Any, name: str | None = None) -> Runnable[Any, Any]:
    """What ``add_node`` makes of a function, so that it still gets its ``config`` and ``runtime``."""
    coerce = _private(import_module("langgraph._internal._runnable"), "coerce_to_runnable")
    return coerce(action, name=name, trace=False)  # type: ignore[no-any-return]


# The running task


def _task(config: RunnableConfig, name: str) -> Any:
    return config.get("configurable", _NOTHING).get("__pregel_" + name)


def has_checkpointer(config: RunnableConfig) -> bool:
    return bool(_task(config, "checkpointer"))


def custom_stream(config: RunnableConfig) -> Callable[[Any], None] | None:
    """The writer of the custom stream. None if nobody listens: then LangGraph gives a function with an empty body."""
    writer = getattr(_task(config, "runtime"), "stream_writer", None)
    code = getattr(writer, "__code__", None)
    return None if code and not (code.co_names or code.co_freevars) else writer


def set_custom_stream(config: RunnableConfig, writer: Callable[[Any], None]) -> None:
    """Each task has its own ``configurable``, so no other task is changed."""
    config["configurable"]["__pregel_runtime"] = _task(config, "runtime").override(stream_writer=writer)


def stream_handlers(config: RunnableConfig, *modes: str) -> list[Any]:
    """The callback handlers that feed these streams, through ``stream`` or, for ``events``, ``_send``."""
    handlers: list[Any] = getattr(config.get("callbacks"), "handlers", [])
    return handlers and [handler for handler in handlers if _STREAMS.get(type(handler).__module__) in modes]


def calling_graph(config: RunnableConfig | None) -> tuple[Any, Collection[str]]:
    """The state and the node names of the graph whose task starts a run with this config. None if no task does."""
    read = _task(config or {}, "read") or _task(var_child_runnable_config.get() or {}, "read")
    if read is None:
        return None, ()
    nodes = {name.removeprefix(_TRIGGER) for name in read.args[1] if name.startswith(_TRIGGER)}
    state = read([name for name in read.args[1] if not name.startswith(_TRIGGER)], False)
    if nodes:
        return state, nodes
    given = state.get(START)  # an entrypoint has only its input
    return given if isinstance(given, dict | list) else {START: given}, nodes


def was_resumed(config: RunnableConfig) -> bool:
    """An ``interrupt`` in this task has got its answer."""
    return bool(getattr(_task(config, "scratchpad"), "resume", None))


def answered_interrupt(config: RunnableConfig) -> Steps[tuple[Any, Any]]:
    """The value of this task's last ``interrupt``, as the checkpoint keeps it, and the answer that it got."""
    if not (was_resumed(config) and has_checkpointer(config)):
        return None, None
    saver, own = _task(config, "checkpointer"), config["configurable"]
    namespace = own["checkpoint_ns"].rpartition("|")[0]
    place = {"checkpoint_ns": namespace, "checkpoint_id": own["checkpoint_map"].get(namespace)}
    where = {"configurable": {**own, **place}}
    saved = yield Do(lambda: saver.get_tuple(where), lambda: saver.aget_tuple(where))
    for task, channel, value in saved.pending_writes if saved else ():
        if task == _task(config, "task_id") and channel == "__interrupt__":
            last = value[-1] if isinstance(value, list | tuple) else value
            return last.value, _task(config, "scratchpad").resume[-1]
    return None, None


def runtime_context(config: RunnableConfig) -> Any:
    return getattr(_task(config, "runtime"), "context", None)


def graph_state(config: RunnableConfig) -> Any:
    """The state, for a node whose input came by ``Send``."""
    read = _task(config, "read_state")
    return read() if read else {}


def stock_edits(state: Any) -> Mapping[str, Any]:
    """The edits that a person made in LangChain's own review, by call id."""
    return (state.get(_STOCK_EDITS) if isinstance(state, dict) else None) or {}


def is_resuming_a_review(config: RunnableConfig) -> bool:
    pad = _task(config, "scratchpad")
    answer = pad and (pad.resume[0] if pad.resume else pad.get_null_resume(False))
    return isinstance(answer, Mapping) and "decisions" in answer


def memo_channel() -> DeltaChannel[Any]:
    """A checkpoint keeps only the changes that a step writes, and the whole memo now and then."""
    return DeltaChannel(merge_all, dict, snapshot_frequency=_CHANGES_BETWEEN_SNAPSHOTS)


def memo_home(config: RunnableConfig, is_cached: bool) -> Literal["channel", "run", "field", "reply"]:
    """Where this task's graph keeps memos. ``MemoStore`` explains each."""
    read = _task(config, "read")
    if read is None or (channel := read.args[1].get(KEY)) is None:
        return "reply"
    if type(channel) is not DeltaChannel:
        return "field"
    return "channel" if is_cached or _task(config, "checkpointer") else "run"


def saved_memo(config: RunnableConfig, key: str) -> Mapping[str, Any] | None:
    """The memo in the checkpoint for the messages under this key."""
    channel = _task(config, "read").args[1][KEY]
    return channel.get().get(key) if channel.is_available() else None


def overwrites(config: RunnableConfig, key: str) -> bool:
    """The field has no reducer, so each node returns the whole history."""
    read = _task(config, "read")
    return bool(read) and isinstance(read.args[1].get(key), LastValue)


def replaces_by_id(config: RunnableConfig, key: str) -> bool:
    """Whether the field's reducer works as ``add_messages`` does. Any reducer may wrap that one, so a copy is tried."""
    read = _task(config, "read")
    if read is None or key not in read.args[1]:
        return True
    first, second = AIMessage("", id="1"), AIMessage("", id="2")
    try:
        trial = read.args[1][key].from_checkpoint([first, second])
        trial.update([[first]])
        return [message.id for message in trial.get()] == ["1", "2"]
    except Exception:  # the user's reducer may expect anything
        return False


def save_memo(config: RunnableConfig, key: str, memo: Mapping[str, Any], whole_after: int | None = None) -> None:
    """Write beside the node's output, so that no stream shows it.

    The checkpoint takes the whole memo if ``whole_after`` changes have gone by since one last did.
    """
    if isinstance(channel := _task(config, "read").args[1][KEY], DeltaChannel):
        channel.snapshot_frequency = min(whole_after or _CHANGES_BETWEEN_SNAPSHOTS, _CHANGES_BETWEEN_SNAPSHOTS)
    _task(config, "send")([(KEY, {key: memo})])


def stock_parts(node: Any) -> list[Any]:
    """What the model node of ``create_agent`` closes over, such as its model and its lists of tools."""
    cells = getattr(getattr(node, "func", None), "__closure__", None) or ()
    with suppress(ValueError):
        return [cell.cell_contents for cell in cells]
    return []


def is_task(value: Any) -> bool:
    """It is a function with ``@task``."""
    return type(value).__name__ == "_TaskFunction" and type(value).__module__ == "langgraph.func"


# Tools


def around_body(tool: BaseTool, steps: Callable[[Do], Steps[Any]]) -> BaseTool:
    """A copy whose body runs inside ``steps``. The body stays bound to the original, and so does its state."""
    sync, asynchronous = _private(tool, "_run"), _private(tool, "_arun")

    def body(args: Any, kwargs: Any) -> Steps[Any]:
        return steps(Do(partial(sync, *args, **kwargs), partial(asynchronous, *args, **kwargs)))

    def _run(*args: Any, **kwargs: Any) -> Any:
        return run(body(args, kwargs))

    async def _arun(*args: Any, **kwargs: Any) -> Any:
        return await arun(body(args, kwargs))

    # LangChain reads the signature and the type hints of the body, on every call, to learn what to pass to it.
    for new, old in ((_run, sync), (_arun, asynchronous)):
        vars(new)["__signature__"], new.__annotations__ = _declared(getattr(old, "__func__", old))
    getattr(tool, "_injected_args_keys", None)  # cached on the original, or each copy would work it out again
    guarded = tool.__copy__()
    vars(guarded).update(_run=_run, _arun=_arun)
    return guarded


@lru_cache(maxsize=256)
def _declared(function: Callable[..., Any]) -> tuple[inspect.Signature, dict[str, Any]]:
    try:
        hints = get_type_hints(function)
    except (NameError, TypeError):  # LangChain passes no config to such a body either
        hints = {}
    return inspect.signature(function), {name: hint for name, hint in hints.items() if hint is RunnableConfig}


def without_injected(tool: BaseTool, args: dict[str, Any]) -> dict[str, Any]:
    """The arguments that a model can give, without those that the app supplies, such as its runtime."""
    return dict(_private(tool, "_filter_injected_args")(args))


def with_tool(request: ToolCallRequest, tool: BaseTool) -> ToolCallRequest:
    """Like ``request.override(tool=tool)``, without the checks that it makes on each field."""
    changed = object.__new__(type(request))
    vars(changed).update(vars(request), tool=tool)
    return changed


# Tool nodes


def messages_key(node: ToolNode) -> str:
    return str(_private(node, "_messages_key"))


def has_middleware(node: ToolNode) -> bool:
    return bool(_private(node, "_wrap_tool_call") or _private(node, "_awrap_tool_call"))


def copy_tool_node(node: ToolNode, tools: Mapping[str, Any]) -> ToolNode:
    """A copy that runs these tools in place of its own."""
    for name in _TOOL_NODE:
        _private(node, name)
    clone = copy.copy(node)
    clone._tools_by_name = dict(tools)
    clone.func, clone.afunc = clone._func, clone._afunc  # still bound to the original otherwise
    return clone


def hook_tool_node(
    node: ToolNode, tools: Mapping[str, Any], innermost: Callable[[ToolCallRequest, Execute], Steps[Any]]
) -> ToolNode:
    """A copy whose calls pass ``innermost`` after all other middleware.

    ``wrap_tool_call`` would not do: any wrapper makes a ToolNode handle every exception, whatever the user chose.
    """
    clone = copy_tool_node(node, tools)
    sync, asynchronous = clone._execute_tool_sync, clone._execute_tool_async

    def steps(request: ToolCallRequest, *rest: Any) -> Steps[Any]:
        return innermost(request, lambda final: Do(partial(sync, final, *rest), partial(asynchronous, final, *rest)))

    vars(clone).update(
        _execute_tool_sync=lambda *args: run(steps(*args)), _execute_tool_async=lambda *args: arun(steps(*args))
    )
    return clone


# Whole graphs


def copy_builder(graph: Graph) -> Builder:
    """A copy that can be changed and compiled without touching the original."""
    builder = copy.copy(graph.builder)
    for name, value in vars(graph.builder).items():
        if isinstance(value, dict | set):
            setattr(builder, name, copy.copy(value))
    generated = _private(import_module("langgraph.graph.state"), "_DEFAULT_ERROR_HANDLER_NODE")
    builder.nodes = {name: dataclasses.replace(spec) for name, spec in builder.nodes.items() if name != generated}
    builder.branches = defaultdict(dict, {name: dict(branches) for name, branches in builder.branches.items()})
    return builder


def with_settings_of(original: Graph, graph: Graph) -> Graph:
    """Give a graph the original's checkpointer, store, config and all else that its builder does not decide."""
    vars(graph).update({name: value for name, value in vars(original).items() if name not in _STRUCTURE})
    return graph


def compile_like(original: Graph, builder: Builder, replaced: Callable[[Any], Any]) -> Graph:
    """Compile with the original's settings. ``replaced`` maps each subgraph of the original to its guarded copy."""
    graph = with_settings_of(original, builder.compile())
    graph.channels.setdefault(KEY, memo_channel())
    for name, node in graph.nodes.items():
        node.subgraphs = [replaced(subgraph) for subgraph in original.nodes[name].subgraphs]
    return graph
