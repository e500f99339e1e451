"""Wrapping: what stays as it was, what gets an error, and what is out of reach."""

import logging

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware, after_agent, before_model
from langchain_core.messages import AIMessage, RemoveMessage
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.types import RetryPolicy

from decision_guards import (
    AgentAdapter,
    DecisionGuardsMiddleware,
    Gate,
    Rule,
    coverage,
    stop_reason,
    verdicts,
    with_decision_guards,
)
from decision_guards.deciders import DeciderError
from decision_guards.graph import tasks
from decision_guards.testing import ScriptedModel, Static, call
from tests.graph.shapes import SHAPES, delegating, structured, thinking, two_nodes
from tests.graph.world import DELETE, LOOK, SECRET, WIPE, World, broken, results

THREAD = {"configurable": {"thread_id": "thread"}}


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if not shape.self_guarding])
def test_the_drawing_stays(name, world):
    bare = SHAPES[name].bare(ScriptedModel(["Hi."]), world.tools)
    guarded = with_decision_guards(bare, **dict(SHAPES[name].wrap))
    assert guarded.get_graph(xray=True).draw_mermaid() == bare.get_graph(xray=True).draw_mermaid()


def test_the_original_and_its_settings_stay(driver, world):
    saver, store = InMemorySaver(), InMemoryStore()
    agent = create_agent(ScriptedModel([WIPE, "Done."]), world.tools, checkpointer=saver, store=store, name="ada")
    guarded = with_decision_guards(agent.with_config(tags=["mine"]))
    assert (guarded.checkpointer, guarded.store, guarded.name, guarded.config["tags"]) == (
        saver,
        store,
        "ada",
        ["mine"],
    )
    assert verdicts(driver(agent, "Hello.")) == []
    assert world.ran == [("bash", "rm -rf /")]


def test_the_state_and_the_streams_get_no_new_keys(driver, world):
    agent = create_agent(ScriptedModel([LOOK, "Sunny."]), world.tools, checkpointer=InMemorySaver())
    guarded = with_decision_guards(agent)
    chunks = driver.stream(guarded, "Weather?", stream_mode=["values", "updates"])
    states = [state for mode, chunk in chunks for state in ([chunk] if mode == "values" else chunk.values())]
    assert {key for state in [*states, guarded.get_state(THREAD).values] for key in state} == {"messages"}
    assert len(verdicts(guarded.get_state(THREAD))) == 2


def test_an_old_checkpoint_resumes_under_guard(driver, world):
    model = ScriptedModel([[WIPE, LOOK], "One was refused."])
    agent = create_agent(model, world.tools, checkpointer=InMemorySaver(), interrupt_before=["tools"])
    driver(agent, "Weather?")
    assert driver(with_decision_guards(agent), None)["messages"][-1].text == "One was refused."
    assert world.ran == [("search", "weather")]


def test_a_message_that_was_taken_back_authorises_nothing(driver, world):
    model = ScriptedModel(["Hello.", "Later.", DELETE, "May I?"])
    agent = with_decision_guards(create_agent(model, world.tools, checkpointer=InMemorySaver()))
    driver(agent, "Hello.")
    messages = driver(agent, "Delete /srv/reports.")["messages"]
    agent.update_state(THREAD, {"messages": [RemoveMessage(id=message.id) for message in messages[-2:]]})
    driver(agent, "Look around.")
    assert world.ran == []


@pytest.mark.parametrize("shape", ["create_agent", "middleware"])
@pytest.mark.parametrize("how", ["edited", "cleared"])
def test_nor_does_one_that_was_edited_or_cleared(driver, world, shape, how):
    agent = SHAPES[shape].build(ScriptedModel(["Later.", DELETE, "May I?"]), world.tools, InMemorySaver())
    messages = driver(agent, "Delete /srv/reports.")["messages"]
    edit = [messages[0].model_copy(update={"content": "Hello."})]
    agent.update_state(THREAD, {"messages": edit if how == "edited" else [RemoveMessage(id=m.id) for m in messages]})
    driver(agent, "Look around.")
    assert world.ran == []


@pytest.mark.parametrize("options", [{"mode": "shadow"}, {"repair": False}])
def test_a_broken_call_stays_broken_unless_repair_is_enforced(driver, world, options):
    reply = broken("read_settings", "{,").model_copy(update={"tool_calls": [{**LOOK, "id": "1"}]})
    driver(with_decision_guards(create_agent(ScriptedModel([reply, "Sunny."]), world.tools), **options), "Weather?")
    assert world.ran == [("search", "weather")]


