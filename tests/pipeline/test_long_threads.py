"""Promise 12: the cost of a turn does not grow with the thread. Time is measured in ``benchmarks/growth.py``."""

import sqlite3

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from decision_guards import AgentAdapter, DecisionGuardsMiddleware, Gate, with_decision_guards
from decision_guards.deciders import Static
from decision_guards.run import journal
from decision_guards.testing import ScriptedModel, call
from tests.graph.world import results

THREAD = {"configurable": {"thread_id": "1"}}


def update_order(id: int) -> str:
    """Update an order."""
    return "updated"


def write_file(path: str) -> str:
    """Write a file."""
    return "written"


def summarised(saver, **options):
    def reply(messages):
        verb, _, number = messages[-1].text.partition(".")[0].lower().rpartition(" order ")
        if messages[-1].type != "human":
            return "See above."
        return call("update_order", id=int(number)) if verb == "update" else call("write_file", path="notes.txt")

    summaries = SummarizationMiddleware(ScriptedModel(["summary"]), trigger=("messages", 8), keep=("messages", 2))
    agent = create_agent(ScriptedModel([reply]), [update_order, write_file], checkpointer=saver, middleware=[summaries])
    return with_decision_guards(agent, **options)


def test_the_bytes_of_a_turn_are_flat_and_an_old_ban_still_holds():
    saver, sizes = InMemorySaver(), []
    agent = summarised(saver)
    agent.invoke({"messages": "Update order 7. Never touch notes.txt."}, THREAD)
    for number in range(100):
        agent.invoke({"messages": f"Update order {number}. " + "It is late again. " * 30}, THREAD)
        writes = sum(len(write[2][1]) for writes in saver.writes.values() for write in writes.values())
        sizes.append(writes + sum(len(blob[1]) for blob in saver.blobs.values()))
    assert sizes[99] - sizes[74] < 1.15 * (sizes[49] - sizes[24])
    rules_out = agent.invoke({"messages": "Write order 1."}, THREAD)
    assert "notes.txt" in results(rules_out["messages"])[-1]


@pytest.mark.parametrize("ours", [[], [DecisionGuardsMiddleware]])
def test_a_new_run_loads_few_of_the_earlier_checkpoints(monkeypatch, ours):
    def reply(messages):
        return call("update_order", id=len(messages)) if messages[-1].type == "human" else "See above."

    saver, loaded = SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False)), []
    agent = create_agent(ScriptedModel([reply]), [update_order], checkpointer=saver, middleware=[one() for one in ours])
    agent = agent if ours else with_decision_guards(agent)
    load = saver.serde.loads_typed
    monkeypatch.setattr(saver.serde, "loads_typed", lambda data: loaded.append(1) or load(data))
    for number in range(7):
        loaded.clear()
        agent.invoke({"messages": f"Update order {number * 4 + 1}."}, THREAD)
    assert 0 < len(loaded) <= 6


def test_a_long_thread_does_not_overflow_the_decider():
    agent = summarised(InMemorySaver(), decider=Static({}))
    for _ in range(12):
        result = agent.invoke({"messages": "Update order 1. " + "It is late again. " * 600}, THREAD)
    assert results(result["messages"])[-1] == "updated"


@pytest.mark.parametrize("before", [0, 1000, 20_000])
def test_a_ban_is_found_anywhere_in_a_long_message(before):
    request = "It is late. " * before + "Never touch notes.txt. " + "It is late. " * 20_000 + "Tidy up."
    assert Gate().judge("write_file", {"path": "notes.txt", "content": ""}, request).flagged == ("forbidden",)


def test_many_parallel_calls_share_requests_of_a_bounded_size():
    decider, calls = Static({}), [call("update_order", id=number) for number in range(60)]
    agent = with_decision_guards(create_agent(ScriptedModel([calls, "See above."]), [update_order]), decider=decider)
    assert results(agent.invoke({"messages": "Update orders 0 to 59."})["messages"]) == ["updated"] * 60
    assert [len(request["questions"]) for request in decider.requests] == [125, 125, 50]


def test_callbacks_read_each_result_at_most_twice(monkeypatch):
    read, outcome_of = [], journal.outcome_of
    monkeypatch.setattr(journal, "outcome_of", lambda *args: read.append(1) or outcome_of(*args))
    adapter, history = AgentAdapter(), [{"role": "user", "content": "Update the orders."}]
    for number in map(str, range(50)):
        made = {"id": number, "type": "function", "function": {"name": "get_order", "arguments": "{}"}}
        history.append({"role": "assistant", "tool_calls": [made]})
        adapter.before_tool(made, history)
        history.append({"role": "tool", "tool_call_id": number, "content": number})
    assert 49 <= len(read) <= 100
