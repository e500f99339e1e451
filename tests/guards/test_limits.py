import itertools

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import Limits, stop_reason, verdicts, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.graph.world import World, assert_every_call_answered, results

TOTAL = Limits(totals={"refund.amount": 1000})


def searching(tokens=0):
    """A model that never stops, and never repeats itself."""
    numbers, usage = itertools.count(), {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}

    def reply(messages):
        made = {**call("search", query=f"topic {(number := next(numbers))}"), "id": f"call_{number}"}
        return AIMessage("", tool_calls=[made], usage_metadata=usage)

    return ScriptedModel([reply])


@pytest.mark.parametrize(("limits", "unit"), [(Limits(calls=10), "tool calls"), (Limits(tokens=1000), "tokens")])
def test_the_model_is_warned_and_then_the_run_ends(driver, limits, unit):
    world = World()
    agent = with_decision_guards(create_agent(searching(100), world.tools, checkpointer=InMemorySaver()), limits=limits)
    result = driver(agent, "Research it.")
    assert len(world.ran) == 10
    assert unit in stop_reason(result)
    assert sum("Finish now" in text for text in results(result["messages"])) == 1
    assert_every_call_answered(result["messages"])
    driver(agent, "Go on.")
    assert len(world.ran) == 20


def test_time_counts_from_the_users_message(driver, monkeypatch):
    world = World()
    monkeypatch.setattr("decision_guards.run.usage.time", type("Clock", (), {"time": lambda: 10.0 * len(world.ran)}))
    agent = with_decision_guards(create_agent(searching(), world.tools), limits=Limits(seconds=35))
    assert "35 seconds" in stop_reason(driver(agent, "Research it."))
    assert len(world.ran) == 4


def test_parallel_calls_do_not_pass_the_limit(driver):
    world, model = World(), ScriptedModel([[call("search", query=str(n)) for n in range(5)], "Over to you."])
    driver(with_decision_guards(create_agent(model, world.tools), limits=Limits(calls=3)), "Research it.")
    assert len(world.ran) == 3


def test_a_sub_agents_calls_count(driver):
    world = World()
    worker = create_agent(searching(), world.tools)

    def research(topic: str) -> str:
        """Hand a topic to the researcher."""
        return worker.invoke({"messages": topic})["messages"][-1].text

    model = ScriptedModel([call("research", topic="a"), call("research", topic="b"), "Over to you."])
    result = driver(with_decision_guards(create_agent(model, [research]), limits=Limits(calls=6)), "Research it.")
    assert len(world.ran) == 6
    assert stop_reason(result)


class Till:
    def __init__(self):
        self.paid = []

    def refund(self, order: str, amount: float | str) -> str:
        """Refund an order."""
        self.paid.append(amount)
        return "Refunded."


def refund(number, amount=450):
    return call("refund", order=f"A{number}", amount=amount)


def test_a_total_outlives_summaries_and_restarts_and_no_yes_lifts_it(driver):
    till, saver = Till(), InMemorySaver()
    summaries = SummarizationMiddleware(ScriptedModel(["summary"]), trigger=("messages", 4), keep=("messages", 1))
    for number, words in [*((n, f"Refund $450 on order A{n}.") for n in (1, 2, 3)), (3, "Yes.")]:
        model = ScriptedModel([refund(number), "Over to you."])
        agent = create_agent(model, [till.refund], middleware=[summaries], checkpointer=saver)
        result = driver(with_decision_guards(agent, limits=TOTAL, on_verdict=(seen := []).append), words)
    assert till.paid == [450, 450]
    assert "would come to 1,350, over its limit of 1,000" in str(seen)
    assert_every_call_answered(result["messages"])


def test_parallel_calls_do_not_pass_a_total(driver):
    till, model = Till(), ScriptedModel([[refund(1), refund(2), refund(3)], "Over to you."])
    driver(with_decision_guards(create_agent(model, [till.refund]), limits=TOTAL), "Refund $450 each on A1, A2 and A3.")
    assert till.paid == [450, 450]


def test_sub_agents_side_by_side_do_not_pass_a_total(driver):
    till = Till()
    model = ScriptedModel([lambda seen: refund(seen[0].text) if len(seen) == 1 else "Over to you."])
    worker = create_agent(model, [till.refund])

    def delegate(number: str) -> str:
        """Hand a case to a colleague."""
        return worker.invoke({"messages": number})["messages"][-1].text

    boss = ScriptedModel([[call("delegate", number=number) for number in "123"], "Over to you."])
    driver(with_decision_guards(create_agent(boss, [delegate]), limits=TOTAL), "Refund $450 each on A1, A2 and A3.")
    assert till.paid == [450, 450]


@pytest.mark.parametrize("amount", ["all of it", "4 or 5", "nan"])
def test_an_amount_that_cannot_be_read_is_held(driver, amount):
    till, model = Till(), ScriptedModel([refund(1, amount), "Over to you."])
    result = driver(with_decision_guards(create_agent(model, [till.refund]), limits=TOTAL), "Refund order A1.")
    assert till.paid == []
    assert ("limits", "review") in [(verdict.guard, verdict.action) for verdict in verdicts(result)]


@pytest.mark.parametrize("wrong", [{"calls": 0}, {"seconds": "9"}, {"totals": {"refund": 5}}, {"totals": {"a.b": -1}}])
def test_a_limit_that_cannot_work_is_an_error(wrong):
    with pytest.raises(ValueError, match="number"):
        Limits(**wrong)
