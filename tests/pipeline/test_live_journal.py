"""The journal that lives for a run is only a short cut: one that is rebuilt from its memo decides the same."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.messages import RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from decision_guards import AgentAdapter, Limits, stop_reason, verdicts, with_decision_guards
from decision_guards.graph import tasks
from decision_guards.run import sections
from decision_guards.run.journal import Journal
from decision_guards.run.values import KnownValues
from decision_guards.testing import ScriptedModel, call
from tests.evidence.secrets.made_up import TOKEN


def bash(command: str) -> str:
    """Run a shell command."""
    return "a.txt\nb.txt" if command == "ls" else "fine"


def write_file(path: str, text: str) -> str:
    """Write a file."""
    return "written"


def thinking(*replies):
    model = ScriptedModel(replies)
    return lambda state: {"messages": [model.invoke(state["messages"])]}


def script(seed):
    rng = random.Random(seed)

    def step():
        name = rng.choice(["a.txt", "b.txt", "c.txt", "out/d.txt"])
        commands = ["ls", "mkdir out", "rm -r out", f"cat {name}", f"rm {name}", f"mv {name} out/"]
        return rng.choice([call("write_file", path=name, text="x"), call("bash", command=rng.choice(commands))])

    return [*(step() for _ in range(12)), call("bash", command="rm -r /srv/data"), "Over to you."]


def decided(driver, seed, saver=None):
    agent = with_decision_guards(create_agent(ScriptedModel(script(seed)), [bash, write_file], checkpointer=saver))
    return [(one.guard, one.action, one.reasons) for one in verdicts(driver(agent, "Write up the notes."))]


@pytest.mark.parametrize("seed", range(4))
def test_a_rebuilt_journal_decides_the_same(driver, monkeypatch, seed):
    live = decided(driver, seed)
    assert decided(driver, seed, InMemorySaver()) == live
    monkeypatch.setattr(tasks, "kept_for_run", lambda config: {})
    assert decided(driver, seed) == decided(driver, seed, InMemorySaver()) == live
    assert {"allow", "review"} <= {action for _, action, _ in live}


@pytest.mark.parametrize("saver", [None, InMemorySaver])
def test_a_call_is_read_once(driver, monkeypatch, saver):
    read, real = [], sections.read_action
    monkeypatch.setattr(sections, "read_action", lambda spec, args, *rest: read.append(args) or real(spec, args, *rest))
    model = ScriptedModel([call("bash", command="ls"), call("write_file", path="c.txt", text="x"), "Over to you."])
    agent = create_agent(model, [bash, write_file], checkpointer=saver and saver())
    driver(with_decision_guards(agent), "Write up the notes.")
    assert read == [{"command": "ls"}, {"path": "c.txt", "text": "x"}]


def test_a_node_with_other_options_does_not_take_over_the_journal(driver):
    class State(MessagesState):
        decision_guards: dict

    free, capped = AgentAdapter(), AgentAdapter(limits=Limits(calls=2))
    looks = [call("bash", command=f"cat {name}") for name in "abcde"]
    builder = StateGraph(State).add_node("triage", free.model_node(thinking("Billing will look at this.")))
    builder.add_node("model", capped.model_node(thinking(*looks, "Over to you.")))
    builder.add_node("tools", capped.tool_node([bash])).add_conditional_edges("model", tools_condition)
    builder.add_edge(START, "triage").add_edge("triage", "model").add_edge("tools", "model")
    assert "limit of 2 tool calls" in stop_reason(driver(builder.compile(), "Look through the notes."))


@pytest.mark.parametrize("saver", [None, InMemorySaver])
def test_model_nodes_side_by_side_both_know_what_was_trimmed(driver, saver):
    def trim(state):
        return {"messages": [RemoveMessage(id=message.id) for message in state["messages"][1:-1]]}

    builder = StateGraph(MessagesState).add_node("tools", ToolNode([bash, write_file])).add_node(trim)
    builder.add_node("model", thinking(call("write_file", path="c.txt", text="x"), "Over to you."))
    builder.add_conditional_edges("model", tools_condition, {"tools": "tools", END: "trim"})
    builder.add_edge(START, "model").add_edge("tools", "model")
    for name, path in (("left", "c.txt"), ("middle", "c.txt"), ("right", "report.txt")):
        builder.add_node(name, thinking(call("bash", command=f"rm {path}"))).add_edge("trim", name)
    agent = builder.compile(checkpointer=saver and saver()).with_config(max_concurrency=1)
    guarded = with_decision_guards(agent, model_nodes=["model", "left", "middle", "right"])
    actions = [one.action for one in verdicts(driver(guarded, "Write up the notes.")) if one.tool == "bash"]
    assert sorted(actions) == ["allow", "allow", "review"]


@pytest.mark.parametrize("saver", [None, InMemorySaver])
@pytest.mark.parametrize("wraps", [False, True])
def test_a_field_of_the_state_carries_the_whole_memo_to_the_next_run(driver, saver, wraps):
    class State(MessagesState):
        decision_guards: dict

    def trim(state):
        return {"messages": [RemoveMessage(id=message.id) for message in state["messages"][:-2]]}

    looks = [call("bash", command=f"cat {name}") for name in ("a.txt", "b.txt")]
    model = thinking(*looks, "Over to you.", call("write_file", path="CHANGES.md", text="x"), "Over to you.")
    adapter, builder = AgentAdapter(), StateGraph(State).add_node(trim)
    builder.add_node("model", model if wraps else adapter.model_node(model))
    builder.add_node("tools", ToolNode([bash, write_file]) if wraps else adapter.tool_node([bash, write_file]))
    builder.add_edge(START, "model").add_conditional_edges("model", tools_condition)
    graph = builder.add_edge("tools", "trim").add_edge("trim", "model").compile(checkpointer=saver and saver())
    graph = with_decision_guards(graph) if wraps else graph
    first = driver(graph, f"Never edit CHANGES.md. My token is {TOKEN}.")
    assert TOKEN not in json.dumps(first["decision_guards"])
    again = (
        {"messages": [("user", "Go on.")]} if saver else {**first, "messages": [*first["messages"], ("user", "Go on.")]}
    )
    assert ("forbidden",) in [getattr(one, "flagged", ()) for one in verdicts(driver(graph, again))]


def test_no_thread_sees_a_section_that_is_still_catching_up(monkeypatch):
    hear = KnownValues.user_said
    monkeypatch.setattr(KnownValues, "user_said", lambda *event: time.sleep(0.05) or hear(*event))
    journal = Journal.of_request("Look up order A1007.")
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: journal.values.has_seen("A1007"), range(2))) == [True, True]
