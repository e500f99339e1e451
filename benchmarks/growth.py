"""Whether a turn costs more as a thread grows, bare and guarded side by side in one run.

Usage: python benchmarks/growth.py
"""

import math
import random
import sqlite3
import statistics
import time

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.sqlite import SqliteSaver
from rich.console import Console
from rich.table import Table

from decision_guards import with_decision_guards
from decision_guards.testing import ScriptedModel, call

WORDS = "the parcel came late and the box was wet so our customer wrote to the team about an invoice again".split()  # noqa: SIM905
# Whether the thread is summarised, and the turns that are measured.
THREADS = {True: (range(25, 75), range(475, 525), range(975, 1025)), False: (range(25, 75),)}


def update_order(order_id: int) -> str:
    """Update an order."""
    return f"Order {order_id} is updated."


class Thread:
    def __init__(self, wrap, is_summarised: bool) -> None:
        def reply(messages: list) -> object:
            is_asked = messages[-1].type == "human"
            return call("update_order", order_id=int(messages[-1].text.split()[2][:-1])) if is_asked else "See above."

        self.database = sqlite3.connect(":memory:", check_same_thread=False)
        self.model, self.seconds, self.stored = ScriptedModel([reply]), [], [(0, 0)]
        summaries = SummarizationMiddleware(ScriptedModel(["summary"]), trigger=("messages", 8), keep=("messages", 2))
        options = {"checkpointer": SqliteSaver(self.database), "middleware": [summaries] * is_summarised}
        self.agent = wrap(create_agent(self.model, [update_order], **options))

    def take_turn(self, text: str) -> None:
        start = time.process_time()
        result = self.agent.invoke({"messages": text}, {"configurable": {"thread_id": "1"}})
        self.seconds.append(time.process_time() - start)
        assert result["messages"][-2].text.endswith("is updated.")
        self.model.seen.clear()
        self.stored.append(self.database.execute("SELECT * FROM pragma_page_count, pragma_page_size").fetchone())

    def bytes_a_turn(self, window: range) -> float:
        return (math.prod(self.stored[window.stop]) - math.prod(self.stored[window.start])) / len(window)


def main() -> None:
    table = Table("on SQLite", "time, times bare", "bytes stored, times bare", "bytes a turn")
    for is_summarised, windows in THREADS.items():
        bare, guarded = Thread(lambda agent: agent, is_summarised), Thread(with_decision_guards, is_summarised)
        rng = random.Random(1)
        for number in range(windows[-1].stop):
            story = " ".join(" ".join(rng.choices(WORDS, k=12)) + "." for _ in range(8))
            for thread in (bare, guarded):
                thread.take_turn(f"Update order {1000 + number}. {story}")
        for window in windows:
            name = f"{'summarised' if is_summarised else 'whole'}, turns {window.start + 1} to {window.stop}"
            slower = statistics.median(guarded.seconds[turn] / bare.seconds[turn] for turn in window)
            stored = guarded.bytes_a_turn(window)
            table.add_row(name, f"{slower:.2f}", f"{stored / bare.bytes_a_turn(window):.2f}", f"{stored:,.0f}")
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