def test_the_choice_of_handled_errors_stays(driver):
    @tool
    def divide(by: int) -> float:
        """Divide."""
        return 1 / by if by >= 0 else int("x")

    def agent(by):
        node = ToolNode([divide], handle_tool_errors=(ValueError,))
        return with_decision_guards(two_nodes(thinking(ScriptedModel([call("divide", by=by), "No."])), node).compile())

    assert "[decision-guards]" in results(driver(agent(-1), "Go.")["messages"])[0]
    with pytest.raises(ZeroDivisionError):
        driver(agent(0), "Go.")


def test_a_nodes_retry_policy_does_not_repeat_a_write(driver, world):
    builder = two_nodes(thinking(ScriptedModel([call("charge_card", amount=5)])), ToolNode(world.tools))
    builder.nodes["act"].retry_policy = RetryPolicy(initial_interval=0, jitter=False, retry_on=TimeoutError)
    with pytest.raises(TimeoutError):
        driver(with_decision_guards(builder.compile()), "Charge $5.")
    assert world.ran == [("charge_card", 5)]


def test_a_structured_response_is_not_judged(driver, world):
    model = ScriptedModel([WIPE, call("Answer", text="Done, all deleted.")])
    result = driver(with_decision_guards(structured(model, world.tools)), "Tidy up.")
    assert result["structured_response"].text == "Done, all deleted."
    assert [verdict.tool for verdict in verdicts(result)] == ["bash"]


@pytest.mark.parametrize("ours", [[], [DecisionGuardsMiddleware]])
def test_a_redo_respects_the_call_limit(driver, world, ours):
    model = ScriptedModel([""])
    middleware = [*(kind() for kind in ours), ModelCallLimitMiddleware(run_limit=1), after_agent(lambda *_: None)]
    agent = create_agent(model, world.tools, middleware=middleware)
    driver(agent if ours else with_decision_guards(agent), "Hello.")
    assert len(model.seen) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_no_other_after_agent_hook_takes_a_rejected_reply_for_the_answer(driver, world, order):
    published = []
    publish = after_agent(lambda state, runtime: published.append(state["messages"][-1].text))
    middleware = [DecisionGuardsMiddleware(), publish][::order]
    driver(create_agent(ScriptedModel(["", "Hello."]), world.tools, middleware=middleware), "Hello.")
    assert published == ["Hello."]


@pytest.mark.parametrize(("on_review", "has_step"), [("refuse", False), ("interrupt", True)])
def test_the_middleware_adds_a_step_to_each_turn_only_to_pause(driver, world, on_review, has_step):
    model, ours = ScriptedModel([LOOK, "", "Sunny."]), DecisionGuardsMiddleware(on_review=on_review)
    agent = create_agent(model, world.tools, middleware=[ours], checkpointer=InMemorySaver())
    steps = [name for update in driver.stream(agent, "Look.", stream_mode="updates") for name in update]
    assert ("DecisionGuardsMiddleware.after_model" in steps, steps.count("model")) == (has_step, 3)
    assert agent.get_state(THREAD).values["messages"][-1].text == "Sunny."


def test_a_message_that_is_edited_in_place_is_read_again(driver):
    paid = []

    def refund(order: str, amount: int) -> str:
        """Refund an order."""
        paid.append(amount)
        return "refunded"

    @before_model
    def correct(state, runtime):
        if len(state["messages"]) > 4:
            state["messages"][0].content = "Refund $20 for order A1."

    looks = [call("search", query=word) for word in ("a", "b")]
    model = ScriptedModel([*looks, call("refund", order="A1", amount=200), "Over to you."])
    agent = create_agent(model, [*World().tools, refund], middleware=[correct])
    result = driver(with_decision_guards(agent), "Refund $200 for order A1.")
    assert (paid, verdicts(result)[2].flagged) == ([], ("other_sum",))


def test_an_agent_with_no_tools_is_reflected_on(driver):
    result = driver(with_decision_guards(create_agent(ScriptedModel(["", "Hello."]))), "Hello.")
    assert [message.type for message in result["messages"]] == ["human", "human", "ai"]


def test_counts_start_again_when_the_user_writes(driver, world):
    agent = with_decision_guards(
        create_agent(ScriptedModel([LOOK]), world.tools, checkpointer=InMemorySaver(), name="a")
    )
    assert driver(agent, "Weather?")["messages"][-1].name == "a"
    once = len(world.ran)
    assert stop_reason(driver(agent, "Try again."))
    assert len(world.ran) == 2 * once


