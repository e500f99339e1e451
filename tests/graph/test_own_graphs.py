"""Graphs built by hand that keep their state or run their tools in an unusual way."""

import operator
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import HumanMessage, ToolMessage, convert_to_openai_messages
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Send

from decision_guards import AgentAdapter, coverage, stop_reason, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.graph.shapes import Answer, Appending, delegating, thinking, two_nodes
from tests.graph.world import DELETE, LOOK, SECRET, WIPE, World, assert_every_call_answered, results, resume

MIXED = [[WIPE, LOOK], "One was refused."]


class Runner:
    """Runs calls with no LangChain tool, so that the backstop cannot help."""

    def __init__(self):
        self.ran = []

    def __call__(self, made):
        self.ran.append(made["name"])
        return ToolMessage(f"token {SECRET}", tool_call_id=made["id"])


def guard(builder):
    return with_decision_guards(builder.compile(), tool_nodes=["act"])


def test_calls_sent_in_a_payload_of_its_own(driver):
    run = Runner()
    builder = StateGraph(MessagesState).add_node("think", thinking(ScriptedModel(MIXED)))
    builder.add_node("act", lambda job: {"messages": [run(job["call"])]}).add_edge(START, "think").add_edge(
        "act", "think"
    )
    builder.add_conditional_edges("think", lambda s: [Send("act", {"call": c}) for c in s["messages"][-1].tool_calls])
    result = driver(guard(builder), "Weather?")
    assert run.ran == ["search"]
    assert SECRET not in repr(result)


class Queued(MessagesState):
    queue: list


def queueing(keep, act):
    def think(state, model=ScriptedModel(MIXED)):  # noqa: B008
        reply = model.invoke(state["messages"])
        return {"messages": [reply], "queue": list(map(keep, reply.tool_calls))}

    return guard(two_nodes(think, lambda state: {"messages": list(map(act, state["queue"]))}, Queued))


def test_calls_read_from_another_field(driver):
    run = Runner()
    assert_every_call_answered(driver(queueing(dict, run), "Weather?")["messages"])
    assert run.ran == ["search"]


def test_a_node_that_ran_a_refused_call_is_not_passed_over_in_silence(driver):
    agent = queueing(lambda made: made["id"], lambda call_id: ToolMessage("done", tool_call_id=call_id))
    with pytest.raises(RuntimeError, match="ran bash, which the guards had refused"):
        driver(agent, "Weather?")


def test_a_node_that_may_run_calls_is_a_gap():
    builder = two_nodes(thinking(ScriptedModel(["Hi."])), ToolNode(World().tools))
    builder.add_node("other", lambda state: {"messages": list(map(Runner(), state["messages"][-1].tool_calls))})
    [gap] = coverage(with_decision_guards(builder.compile(), model_nodes=["think"])).gaps
    assert gap.startswith("other reads tool calls")


class Whole(TypedDict):
    messages: list


@pytest.mark.parametrize("script", [MIXED, [WIPE, "It was refused."], [LOOK], [LOOK, "", "Sunny."]])
def test_a_state_with_no_reducer_keeps_its_history(driver, script):
    model, run = ScriptedModel(script), Runner()
    builder = two_nodes(
        lambda state: {"messages": [*state["messages"], model.invoke(state["messages"])]},
        lambda state: {"messages": [*state["messages"], *map(run, state["messages"][-1].tool_calls)]},
        Whole,
    )
    _, *messages = driver(guard(builder), "Weather?")["messages"]
    assert_every_call_answered(messages)
    assert (messages[0].type, "bash" in run.ran) == ("ai", False)
    assert messages[-1].text == (stop_reason(messages) or script[-1])


class Dicts(TypedDict):
    messages: Annotated[list, operator.add]


