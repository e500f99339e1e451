"""Nodes with LangGraph's ``timeout=``, which only async graphs can have."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.errors import NodeTimeoutError
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from decision_guards.testing import call
from tests.conftest import Driver
from tests.graph.shapes import Shape, two_nodes
from tests.graph.world import SECRET
from tests.receipts.desk import Desk, refund

ASK = "Refund $40 on order A101."


def timed(seconds):
    def build(model, tools):
        async def think(state):
            return {"messages": [await model.ainvoke(state["messages"])]}

        return two_nodes(think, ToolNode(tools)).set_node_defaults(timeout=seconds)

    return Shape(build)


def around_a_sub_agent(model, tools):
    return StateGraph(MessagesState).add_node("inner", create_agent(model, tools), timeout=30).set_entry_point("inner")


@pytest.mark.parametrize("saver", [InMemorySaver, None])
@pytest.mark.parametrize("shape", [timed(30), Shape(around_a_sub_agent)], ids=["each node", "a sub-agent"])
def test_a_timeout_that_is_not_reached_changes_nothing(shape, saver):
    desk = Desk(Driver(True), shape, saver).say(ASK, refund(), refund())
    assert (desk.paid, desk.flagged) == ([40], ["repeat"])


def test_what_a_tool_streams_is_still_masked():
    @tool
    def read_config() -> str:
        """Read the configuration."""
        get_stream_writer()(f"KEY={SECRET}")
        return "Read."

    desk = Desk(Driver(True), timed(30), more=[read_config])
    desk.script[:] = [call("read_config")]
    written = desk.driver.stream(desk.agent, "Read the configuration.", stream_mode="custom")
    assert SECRET not in str(written)
    assert any(str(item).startswith("KEY=[MASKED:") for item in written)


def test_a_write_that_outlasts_the_timeout_is_in_doubt(monkeypatch):
    monkeypatch.setattr("decision_guards.pipeline.claims.PATIENCE", 0)
    sent, started = [], asyncio.Event()

    @tool
    async def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        sent.append(invoice)
        started.set()
        await asyncio.Event().wait()

    async def until_it_has_started(seconds):
        await (asyncio.Event() if started.is_set() else started).wait()
        raise TimeoutError

    monkeypatch.setattr("langgraph.pregel._retry._run_timeout_watchdog", until_it_has_started)
    desk = Desk(Driver(True), timed(30), more=[pay_invoice])
    with pytest.raises(NodeTimeoutError):
        desk.say("Pay $5 on N1.", call("pay_invoice", invoice="N1", amount=5))
    assert "may or may not have run" in desk.say(None).results[0]
    assert sent == ["N1"]
