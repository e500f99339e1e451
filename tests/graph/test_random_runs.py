"""Random runs with faults: the decider fails, stalls and changes its mind, and the agent restarts at every step."""

import random
import time
from collections import Counter

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards.testing import ScriptedModel, Static, call
from tests.graph.shapes import SHAPES
from tests.graph.world import QUICK, assert_every_call_answered, resume

THREAD = {"configurable": {"thread_id": "thread"}}
NAMES = ["create_agent", "react_v1", "react_v2", "custom_names", "middleware", "adapter_nodes", "visible_nodes"]


class Flaky(Static):
    timeout: float = 0.01


def mood(rng):
    def answer(state):
        roll = rng.random()
        if roll < 0.1:
            raise OSError
        if roll < 0.15:
            time.sleep(0.3)
        return float(roll > 0.6)

    return answer


def world(rng, ran):
    def body(label):
        ran[label] += 1
        return "Error: the request timed out" if rng.random() < 0.3 else f"ok {label}"

    names = {"get_item": "Get an item.", "update_item": "Update an item.", "delete_item": "Delete an item."}
    return [tool(name, description=description)(body) for name, description in names.items()]


def random_script(rng):
    labels = (f"{turn}-{n}" for turn in range(99) for n in range(9))
    names = ["get_item", "update_item", "delete_item", "UpdateItem", "no_such_thing"]
    turns = [
        [call(name := rng.choice(names), label=f"{name} {next(labels)}") for _ in range(rng.randint(1, 3))]
        for _ in range(3)
    ]
    return [*turns, rng.choice(turns), "Some calls may not have run."]


@pytest.mark.parametrize("seed", range(35))
def test_no_refused_call_runs_no_write_repeats_and_every_call_is_answered(driver, seed):
    rng, ran, saver, rejected = random.Random(seed), Counter(), InMemorySaver(), {}
    model, tools = ScriptedModel(random_script(rng)), world(random.Random(seed), ran)
    given = "Update my items."
    for _ in range(100):
        decider = Flaky({"gate.destructive": mood(random.Random(rng.random()))})
        agent = SHAPES[NAMES[seed % len(NAMES)]].build(
            model, tools, saver, decider=decider, on_review="interrupt", **QUICK
        )
        result = driver(agent, given, interrupt_after="*")
        if not (state := agent.get_state(THREAD)).next:
            break
        held = [request["args"]["label"] for pause in state.interrupts for request in pause.value["action_requests"]]
        assert not rejected.keys() & held
        decisions = {label: rng.choice(["approve", "reject"]) for label in held}
        rejected |= {label: ran[label] for label, decision in decisions.items() if decision == "reject"}
        given = resume(*map(decisions.get, held)) if held else None

    messages = result["messages"]
    assert messages[-1].text == "Some calls may not have run."
    assert_every_call_answered(messages)
    labels = {made["id"]: made["args"]["label"] for m in messages if m.type == "ai" for made in m.tool_calls}
    let_through = Counter(labels[m.tool_call_id] for m in messages if m.type == "tool" and "Not run" not in m.text)
    assert ran.keys() == let_through.keys()
    assert all(count == let_through[label] for label, count in ran.items() if not label.startswith("get_item"))
    assert all(ran[label] == before for label, before in rejected.items())