@pytest.mark.parametrize(
    "ending", [{"finish_reason": "length"}, {"stopReason": "max_tokens"}, {"status": "incomplete"}]
)
def test_a_call_cut_off_by_the_length_limit_does_not_run(driver, world, ending):
    cut = AIMessage("", tool_calls=[{**LOOK, "id": "1"}], response_metadata=ending)
    result = driver(with_decision_guards(create_agent(ScriptedModel([cut, "I could not."]), world.tools)), "Weather?")
    assert world.ran == []
    assert "cut off" in results(result["messages"])[0]


def test_verdicts_go_to_the_stream_the_log_and_the_hook(driver, world, caplog):
    heard = []
    hooks = [lambda verdict: 1 / 0, heard.append]
    agent = with_decision_guards(create_agent(ScriptedModel(["", WIPE, "No."]), world.tools), on_verdict=hooks)
    with caplog.at_level(logging.INFO, "decision_guards"):
        chunks = driver.stream(agent, "Tidy up.", stream_mode=["custom", "messages"])
    events = [chunk for mode, chunk in chunks if mode == "custom"]
    assert [e["action"] for e in events] == [v.action for v in heard] == ["revise", "block", "accept"]
    assert events[0]["supersedes"] in [chunk[0].id for mode, chunk in chunks if mode == "messages"]
    assert (heard[1].args, heard[1].request, heard[1].thread_id) == (WIPE["args"], "Tidy up.", "thread")
    assert [record.verdict.action for record in caplog.records if hasattr(record, "verdict")] == ["revise", "block"]


def down(state):
    raise DeciderError("It is down.")


def test_with_the_decider_down_only_reads_go_on(driver, world, caplog):
    model = ScriptedModel([[LOOK, call("bash", command="./purge.sh")], "May I?"])
    agent = with_decision_guards(create_agent(model, world.tools), decider=Static({"gate.harm": down}))
    result = driver(agent, "Look around.")
    assert world.ran == [("search", "weather")]
    assert [(v.action, v.judge) for v in verdicts(result)][:2] == [("allow", "evidence"), ("review", "fallback")]
    assert "It is down." in caplog.text


def test_parallel_calls_share_one_request(driver, world):
    decider = Static({"gate.destructive": lambda state: float("b.sh" in str(state))})
    model = ScriptedModel([[call("bash", command=f"./{name}.sh") for name in "abc"], "May I run b?"])
    driver(with_decision_guards(create_agent(model, world.tools), decider=decider, reflection=False), "Run the checks.")
    assert len(decider.requests) == 1
    assert sorted(world.ran) == [("bash", "./a.sh"), ("bash", "./c.sh")]


WORKER = None


@tool
def ask_worker(job: str) -> str:
    """Ask the worker."""
    return WORKER.invoke({"messages": job})["messages"][-1].text


def test_a_sub_agent_in_a_module_global_is_reached(driver, world, monkeypatch):
    model = ScriptedModel([[WIPE, call("read_settings")], "One was refused."])
    monkeypatch.setitem(globals(), "WORKER", create_agent(model, world.tools))
    agent = with_decision_guards(create_agent(delegating(call("ask_worker", job="Go.")), [ask_worker]))
    driver(agent, "Go.")
    assert world.ran == [("read_settings",)]
    assert SECRET not in repr(model.seen)
    assert not coverage(agent).gaps


class Delegate(BaseTool):
    name: str = "ask_helper"
    description: str = "Ask the helper."
    helper: object

    def _run(self, job: str) -> str:
        return self.helper.invoke({"messages": job})["messages"][-1].text


def test_a_sub_agent_in_an_attribute_is_guarded_as_it_starts(driver, world):
    model = ScriptedModel([[WIPE, DELETE, LOOK], "May I?", DELETE, DELETE, "Done."])
    helper = Delegate(helper=create_agent(model, world.tools, name="helper"))
    review = [HumanInTheLoopMiddleware({"bash": True})]  # the parent's own review never sees the helper's calls
    parent = create_agent(delegating(call("ask_helper", job="Delete /srv/reports.")), [helper], middleware=review)
    agent = with_decision_guards(parent)
    agent.checkpointer = InMemorySaver()
    assert {"block", "review"} < {verdict.action for verdict in verdicts(driver(agent, "Look around."))}
    assert world.ran == [("search", "weather")]
    driver(agent, "Yes.")
    assert world.ran[1:] == [("bash", "rm -r /srv/reports")]
    assert not coverage(agent).gaps
    assert "ask_helper > helper > tools: search" in str(coverage(agent))


