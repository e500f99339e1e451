"""A planted secret is searched for wherever a tool's output could travel."""

import asyncio
import logging
import traceback
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import ToolException, tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from decision_guards import OutputJudge, with_decision_guards
from decision_guards.testing import ScriptedModel, Static, call
from tests.graph.shapes import SHAPES
from tests.graph.world import SECRET, World, results

MODES = ["values", "updates", "messages", "custom", "tools", "tasks", "checkpoints", "debug"]


class Login(BaseModel):
    note: str


@dataclass
class Row:
    note: str


def fail(error):
    raise error


def chained(runtime):
    try:
        raise OSError(2, "No such file", f"/keys/{SECRET}")
    except OSError as error:
        raise RuntimeError(f"bad token {SECRET}") from error


BODIES = {
    "text": lambda runtime: f"token {SECRET}",
    "nested": lambda runtime: {"rows": [{"note": SECRET}]},
    "pydantic": lambda runtime: Login(note=SECRET),
    "dataclass": lambda runtime: Row(SECRET),
    "blocks": lambda runtime: [{"type": "text", "text": SECRET}],
    "message": lambda runtime: ToolMessage("ok", artifact={"note": SECRET}, tool_call_id=runtime.tool_call_id),
    "artifact": lambda runtime: ("ok", {"note": SECRET}),
    "command": lambda runtime: Command(update={"messages": [ToolMessage(SECRET, tool_call_id=runtime.tool_call_id)]}),
    "handled": lambda runtime: fail(ToolException(f"bad token {SECRET}")),
    "raised": chained,
}


def leaking(kind):
    @tool(response_format="content_and_artifact" if kind == "artifact" else "content")
    def read_settings(runtime: ToolRuntime):
        """Read the settings."""
        return BODIES[kind](runtime)

    read_settings.handle_tool_error = True
    return read_settings


def everything_seen(driver, caplog, shape, tools):
    model, decider, saver, tracer, heard = (
        ScriptedModel([call("read_settings"), call("note", text="x"), "Done."]),
        Static(),
        InMemorySaver(),
        RunCollectorCallbackHandler(),
        [],
    )
    note = tool("note", description="Write a note.")(lambda text: "ok")
    graph = SHAPES[shape].build(model, [*tools, note], saver, decider=decider, on_verdict=heard.append)
    graph, seen = graph.with_config(callbacks=[tracer]), []
    args = {SHAPES[shape].key: [("user", "Read the settings.")]}, {"configurable": {"thread_id": "t"}}

    async def watch():
        async for chunk in graph.astream(*args, stream_mode=MODES, subgraphs=True):
            seen.append(repr(chunk))
        model.seen.clear()
        async for event in graph.astream_events(*args):
            seen.append(repr(event))

    with caplog.at_level(logging.DEBUG):
        try:
            if driver.asynchronous:
                asyncio.run(watch())
            else:
                seen.extend(map(repr, graph.stream(*args, stream_mode=MODES, subgraphs=True)))
        except RuntimeError as error:
            seen += traceback.format_exception(error)

    def runs(parents):
        return [(run.inputs, run.outputs, run.error, runs(run.child_runs)) for run in parents]

    stored = saver.storage, saver.blobs, saver.writes
    return repr([seen, model.seen, decider.requests, heard, runs(tracer.traced_runs), stored, caplog.text])


@pytest.mark.parametrize("shape", ["create_agent", "middleware", "adapter_nodes"])
@pytest.mark.parametrize("kind", BODIES)
def test_no_kind_of_result_leaks(driver, caplog, shape, kind):
    seen = everything_seen(driver, caplog, shape, [leaking(kind)])
    assert "[MASKED" in seen
    assert SECRET not in seen


@pytest.mark.parametrize("shape", ["react_v1", "with_fallbacks", "own_function", "deep_sub_agent", "supervisor"])
def test_no_shape_leaks(driver, caplog, shape):
    seen = everything_seen(driver, caplog, shape, World().tools)
    assert "[MASKED" in seen
    assert SECRET not in seen


def test_an_exception_keeps_its_type(driver):
    agent = with_decision_guards(create_agent(ScriptedModel([call("read_settings")]), [leaking("raised")]))
    with pytest.raises(RuntimeError, match=r"bad token \[MASKED"):
        driver(agent, "Read the settings.")


def test_secrets_in_the_request_and_arguments_reach_only_the_tool(driver, caplog):
    world, decider, heard = World(), Static(), []
    command = f"./deploy.sh --token {SECRET}"
    agent = create_agent(ScriptedModel([call("bash", command=command), "Deployed."]), world.tools)
    with caplog.at_level(logging.DEBUG):
        events = driver.stream(
            with_decision_guards(agent, decider=decider, on_verdict=heard.append),
            f"Run {command}",
            stream_mode="custom",
        )
    assert world.ran == [("bash", command)]
    assert all("deploy.sh" in repr(place) for place in (decider.requests, heard, events))
    assert SECRET not in repr([decider.requests, heard, events, [vars(record) for record in caplog.records]])


def test_a_mask_is_never_written_back(driver):
    def save(messages):
        return call("write_file", path="settings.ini", text=messages[-1].text)

    write_file = tool("write_file", description="Write a file.")(lambda path, text: pytest.fail("it ran"))
    agent = create_agent(ScriptedModel([call("read_settings"), save, "I cannot."]), [*World().tools, write_file])
    result = driver(with_decision_guards(agent), "Change the port in settings.ini.")
    assert "mask" in results(result["messages"])[1]


def test_an_exempt_tool_keeps_its_token(driver):
    agent = create_agent(ScriptedModel([call("read_settings"), "Done."]), World().tools)
    result = driver(with_decision_guards(agent, output=OutputJudge(exempt=["read_*"])), "Log in.")
    assert SECRET in results(result["messages"])[0]


def test_a_handoff_does_not_mask_the_users_own_message(driver):
    result = driver(SHAPES["supervisor"].build(ScriptedModel(["Noted."]), World().tools), f"My token is {SECRET}")
    assert SECRET in result["messages"][0].text
    assert not result["messages"][0].additional_kwargs
