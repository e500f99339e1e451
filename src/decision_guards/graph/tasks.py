"""What receipts and the journal need of the private parts of LangGraph's running task."""

import inspect
import threading
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from decision_guards.graph.internals import _private, _task
from decision_guards.run.stamps import KEY

_COUNTERS = ("interrupt_counter", "subgraph_counter", "call_counter")
_lock = threading.Lock()


def checkpointer(config: RunnableConfig) -> BaseCheckpointSaver[Any] | None:
    return saver if isinstance(saver := _task(config, "checkpointer"), BaseCheckpointSaver) else None


def name_of(config: RunnableConfig) -> str | None:
    """The same whenever this task is run, and for no other."""
    return config.get("configurable", {}).get("checkpoint_ns")


def kept_for_run(config: RunnableConfig) -> dict[Any, Any]:
    """A place for what lives as long as this run of the graph. Outside a graph, nothing is kept."""
    call = _task(config, "call")
    if isinstance(call, FunctionType):  # for a node with a timeout, LangGraph has wrapped it
        call = inspect.getclosurevars(call).nonlocals.get("call", call)
    return vars(_private(_private(call, "keywords")["schedule_task"], "__self__")).setdefault(KEY, {}) if call else {}


def watch_counters(config: RunnableConfig, note: Callable[[str], None]) -> None:
    """Tell ``note`` of each number that is drawn. A task numbers its pauses and sub-agents, to resume them by."""
    pad = _task(config, "scratchpad")

    def watching(name: str, counter: Callable[[], int]) -> Callable[[], int]:
        def watched() -> int:
            note(name)
            return counter()

        return watched

    with _lock:
        for name in _COUNTERS if pad else ():
            if getattr(counter := _private(pad, name), "__name__", "") != "watched":
                object.__setattr__(pad, name, watching(name, counter))


def draw_again(config: RunnableConfig, counters: Iterable[str]) -> None:
    """Draw the numbers of a call that does not run again. Its siblings would otherwise resume with its answers."""
    for name in counters:
        getattr(_task(config, "scratchpad"), name)()