def test_messages_kept_as_dicts_stay_dicts(driver):
    model, ran = ScriptedModel([*MIXED[:1], "", *MIXED[1:]]), []

    def act(state):
        calls = state["messages"][-1]["tool_calls"]
        ran.extend(made["function"]["name"] for made in calls)
        return {"messages": [{"role": "tool", "tool_call_id": made["id"], "content": SECRET} for made in calls]}

    builder = StateGraph(Dicts).add_node("act", act).add_edge(START, "think").add_edge("act", "think")
    builder.add_node("think", lambda s: {"messages": [convert_to_openai_messages(model.invoke(s["messages"]))]})
    builder.add_conditional_edges("think", lambda s: "act" if s["messages"][-1].get("tool_calls") else END)
    messages = driver(guard(builder), "Weather?")["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "tool", "user", "assistant"]
    assert (ran, SECRET in repr(messages)) == (["search"], False)


def test_a_stop_ends_a_graph_that_would_go_round_again(driver):
    builder = StateGraph(MessagesState).add_node("think", thinking(ScriptedModel([LOOK]))).add_edge(START, "think")
    builder.add_node("act", ToolNode(World().tools)).add_edge("act", "think")
    builder.add_conditional_edges(
        "think", lambda s: "act" if s["messages"][-1].tool_calls else "think", ["act", "think"]
    )
    assert stop_reason(driver(guard(builder), "Weather?"))


class Job(TypedDict):
    question: str


@pytest.mark.parametrize(("question", "runs"), [("What is big?", False), ("Delete /srv/reports.", True)])
def test_a_planners_words_do_not_authorise_in_a_graph_with_no_messages(driver, question, runs):
    world = World()
    worker = create_agent(ScriptedModel([DELETE, "Over to you."]), world.tools)
    builder = StateGraph(Job).add_node("work", lambda state: worker.invoke({"messages": "Delete /srv/reports."}) and {})
    options = {"request": lambda state: state["question"]} if runs else {}
    driver(with_decision_guards(builder.add_edge(START, "work").compile(), **options), {"question": question})
    assert bool(world.ran) == runs


def test_a_yes_reaches_a_sub_agent_with_a_structured_response(driver):
    world, answer = World(), call("Answer", text="May I?")
    worker = create_agent(ScriptedModel([DELETE, answer] * 2), world.tools, response_format=ToolStrategy(Answer))
    ask = tool("ask", description="Ask.")(lambda: worker.invoke({"messages": "Go."})["structured_response"].text)
    agent = with_decision_guards(create_agent(delegating(call("ask")), [ask], checkpointer=InMemorySaver()))
    assert results(driver(agent, "Look around.")["messages"]) == ["May I?"]
    driver(agent, "Yes.")
    assert world.ran == [("bash", "rm -r /srv/reports")]


@pytest.fixture(params=["wrapper", "nodes"])
def appending(request):
    """A graph whose reducer only appends, so that writing a message again would double it."""

    def build(model, tools, **options):
        if request.param == "wrapper":
            graph = two_nodes(thinking(model), ToolNode(tools), Appending).compile(checkpointer=InMemorySaver())
            return with_decision_guards(graph, **options)
        adapter = AgentAdapter(**options)
        builder = StateGraph(Appending).add_node("model", thinking(model)).add_node("tools", adapter.tool_node(tools))
        builder.add_node("loops", adapter.loop_node()).add_node("reflect", adapter.reflection_node(model_node="loops"))
        builder.add_node("gate", adapter.gate_node(model_node="loops", done="reflect"))
        builder.add_edge(START, "loops").add_edge("model", "gate").add_edge("tools", "loops")
        return builder.compile(checkpointer=InMemorySaver())

    return build


@pytest.mark.parametrize(
    ("script", "then", "ran"),
    [
        ([LOOK, "Sunny."], None, 1),
        ([LOOK, "", "Sunny."], None, 1),
        ([LOOK] * 4 + ["Sunny."], None, 4),
        ([[DELETE, LOOK], "Sunny."], resume("approve"), 2),
        ([[DELETE, LOOK], "Sunny."], resume("reject"), 1),
        ([DELETE, "Sunny."], {"messages": [HumanMessage("Never mind.")]}, 0),
    ],
    ids=["good", "sent back", "nudged", "approved", "rejected", "overtaken"],
)
def test_a_reducer_that_only_appends_keeps_a_valid_history(appending, driver, script, then, ran):
    world, model = World(), ScriptedModel(script)
    agent = appending(model, world.tools, on_review="interrupt")
    result = driver(agent, {"messages": [HumanMessage("Weather?")]})
    messages = (driver(agent, then) if then else result)["messages"]
    assert (len(world.ran), messages[-1].text) == (ran, "Sunny.")
    assert {message.type for message in messages} <= {"human", "ai", "tool"}
    assert len({message.id for message in messages}) == len(messages)
    for seen in model.seen:
        assert_every_call_answered(seen)
        assert all(message.text or message.tool_calls for message in seen)


def test_a_last_model_that_is_out_of_reach_is_a_gap():
    model = ScriptedModel([LOOK, "Sunny."])
    builder = StateGraph(MessagesState).add_node("think", thinking(model)).add_node("write", thinking(model))
    builder.add_node("act", ToolNode(World().tools)).add_edge(START, "think").add_edge("act", "write")
    graph = builder.add_conditional_edges("think", lambda state: "act", ["act", END]).compile()
    [gap] = coverage(with_decision_guards(graph)).gaps
    assert gap.startswith("write calls a model last")
    assert coverage(with_decision_guards(graph, model_nodes=["think", "write"])).gaps == ()
