"""What a receipt adds to a write, beside one turn of a bare agent on the same checkpointer, early and late in a thread.

Usage: python benchmarks/receipts.py [--writes N] [--postgres URL] [--cpu]
"""

import argparse
import statistics
import tempfile
import time
import uuid
from contextlib import ExitStack

from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from rich.console import Console
from rich.table import Table

from decision_guards.graph.receipts import SaverLogs
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.claims import once
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.pipeline.receipt_needs import show_book
from decision_guards.receipts.thread import ThreadReceipts
from decision_guards.run.sections import Attempt
from decision_guards.steps import blocking, run
from decision_guards.testing import ScriptedModel, call

SAMPLES = 20
GUARDS = GuardSet(None, {})


def write_file(path: str) -> str:
    """Write a file."""
    return "Done."


def bare_turn(saver, clock) -> float:
    """Seconds for one call of the model and one of a tool."""
    model = ScriptedModel([lambda messages: call("write_file", path="a") if len(messages) < 18 else "Done."])
    agent, start = create_agent(model, [write_file], checkpointer=saver), clock()
    agent.invoke({"messages": "Write."}, {"configurable": {"thread_id": uuid.uuid4().hex}})
    return (clock() - start) / 10


def receipt(logs: SaverLogs, is_payment: bool, clock=time.perf_counter) -> float:
    """Seconds for all that receipts do about one call: before it is judged, before it runs and after."""
    name = uuid.uuid4().hex
    made = call("refund", order_id=name, amount=5) if is_payment else call("write_file", path=name)
    one, result = GuardedCall({**made, "id": name}), ToolMessage("Done.", tool_call_id=name)
    context = StepContext(GUARDS, find_receipts=lambda: ThreadReceipts(logs, logs, True, name, lambda call: name))
    attempt = Attempt(context.spec(made["name"]), made["args"], GUARDS.setup)
    assert attempt.action  # the gate reads the call in any case
    start = clock()
    run(show_book(context, [one], [attempt], ()))
    assert run(once(context, one, blocking(lambda: result), lambda counters: None)) is result
    return clock() - start


def row(saver, writes: int, clock) -> list[str]:
    """The threads of 20, 200 and ``writes`` payments are measured in turn, so that all meet the same load."""
    threads = {length: SaverLogs(saver, uuid.uuid4().hex) for length in (20, 200, writes)}
    for length, logs in threads.items():
        for _ in range(length - SAMPLES // 2):
            receipt(logs, is_payment=True)
    first, *_, last = threads.values()
    samples = [
        [
            bare_turn(saver, clock),
            receipt(first, False, clock),
            receipt(last, False, clock),
            *(receipt(one, True, clock) for one in threads.values()),
        ]
        for _ in range(SAMPLES)
    ]
    turn, *costs = map(statistics.median, zip(*samples, strict=True))
    return [f"{turn * 1000:.1f} ms", *(f"{cost / turn:.2f}" for cost in costs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=2000)
    parser.add_argument("--postgres")
    parser.add_argument("--cpu", action="store_true", help="count processor time, and not waiting for the database")
    given = parser.parse_args()
    columns = ["write 20", f"write {given.writes}", "payment 20", "payment 200", f"payment {given.writes}"]
    table = Table("checkpointer", "a bare turn", *columns, title="A receipt, as a share of a bare turn")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        savers = {"memory": InMemorySaver()}
        savers["SQLite"] = stack.enter_context(SqliteSaver.from_conn_string(f"{folder}/threads.db"))
        if given.postgres:
            from langgraph.checkpoint.postgres import PostgresSaver

            savers["PostgreSQL"] = stack.enter_context(PostgresSaver.from_conn_string(given.postgres))
            savers["PostgreSQL"].setup()
        for name, saver in savers.items():
            table.add_row(name, *row(saver, given.writes, time.process_time if given.cpu else time.perf_counter))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
