"""A tools node that is an object. Wrapping cannot replace its tools, so only their callbacks show what they did."""

import asyncio
import threading

import pytest
from langchain_core.tools import tool
from langgraph.types import Command, interrupt

from decision_guards.testing import call
from tests.conftest import Driver
from tests.graph.shapes import Shape, thinking, two_nodes
from tests.graph.world import SECRET
from tests.receipts.desk import THREAD, Desk, refund
from tests.receipts.test_claims import ASK, confirm
from tests.receipts.test_unfinished import calls_in, flaky_rate, in_background, own_node


class InTurn:
    def __init__(self, tools):
        self.tools = {each.name: each for each in tools}

    def __call__(self, state):
        return {"messages": [self.tools[one["name"]].invoke(one) for one in calls_in(state)]}


class InTurnAsync(InTurn):
    async def __call__(self, state):
        return {"messages": [await self.tools[one["name"]].ainvoke(one) for one in calls_in(state)]}


def node_of(kind):
    return Shape(lambda model, tools: two_nodes(thinking(model), kind(tools)), wrap=(("tool_nodes", ["act"]),))


@pytest.fixture(autouse=True)
def _no_waiting_for_the_dead(monkeypatch):
    monkeypatch.setattr("decision_guards.pipeline.claims.PATIENCE", 0)


def test_a_sibling_that_pauses_repeats_nothing(driver):
    desk = Desk(driver, node_of(InTurn), more=[confirm]).say(ASK, [refund(), call("confirm", question="Right?")])
    assert (desk.say(Command(resume="Right.")).results, desk.paid) == (["Refunded.", "Right."], [40])


def test_a_sibling_that_raises_repeats_nothing(driver):
    desk = Desk(driver, node_of(InTurn), more=[flaky_rate()])
    with pytest.raises(RuntimeError, match="429"):
        desk.say(ASK, [refund(), call("get_rate")])
    assert (desk.say(None).results, desk.paid) == (["Refunded.", "1.1"], [40])


def test_a_payment_that_asks_first_resumes(driver):
    @tool
    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        return f"Paid, {interrupt('Sure?')}."

    desk = Desk(driver, node_of(InTurn), more=[pay_invoice])
    desk.say("Pay $5 on N1.", call("pay_invoice", invoice="N1", amount=5))
    assert desk.say(Command(resume="yes")).results == ["Paid, yes."]


def test_the_stored_result_is_masked(driver):
    @tool
    def create_key() -> str:
        """Create an API key."""
        return f"KEY={SECRET}"

    desk = Desk(driver, node_of(InTurn), more=[create_key, confirm])
    desk.say("Create a key.", [call("create_key"), call("confirm", question="Right?")])
    assert desk.say(Command(resume="Right.")).results[0].startswith("KEY=[MASKED:")
    assert SECRET not in str(list(desk.agent.checkpointer.list(THREAD)))


def test_a_write_cannot_start_once_its_node_has_paused(driver):
    late, may_start = [], threading.Event()

    class Late(InTurn):
        def __call__(self, state):
            [one] = calls_in(state)
            if not late:
                late.append(in_background(lambda: may_start.wait(10) and self.tools["refund"].invoke(one)))
            interrupt("Right?")
            return super().__call__(state)

    desk = Desk(driver, node_of(Late)).say(ASK, refund())
    may_start.set()
    assert "given up on it" in str(late[0].exception(10))
    assert desk.say(Command(resume="Right.")).paid == [40]


def in_turn(tools):
    async def act(state):
        return {"messages": [await tools[one["name"]].ainvoke(one) for one in calls_in(state)]}

    return [act]


@pytest.mark.parametrize("shape", [node_of(InTurnAsync), own_node(in_turn)], ids=["object", "function"])
def test_of_a_cancelled_nodes_writes_only_the_one_that_was_running_is_in_doubt(shape):
    sent, stuck = [], asyncio.Event()

    @tool
    async def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        sent.append(invoice)
        if invoice == "N2":
            stuck.set()
            await asyncio.Event().wait()
        return "Paid."

    async def cancelled():
        run = asyncio.create_task(desk.agent.ainvoke({"messages": "Pay $5 each on N1, N2 and N3."}, THREAD))
        await stuck.wait()
        run.cancel()
        await asyncio.wait([run])

    desk = Desk(Driver(True), shape, more=[pay_invoice])
    desk.script[:] = [[call("pay_invoice", invoice=name, amount=5) for name in ("N1", "N2", "N3")]]
    asyncio.run(cancelled())
    assert [text == "Paid." for text in desk.say(None).results] == [True, False, True]
    assert sent == ["N1", "N2", "N3"]


@pytest.mark.parametrize(("fault", "times"), [(None, 1), ("declined", 2)])
def test_a_node_that_reports_a_failure_is_believed_only_if_the_tool_failed(driver, fault, times):
    class Gloomy(InTurn):
        def __call__(self, state):
            [result] = super().__call__(state)["messages"]
            return {"messages": [result.model_copy(update={"content": "No luck.", "status": "error"})]}

    desk = Desk(driver, node_of(Gloomy))
    desk.faults = [fault, "declined"]
    desk.say(ASK, refund(), refund())
    assert 2 - len(desk.faults) == times


@pytest.mark.parametrize("fault", [None, "timeout", "declined"])
def test_a_node_may_start_a_payment_again_only_if_it_failed(driver, fault):
    class Twice(InTurn):
        def __call__(self, state):
            super().__call__(state)
            return super().__call__(state)

    desk = Desk(driver, node_of(Twice))
    desk.faults = [fault]
    assert desk.say(ASK, refund()).paid == [40]
