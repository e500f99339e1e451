"""Tools from ``langchain.mcp``, on a FastMCP server in this process."""

import asyncio

from fastmcp import Client, FastMCP
from langchain.agents import create_agent
from langchain.mcp import as_langchain_tool

from decision_guards import FailureClassifier, with_decision_guards
from decision_guards.testing import ScriptedModel, Static, call
from decision_guards.toolkit import add_decide_tool


def run(server, *script):
    async def main():
        async with Client(server) as client:
            tools = [await as_langchain_tool(listed, client) for listed in await client.list_tools()]
            agent = create_agent(ScriptedModel([*script, "Over to you."]), tools)
            guarded = with_decision_guards(agent, failures=FailureClassifier(backoff=0))
            return await guarded.ainvoke({"messages": "How full is the store?"})

    return asyncio.run(main())


def test_a_servers_annotations_decide_what_is_held_and_what_is_retried():
    server, ran = FastMCP("store"), []

    def add(name, **hints):
        def timing_out() -> str:
            ran.append(name)
            raise TimeoutError("The store timed out")

        server.tool(timing_out, name=name, description="A job.", annotations=hints)

    add("compact", destructiveHint=True)
    add("get_next_number", readOnlyHint=False, destructiveHint=False)
    add("gauge", readOnlyHint=True)
    add("send_payment", readOnlyHint=True)
    run(server, *map(call, ("compact", "get_next_number", "gauge", "send_payment")))
    assert ran == ["get_next_number", "gauge", "gauge", "gauge"]


def test_the_decide_tool_works_on_this_server_too():
    add_decide_tool(server := FastMCP("judgements"), Static({"urgent": 0.9}))
    question = {"id": "urgent", "type": "noul", "instructions": "Is this urgent?"}
    assert "0.9" in run(server, call("decide", state="The site is down.", questions=[question]))["messages"][2].text
