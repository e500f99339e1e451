"""Tools that are not a plain function from text to text."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain.tools import InjectedState, InjectedToolCallId, ToolRuntime
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, Tool, tool
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from decision_guards import DecisionGuardsMiddleware, verdicts, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.conftest import Driver
from tests.graph.shapes import SHAPES
from tests.graph.world import QUICK, SECRET, WIPE, World, results


@pytest.fixture(params=["create_agent", "react_v1", "middleware", "adapter_nodes"])
def build(request):
    def make(script, *tools):
        return SHAPES[request.param].build(ScriptedModel([*script, "Over to you."]), tools, InMemorySaver(), **QUICK)

    return make


def test_mcp_tools():
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    client = MultiServerMCPClient({"notes": {**server, "transport": "stdio", "env": {"PLANTED": SECRET}}})
    model = ScriptedModel([[call("Settings", section="2"), call("compact", store="main")], "May I?"])
    agent = with_decision_guards(create_agent(model, asyncio.run(client.get_tools())))
    result = Driver(True)(agent, "What are the settings?")
    shown, held = results(result["messages"])
    assert shown.startswith("section 2: token [MASKED")
    assert "approval" in held
    assert SECRET not in repr(result)


def test_an_async_only_tool_is_masked_and_retried(build):
    answers = [ConnectionError("Connection reset by peer"), SECRET]

    @tool
    async def get_token() -> str:
        """Get the token."""
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    [shown] = results(Driver(True)(build([call("get_token")], get_token), "Token?")["messages"])
    assert shown.startswith("[MASKED")


def test_injected_arguments_arrive_and_are_not_judged(build, driver):
    @tool
    def describe(
        word: str,
        state: Annotated[dict, InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
        runtime: ToolRuntime,
    ) -> str:
        """Describe the run."""
        return (
            f"{word} {len(state['messages'])} {config['configurable']['thread_id']} {call_id == runtime.tool_call_id}"
        )

    result = driver(build([call("describe", word="a")], describe), "Describe it.")
    assert results(result["messages"]) == ["a 2 thread True"]
    assert [verdict.guard for verdict in verdicts(result)] == ["gate", "reflection"]


def test_artifacts_and_content_blocks_keep_their_form(build, driver):
    blocks = [{"type": "text", "text": "Error: permission denied"}, {"type": "image", "url": "http://localhost/a.png"}]
    get_plot = tool("get_plot", description="Get a plot.", response_format="content_and_artifact")(
        lambda: (blocks, [1])
    )
    message = driver(build([call("get_plot")], get_plot), "Plot it.")["messages"][2]
    assert (message.content[:2], message.artifact) == (blocks, [1])
    assert "ask the user" in message.content[2]["text"]


def test_a_tool_may_pause(build, driver):
    agent = build([call("get_name")], tool("get_name", description="Get the name.")(lambda: interrupt("Name?")))
    assert driver(agent, "Hello.")["__interrupt__"][0].value == "Name?"
    assert results(driver(agent, Command(resume="Ada"))["messages"]) == ["Ada"]


def test_a_tool_keeps_its_own_state(build, driver):
    class Counter(BaseTool):
        name: str = "count"
        description: str = "Count."
        calls: int = 0

        def _run(self) -> int:
            self.calls += 1
            return self.calls

    counter = Counter()
    driver(build([call("count")] * 2, counter), "Count twice.")
    assert counter.calls == 2


def test_a_tool_of_one_string(build, driver):
    echo = Tool("echo", lambda text: text.upper(), "Echo.")
    result = driver(build([call("echo", __arg1="a")], echo), "Echo a.")
    assert results(result["messages"]) == ["A"]
    assert [verdict.guard for verdict in verdicts(result)] == ["gate", "reflection"]


def test_a_command_updates_the_state_masked(driver):
    class State(AgentState):
        note: str

    @tool
    def load_note(runtime: ToolRuntime) -> Command:
        """Load the note."""
        return Command(
            update={"note": f"a {SECRET}", "messages": [ToolMessage("ok", tool_call_id=runtime.tool_call_id)]}
        )

    agent = create_agent(ScriptedModel([call("load_note"), "Loaded."]), [load_note], state_schema=State)
    assert driver(with_decision_guards(agent), "Load it.")["note"].startswith("a [MASKED")


def test_what_a_command_only_carries_over_is_not_masked(driver):
    class State(AgentState):
        login: dict

    @tool
    def set_host(runtime: ToolRuntime) -> Command:
        """Set the host."""
        login = runtime.state["login"]
        told = ToolMessage(login["spare"], tool_call_id=runtime.tool_call_id)
        return Command(update={"login": {"token": login["token"], "host": "b"}, "messages": [told]})

    agent = with_decision_guards(
        create_agent(ScriptedModel([call("set_host"), "Set."]), [set_host], state_schema=State)
    )
    result = driver(agent, {"messages": "Set the host.", "login": {"token": SECRET, "spare": f"a {SECRET}"}})
    assert result["login"] == {"token": SECRET, "host": "b"}
    assert SECRET not in repr(result["messages"])


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_a_tool_that_middleware_supplies_is_guarded(driver, is_wrapped):
    world = World()
    extra = {each.name: each for each in world.tools[1:]}

    class Supplier(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            return handler(request.override(tool=extra.get(request.tool_call["name"], request.tool)))

        async def awrap_tool_call(self, request, handler):
            return await self.wrap_tool_call(request, handler)

    model = ScriptedModel([[WIPE, call("read_settings"), call("fly")], "Two were refused."])
    middleware = [Supplier()] if is_wrapped else [DecisionGuardsMiddleware(), Supplier()]
    agent = create_agent(model, world.tools[:1], middleware=middleware)
    result = driver(with_decision_guards(agent) if is_wrapped else agent, "Go.")
    assert "no tool named `fly`" in results(result["messages"])[2]
    assert world.ran == [("read_settings",)]
    assert ["Not run" in text for text in results(result["messages"])] == [True, False, True]
    assert SECRET not in repr(result)


def test_a_repair_reaches_the_providers_own_copy_of_the_call(driver):
    use = {"type": "tool_use", "id": "1", "name": "Search", "input": {"query": "a"}}
    reply = AIMessage([use], tool_calls=[{"id": "1", "name": "Search", "args": {"query": "a"}}])
    result = driver(with_decision_guards(create_agent(ScriptedModel([reply, "Found."]), World().tools)), "Find a.")
    assert result["messages"][1].content == [{**use, "name": "search"}]


def test_calls_that_share_an_id_each_get_an_answer(build, driver):
    twins = [{**call("search", query=query), "id": "call_0"} for query in "ab"]
    assert results(driver(build([twins], *World().tools), "Find both.")["messages"]) == ["found a", "found b"]