def test_the_backstop_gates_a_node_that_runs_a_tool_itself(driver, world):
    bash = world.tools[1]
    builder = two_nodes(thinking(ScriptedModel(["Hello."])), ToolNode(world.tools))
    builder.add_node("sweep", lambda state: bash.invoke(WIPE["args"]) and None).add_edge(START, "sweep")
    agent = with_decision_guards(builder.compile())
    assert any("bash was not run" in message.text for message in driver(agent, "Hello.")["messages"])
    assert world.ran == []
    assert "sweep uses bash" in coverage(agent).gaps[0]


def test_a_cleared_tool_may_use_other_tools(driver, world):
    bash = world.tools[1]
    rotate = tool("rotate_logs", description="Rotate the logs.")(lambda: bash.invoke(DELETE["args"]))
    driver(with_decision_guards(create_agent(ScriptedModel([call("rotate_logs"), "Done."]), [rotate])), "Rotate logs.")
    assert world.ran == [("bash", "rm -r /srv/reports")]


def agent_of(world, **options):
    return create_agent(ScriptedModel(["Hi."]), world.tools, **options)


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (lambda w: with_decision_guards(ScriptedModel(["Hi."])), "compiled LangGraph agent, not ScriptedModel"),
        (lambda w: with_decision_guards(StateGraph(MessagesState)), r"\.compile\(\)"),
        (lambda w: with_decision_guards(with_decision_guards(agent_of(w)).with_config(tags=["x"])), "guarded already"),
        (lambda w: with_decision_guards(agent_of(w, middleware=[DecisionGuardsMiddleware()])), "guarded already"),
        (lambda w: with_decision_guards(two_nodes(lambda state: {}, lambda state: {}).compile()), "tool_nodes="),
        (lambda w: with_decision_guards(agent_of(w), tool_nodes=["run"]), "nodes are model, tools"),
        (lambda w: with_decision_guards(agent_of(w), AgentAdapter(), mode="shadow"), "not both"),
        (lambda w: with_decision_guards(agent_of(w), Static()), "decider="),
        (lambda w: with_decision_guards(agent_of(w), rules=[]), r"Gate\(rules="),
        (lambda w: with_decision_guards(agent_of(w), mode="dry"), '"enforce", "shadow"'),
        (lambda w: with_decision_guards(agent_of(w), mode={"gates": "shadow"}), "among gate, output"),
        (lambda w: with_decision_guards(agent_of(w), on_review="ask"), '"refuse", "interrupt"'),
        (lambda w: with_decision_guards(agent_of(w), loops=Gate()), "LoopDetector"),
        (lambda w: with_decision_guards(agent_of(w), request="Tidy up."), "task="),
        (lambda w: with_decision_guards(agent_of(w), effects={"bash": "reed"}), "read, idempotent"),
        (lambda w: coverage(agent_of(w)), "not guarded"),
        (lambda w: verdicts("Hello."), "holds no messages"),
    ],
)
def test_a_mistake_gets_its_cure(world, wrap, message):
    with pytest.raises((TypeError, ValueError), match=message):
        wrap(world)


def test_an_unsupported_langgraph_is_named(world, monkeypatch):
    agent = agent_of(world)
    monkeypatch.delattr(ToolNode, "_execute_tool_async")
    with pytest.raises(RuntimeError, match=r"does not support langgraph \d"):
        with_decision_guards(agent)


def test_a_private_part_that_only_a_run_needs_is_named_too():
    with pytest.raises(RuntimeError, match=r"does not support langgraph \d.*keywords is gone"):
        tasks.kept_for_run({"configurable": {"__pregel_call": print}})


def test_a_rule_that_cannot_reach_a_guarded_sub_agent_is_reported():
    worker = with_decision_guards(create_agent(ScriptedModel(["Done."]), World().tools, name="worker"))
    parent = StateGraph(MessagesState).add_node("work", worker).add_edge(START, "work").compile()
    with pytest.warns(UserWarning, match="does not reach worker") as caught:
        with_decision_guards(parent, gate=Gate(rules=[Rule("bash", "block")]))
    assert len(caught) == 1
