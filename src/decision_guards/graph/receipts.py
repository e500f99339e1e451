"""Keeping receipts in the graph's own checkpointer."""

import threading
from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import partial
from typing import Any
from uuid import UUID

from langchain_core.messages import BaseMessage, ToolCall
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards.graph import tasks
from decision_guards.pipeline.calls import GuardedCall, last_reply
from decision_guards.pipeline.claims import once
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.receipts.logs import Entry, Logs, MemoryLogs, Page
from decision_guards.receipts.thread import ThreadReceipts
from decision_guards.run.stamps import KEY, digest, stamp_of
from decision_guards.steps import Do, Request, Steps, T

_CHANNEL = "receipts"
_running: ContextVar[tuple[StepContext, GuardedCall] | None] = ContextVar("decision_guards_call", default=None)
_lock = threading.Lock()


class SaverLogs:
    """Each log is a namespace of the thread, a page is a checkpoint, and an entry is one of its pending writes.

    A checkpointer keeps the first write of a task. The ids are low, so no receipt is taken for the latest checkpoint.
    """

    def __init__(self, saver: BaseCheckpointSaver[Any], thread_id: str) -> None:
        self._saver, self._thread_id = saver, thread_id

    def start(self, name: str, page: Page) -> Steps[None]:
        versions: dict[str, Any] = {_CHANNEL: f"{page.number + 1:032}.0"} if page.summary else {}
        checkpoint = Checkpoint(
            v=4,
            id=_id(page.number),
            ts=datetime.now(UTC).isoformat(),
            channel_values=dict.fromkeys(versions, page.summary),
            channel_versions=versions,
            versions_seen={},
            updated_channels=None,
        )
        metadata = CheckpointMetadata(source="update", step=-1, parents={})
        yield self._call("put", self._config(name), checkpoint, metadata, versions)

    def write(self, name: str, number: int, slot: int, entry: Entry) -> Steps[None]:
        yield self._call("put_writes", self._config(name, number), [(_CHANNEL, entry)], _id(slot))

    def read(self, name: str, number: int | None = None) -> Steps[Page | None]:
        if (found := (yield self._call("get_tuple", self._config(name, number)))) is None:
            return None
        writes = sorted(found.pending_writes or (), key=lambda write: str(write[0]))
        summary = found.checkpoint["channel_values"].get(_CHANNEL, "")
        return Page(int(found.checkpoint["id"][-12:], 16) - 1, summary, [entry for _, _, entry in writes])

    def _config(self, name: str, number: int | None = None) -> RunnableConfig:
        page = {} if number is None else {"checkpoint_id": _id(number)}
        return {"configurable": {"thread_id": self._thread_id, "checkpoint_ns": f"{KEY}.{name}", **page}}

    def _call(self, method: str, *args: Any) -> Do:
        saver = self._saver

        def call() -> Any:
            if not isinstance(saver, InMemorySaver):
                return getattr(saver, method)(*args)
            with _lock:  # it looks whether a slot is free, and then writes
                return getattr(saver, method)(*args)

        async def acall() -> Any:
            return call() if type(saver) is InMemorySaver else await getattr(saver, f"a{method}")(*args)

        return Do(call, acall)


def _id(number: int) -> str:
    return str(UUID(int=number + 1))


def receipts_of(
    guards: GuardSet, config: RunnableConfig, history: Sequence[BaseMessage], above: ThreadReceipts | None
) -> ThreadReceipts:
    """The receipts for a node: in the checkpointer, or else the ledger, or else the run's memory."""
    reply, task = last_reply(history), tasks.name_of(config) or new_step()
    step = stamp_of(reply).get("step") if reply else None
    made = reply.tool_calls if reply and step else ()
    names = {call["id"]: digest(step, call["id"], call["name"], call["args"]) for call in made}

    def identify(call: ToolCall) -> str:
        """Middleware may change a call in another way each time, so the model's own wording names it."""
        return names.get(call["id"]) or digest(task, call["id"], call["name"], call["args"])

    saver, thread_id = tasks.checkpointer(config), config.get("configurable", {}).get("thread_id")
    if above and (above.is_durable or saver is None):
        return above._replace(identify=identify)
    if saver is not None and thread_id is not None:
        logs = SaverLogs(saver, str(thread_id))
        return ThreadReceipts(logs, logs, True, step or task, identify)
    memory = tasks.kept_for_run(config).setdefault("receipts", MemoryLogs())
    book: Logs = guards.ledger._logs(str(thread_id)) if guards.ledger and thread_id is not None else memory
    return ThreadReceipts(memory, book, book is not memory, step or task, identify)


def where_kept(agent: Any, sets: Sequence[GuardSet]) -> str:
    """Where an agent's receipts are kept, for ``coverage``."""
    if not any(guards.holds_calls for guards in sets):
        return "nowhere: no guard holds calls"
    if agent.checkpointer:
        return "the checkpointer"
    memory = "the run's memory, so a write whose result is lost with its run may run again"
    kept = f"the ledger if the run has a thread_id, or else {memory}" if any(g.ledger for g in sets) else memory
    return f"with no checkpointer from a server or a parent: {kept}"


def running(context: StepContext, one: GuardedCall, body: Steps[T]) -> Steps[T]:
    """While a tool runs, say which call it runs for."""
    token, one.is_running = _running.set((context, one)), True
    try:
        return (yield from body)
    finally:
        one.is_running = False
        _running.reset(token)


def run_once(context: StepContext, one: GuardedCall, tool: Request, config: RunnableConfig, caller: Any) -> Steps[Any]:
    """Run a call, or give its stored result. Only the same ``caller`` can ask for a call that has ended again."""
    if one.receipt_kind == "none" or one.execution.in_doubt:
        return (yield tool)
    claims = vars(caller).setdefault("_claims", {})
    one.claim = one.claim or claims.get(one.call["id"])
    try:
        return (yield from once(context, one, tool, partial(tasks.draw_again, config)))
    finally:
        claims[one.call["id"]] = one.claim


def watch_draws(config: RunnableConfig) -> None:
    """For a task that runs several calls."""
    tasks.watch_counters(config, _note_draw)


def _note_draw(counter: str) -> None:
    if (found := _running.get()) and (claim := found[1].claim):
        claim.draws.append(counter)


def idempotency_key() -> str:
    """A key for the tool call that is running, to pass on to a provider that takes one.

    It is the same whenever LangGraph runs that call, in any worker, and differs for every other call.

        def refund(order: str, amount: int) -> str:
            '''Refund an order.'''
            return payments.refund(order, amount, idempotency_key=idempotency_key())
    """
    context, one = _running.get() or (None, None)
    if context is None or one is None or (receipts := context.open_receipts()) is None:
        raise RuntimeError(
            "idempotency_key() works only inside a LangChain tool that a guarded agent is running. "
            "In a loop of your own, use the call's id."
        )
    return digest(context.thread_id, receipts.identify(one.call))
