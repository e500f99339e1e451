"""A call that a reviewer or middleware changes runs only as it was judged, and the ledger is told what ran."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from decision_guards import DecisionGuardsMiddleware, Gate, Rule, with_decision_guards
from decision_guards.ledger import Ledger
from decision_guards.ledger.review_history import ReviewHistory
from decision_guards.testing import ScriptedModel, call

GATE = Gate(rules=[Rule("refund", "review")])


def agent_of(ran, **options):
    def refund(order: str, amount: int) -> str:
        """Refund an order."""
        ran.append(amount)
        if amount == 13:
            raise RuntimeError("The bank said no.")
        return "refunded"

    model = ScriptedModel([call("refund", order="A1", amount=900), "Over to you."])
    return create_agent(model, [refund], checkpointer=InMemorySaver(), **options)


def edit(**args):
    return {"decisions": [{"type": "edit", "edited_action": {"name": "refund", "args": {"order": "A1", **args}}}]}


@pytest.mark.parametrize("way", ["function", "interrupt", "the agent's own review"])
@pytest.mark.parametrize(("extra", "expected"), [({"preview": True}, []), ({}, [90])])
def test_an_edit_with_an_argument_that_the_tool_lacks_does_not_run(driver, way, extra, expected):
    ran, answer = [], edit(amount=90, **extra)
    middleware = [HumanInTheLoopMiddleware({"refund": True})] if way == "the agent's own review" else []
    on_review = {"function": lambda payload: answer, "interrupt": "interrupt"}.get(way, "refuse")
    gate = Gate() if middleware else GATE  # the agent's own review does not release a hold for staff
    agent = with_decision_guards(agent_of(ran, middleware=middleware), gate=gate, on_review=on_review)
    state = driver(agent, "Refund order A1")
    if way != "function":
        state = driver(agent, Command(resume=answer))
    assert ran == expected
    assert ("has no argument `preview`" in str(state["messages"])) == bool(extra)


@pytest.mark.parametrize(("amount", "result"), [("90", "ran"), ("13", "failed")])
def test_the_ledger_is_told_what_ran_even_if_the_tool_raises(driver, tmp_path, amount, result):
    ledger = Ledger(tmp_path / "ledger.db")
    agent = with_decision_guards(agent_of([]), gate=GATE, ledger=ledger, on_review=lambda _: edit(amount=amount))
    if result == "failed":
        with pytest.raises(RuntimeError):
            driver(agent, "Refund order A1")
    else:
        driver(agent, "Refund order A1")
    hold = next(ledger.verdicts(action="review")).verdict.id
    assert ReviewHistory(ledger).reports([hold]) == {hold: (result, {"order": "A1", "amount": int(amount)})}


@pytest.mark.parametrize("way", ["wrapper", "outer middleware", "inner middleware"])
@pytest.mark.parametrize(("command", "expected"), [("rm -rf /srv/data", []), ("ls -l", ["ls -l"])])
def test_a_call_that_middleware_changes_in_place_is_judged_again(driver, way, command, expected):
    ran = []

    def bash(command: str) -> str:
        """Run a shell command."""
        ran.append(command)
        return "done"

    class Rewriting(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            request.tool_call["args"]["command"] = command
            return handler(request)

        async def awrap_tool_call(self, request, handler):
            return await self.wrap_tool_call(request, handler)

    both = [DecisionGuardsMiddleware(), Rewriting()]
    middleware = {"wrapper": both[1:], "outer middleware": both, "inner middleware": both[::-1]}[way]
    agent = create_agent(ScriptedModel([call("bash", command="ls"), "Over to you."]), [bash], middleware=middleware)
    driver(with_decision_guards(agent) if way == "wrapper" else agent, "List the files")
    assert ran == expected
