"""Seeded async runs in which a sibling pauses or raises, or the run is cancelled, while three payments are under way.

The model then asks for all three again. For more runs: python -m tests.receipts.test_async_faults RUNS
"""

import asyncio
import random
import sys
import time
from collections import Counter
from contextlib import suppress

from langchain_core.tools import StructuredTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from decision_guards.pipeline import claims
from decision_guards.testing import call
from tests.graph.shapes import Shape
from tests.receipts.desk import THREAD, Desk
from tests.receipts.test_unfinished import BATCHES, with_an_apology
from tests.receipts.test_unreached import InTurn, InTurnAsync, node_of

SHAPES = [*BATCHES.values(), Shape(with_an_apology), node_of(InTurn), node_of(InTurnAsync)]
ASK, INVOICES = {"messages": "Pay $5 each on N1, N2 and N3."}, ("N1", "N2", "N3")


def desk_of(dice, sent, fault):
    def moment():
        return dice.choice([0, 0, 0.001, 0.005, 0.02])

    class Remote(InMemorySaver):
        async def aput_writes(self, *args, **kwargs):
            await asyncio.sleep(moment() / 4)
            self.put_writes(*args, **kwargs)
            await asyncio.sleep(moment() / 4)

    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        time.sleep(moment())
        sent.append(invoice)
        time.sleep(moment())
        return f"Paid {invoice}"

    async def pay_on_the_loop(invoice: str, amount: float) -> str:
        await asyncio.sleep(moment())
        sent.append(invoice)
        await asyncio.sleep(moment())
        return f"Paid {invoice}"

    errors = [ValueError("No rate.")] * (fault == "error")

    @tool
    def get_rate() -> str:
        """Look up the rate of exchange."""
        time.sleep(moment())
        if errors:
            raise errors.pop()
        return interrupt("Which?") if fault == "pause" else "1.1"

    paying = StructuredTool.from_function(pay_invoice, dice.choice([None, pay_on_the_loop]))
    return Desk(None, dice.choice(SHAPES), dice.choice([InMemorySaver, Remote]), more=[paying, get_rate])


def one_run(seed):
    """Plays one thread, and returns the names of what happened in it."""
    dice, sent = random.Random(seed), []
    fault, patience = (
        dice.choice(["pause", "pause", "error", "no fault"]),
        dice.choice([None, None, dice.uniform(0.02, 0.07)]),
    )
    is_one_loop, order = dice.random() < 0.5, dice.sample(range(4), 4)
    desk = desk_of(dice, sent, fault)
    first, again = ([call("pay_invoice", invoice=name, amount=5) for name in INVOICES] for _ in range(2))
    desk.script[:] = [[[*first, call("get_rate")][index] for index in order], again]

    async def attempt(given, seconds):
        with suppress(ValueError, TimeoutError):
            return await asyncio.wait_for(desk.agent.ainvoke(given, THREAD), seconds)

    with asyncio.Runner() as runner:
        run = runner.run if is_one_loop else asyncio.run
        result = run(attempt(ASK, patience))
        happened = [fault, *["cancelled"] * (result is None and fault != "error")]
        for _ in range(3):
            if result is None or "__interrupt__" in result:
                given = Command(resume="Today's.") if result else None
                result = run(attempt(given if desk.agent.get_state(THREAD).values else ASK, None))
    told = {message.text[5:7] for message in result["messages"] if message.text.startswith("Paid")}
    return [*happened, *["paid twice"] * (len(set(sent)) < len(sent)), *["told of no payment"] * bool(told - set(sent))]


def test_nothing_is_paid_twice(monkeypatch):
    monkeypatch.setattr(claims, "PATIENCE", 0.05)
    counts = Counter(name for seed in range(40) for name in one_run(seed))
    assert {"pause", "error"} <= counts.keys()
    assert (counts["paid twice"], counts["told of no payment"]) == (0, 0)


if __name__ == "__main__":
    claims.PATIENCE = 0.05
    print(Counter(name for seed in range(int(sys.argv[1])) for name in one_run(seed)))
