"""What docs/measurements.md says of LangChain's own middleware. If one of these fails, it is out of date."""

import itertools

from langchain.agents import create_agent
from langchain.agents import middleware as stock
from langchain_core.tools import tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards.testing import ScriptedModel, Static, call
from tests.graph.shapes import agent_as_tool
from tests.graph.world import DELETE, SECRET, World, broken, results, resume


def test_the_retry_repeats_a_write(driver):
    world, retry = World(), stock.ToolRetryMiddleware(initial_delay=0)
    driver(create_agent(ScriptedModel([call("charge_card", amount=5), "Hm."]), world.tools, middleware=[retry]), "Go.")
    assert len(world.ran) == 3


def test_broken_json_ends_the_run(driver):
    result = driver(create_agent(ScriptedModel([broken("search", '{"query": "a",}'), "Found."]), World().tools), "Go.")
    assert result["messages"][-1].text == ""


def test_a_rejected_call_is_reviewed_again(driver):
    review = [stock.HumanInTheLoopMiddleware({"bash": True})]
    agent = create_agent(ScriptedModel([DELETE]), World().tools, middleware=review, checkpointer=InMemorySaver())
    driver(agent, "Go.")
    assert driver(agent, resume("reject"))["__interrupt__"]


def test_a_review_does_not_reach_a_sub_agent(driver):
    world, review = World(), stock.HumanInTheLoopMiddleware({"bash": True})
    driver(agent_as_tool(ScriptedModel([DELETE, "Done."]), world.tools, [review]), "Go.")
    assert world.ran


def test_redaction_comes_after_the_tracer(driver):
    tracer, pii = RunCollectorCallbackHandler(), stock.PIIMiddleware("key", detector=SECRET, apply_to_tool_results=True)
    model = ScriptedModel([call("read_settings"), "Done."])
    driver(create_agent(model, World().tools, middleware=[pii]), "Go.", config={"callbacks": [tracer]})
    assert SECRET not in repr(model.seen)
    [tools] = [run for run in tracer.traced_runs[0].child_runs if run.name == "tools"]
    assert SECRET in repr([run.outputs for run in tools.child_runs])


def test_a_call_limit_also_stops_progress(driver):
    progress = itertools.count()
    get_status = tool("get_status", description="Get the status.")(lambda: next(progress))
    limit = stock.ToolCallLimitMiddleware(run_limit=3)
    agent = create_agent(ScriptedModel([*[call("get_status")] * 4, "Hm."]), [get_status], middleware=[limit])
    assert "limit" in results(driver(agent, "Wait.")["messages"])[-1]


def test_auto_mode_loses_sight_of_the_request(driver):
    world, decider = World(), Static()
    model = ScriptedModel([*(call("bash", command=f"touch {n}") for n in range(16)), "Done."])
    auto = stock.AutoModeMiddleware(tools=["bash"], classifier=decider)
    driver(create_agent(model, world.tools, middleware=[auto]), "Make sixteen files.")
    assert ["Make sixteen files." in str(request["state"]) for request in decider.requests[::15]] == [True, False]
