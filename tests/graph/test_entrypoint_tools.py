"""An ``@entrypoint`` that keeps its tools in a ``ToolNode``, or in an object."""

from types import SimpleNamespace

import pytest
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

from decision_guards import coverage, with_decision_guards
from decision_guards.testing import call
from tests.graph.world import SECRET, World
from tests.receipts.desk import THREAD, Desk, refund


def with_tool_node(tools, made):
    node = ToolNode(tools)

    @entrypoint(checkpointer=InMemorySaver())
    def agent(text):
        [result] = node.invoke([AIMessage("", tool_calls=[{**made, "id": "call_1"}])])
        return result.text, interrupt("Anything else?")

    return with_decision_guards(agent)


def run_through(agent, text):
    agent.invoke(text, THREAD)
    return agent.invoke(Command(resume="No."), THREAD)[0]


def test_a_tool_nodes_output_is_masked():
    agent = with_tool_node(World().tools, call("read_settings"))
    assert "[MASKED:" in run_through(agent, "Read the settings.")
    assert "read_settings" in str(coverage(agent))


def test_a_tool_node_does_not_pay_again_on_a_resume():
    desk = Desk(None)
    assert (run_through(with_tool_node(desk.tools, refund()), "Refund $40 on A101."), desk.paid) == ("Refunded.", [40])


def test_a_tool_node_still_supplies_its_own_arguments():
    @tool
    def add_note(text: str, runtime: ToolRuntime) -> str:
        """Add a note."""
        notes.append(text)
        return f"Added for {runtime.tool_call_id}."

    notes, made = [], call("add_note", text="Called back.")
    assert run_through(with_tool_node([add_note], made), "Add a note that I called back.") == "Added for call_1."
    assert notes == ["Called back."]


@pytest.mark.parametrize(("mode", "is_masked"), [("enforce", True), ("shadow", False)])
def test_the_backstop_masks_the_message_of_a_tool_that_wrapping_cannot_find(driver, mode, is_masked):
    box = SimpleNamespace(tool=next(each for each in World().tools if each.name == "read_settings"))
    made = {**call("read_settings"), "id": "call_1"}

    def agent(text):
        return box.tool.invoke(made).text

    async def async_agent(text):
        return (await box.tool.ainvoke(made)).text

    guarded = with_decision_guards(entrypoint()(async_agent if driver.asynchronous else agent), mode=mode)
    text = driver.call(guarded, "invoke", "Read the settings.")
    assert ("[MASKED:" in text, SECRET in text) == (is_masked, not is_masked)
