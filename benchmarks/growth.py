"""Whether a turn costs more as a summarised thread grows, bare and guarded side by side in one run.

Usage: python benchmarks/growth.py
"""

import random
import statistics
import time

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from rich.console import Console
from rich.table import Table

from decision_guards import with_decision_guards
from decision_guards.testing import ScriptedModel, call

WORDS = "the parcel came late and the box was wet so our customer wrote to the team about an invoice again".split()  # noqa: SIM905
WINDOWS = {"turns 26 to 75": range(25, 75), "turns 476 to 525": range(475, 525)}


def update_order(order_id: int) -> str:
    """Update an order."""
    return f"Order {order_id} is updated."


class Thread:
    def __init__(self, wrap) -> None:
        def reply(messages: list) -> object:
            is_asked = messages[-1].type == "human"
            return call("update_order", order_id=int(messages[-1].text.split()[2][:-1])) if is_asked else "See above."

        self.saver, self.model, self.seconds, self.stored = InMemorySaver(), ScriptedModel([reply]), [], {}
        summaries = SummarizationMiddleware(ScriptedModel(["summary"]), trigger=("messages", 8), keep=("messages", 2))
        self.agent = wrap(create_agent(self.model, [update_order], checkpointer=self.saver, middleware=[summaries]))

    def take_turn(self, text: str) -> None:
        start = time.process_time()
        result = self.agent.invoke({"messages": text}, {"configurable": {"thread_id": "1"}})
        self.seconds.append(time.process_time() - start)
        assert result["messages"][-2].text.endswith("is updated.")
        self.model.seen.clear()
        if any(len(self.seconds) in (window.start, window.stop) for window in WINDOWS.values()):
            writes = sum(len(write[2][1]) for writes in self.saver.writes.values() for write in writes.values())
            self.stored[len(self.seconds)] = writes + sum(len(blob[1]) for blob in self.saver.blobs.values())

    def bytes_a_turn(self, window: range) -> float:
        return (self.stored[window.stop] - self.stored[window.start]) / len(window)


def main() -> None:
    bare, guarded, rng = Thread(lambda agent: agent), Thread(with_decision_guards), random.Random(1)
    for number in range(max(window.stop for window in WINDOWS.values())):
        text = f"Update order {1000 + number}. " + " ".join(" ".join(rng.choices(WORDS, k=12)) + "." for _ in range(8))
        bare.take_turn(text)
        guarded.take_turn(text)
    table = Table("", "time, times bare", "checkpoint bytes, times bare", "checkpoint bytes a turn")
    for name, window in WINDOWS.items():
        slower = statistics.median(guarded.seconds[turn] / bare.seconds[turn] for turn in window)
        stored = guarded.bytes_a_turn(window)
        table.add_row(name, f"{slower:.2f}", f"{stored / bare.bytes_a_turn(window):.2f}", f"{stored:,.0f}")
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
