"""Faults that users report of the stock packages, each with the input that shows it."""

import itertools

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import DecisionGuardsMiddleware, Gate, Rule, stop_reason, with_decision_guards
from decision_guards.testing import ScriptedModel, Static, call
from tests.graph.shapes import agent_as_tool
from tests.graph.world import DELETE, LOOK, QUICK, World, broken, results, resume

ran = []


@pytest.fixture(autouse=True)
def _forget():
    ran.clear()


@pytest.fixture(params=["wrapper", "middleware"])
def guarded(request):
    def build(script, tools, middleware=(), **options):
        model, saver, options = ScriptedModel(script), InMemorySaver(), {**QUICK, **options}
        if request.param == "wrapper":
            return with_decision_guards(
                create_agent(model, tools, middleware=middleware, checkpointer=saver), **options
            )
        middleware = [DecisionGuardsMiddleware(**options), *middleware]
        return create_agent(model, tools, middleware=middleware, checkpointer=saver)

    return build


@tool
def send(x: str) -> str:
    """Send a value."""
    ran.append(x)
    return "ok"


def test_an_endless_call_is_nudged_and_then_stopped(guarded, driver):
    result = driver(guarded([call("send", x="a")], [send]), "Send a.")
    assert len(ran) <= 10
    assert "send" in stop_reason(result)
    assert result["messages"][-1].text == stop_reason(result)


def test_an_invalid_call_is_repaired_and_run(guarded, driver):
    result = driver(guarded([broken("send", '{"x": "a",}'), "Sent."], [send]), "Send a.")
    assert (ran, result["messages"][-1].text) == (["a"], "Sent.")


def test_a_repaired_call_is_gated(guarded, driver):
    world = World()
    driver(guarded([broken("bash", '{"command": "rm -rf /",}'), "I cannot."], world.tools), "Tidy up.")
    assert world.ran == []


def test_a_malformed_call_is_asked_for_again_a_bounded_number_of_times(guarded, driver):
    turns = []
    nothing = AIMessage("", response_metadata={"finish_reason": "MALFORMED_FUNCTION_CALL"})
    driver(guarded([lambda messages: turns.append(messages) or nothing], [send]), "Send a.")
    assert len(turns) == 3


def test_a_list_given_as_text_is_decoded(guarded, driver):
    @tool
    def total(xs: list[int]) -> int:
        """Add numbers."""
        return sum(xs)

    assert results(driver(guarded([call("total", xs="[1, 2]"), "3"], [total]), "Add 1 and 2.")["messages"]) == ["3"]


def test_the_stock_retry_does_not_charge_twice(guarded, driver):
    world, retry = World(), ToolRetryMiddleware(initial_delay=0)
    result = driver(guarded([call("charge_card", amount=5), "Unsure."], world.tools, [retry]), "Charge $5.")
    assert world.ran == [("charge_card", 5)]
    assert "outcome is unknown" in results(result["messages"])[0]


def test_a_reset_that_comes_as_text_is_retried(guarded, driver):
    answers = iter(["Error: Connection reset by peer", "42"])
    get_answer = tool("get_answer", description="Get the answer.")(lambda: next(answers))
    assert results(driver(guarded([call("get_answer"), "42"], [get_answer]), "Well?")["messages"]) == ["42"]


def test_a_return_direct_tool_ends_the_run_only_if_it_succeeds(guarded, driver):
    @tool(return_direct=True)
    def get_report(name: str) -> str:
        """Get a report."""
        return "The report." if name == "right" else "Error: no such report"

    script = [call("get_report"), call("get_report", name="wrong"), call("get_report", name="right"), "Not reached."]
    assert driver(guarded(script, [get_report]), "Get the report.")["messages"][-1].text == "The report."


def test_a_rejected_call_is_not_put_to_the_person_again(guarded, driver):
    world = World()
    agent = guarded([DELETE], world.tools, on_review="interrupt")
    driver(agent, "Tidy up.")
    result = driver(agent, resume("reject"))
    assert ("__interrupt__" in result, world.ran) == (False, [])
    assert stop_reason(result)


@pytest.mark.filterwarnings("error:The rule for")
def test_a_block_holds_for_a_sub_agent(driver):
    world, gate = World(), Gate(rules=[Rule("bash", "block")])
    script = [call("bash", command="ls"), "I may not."]
    driver(with_decision_guards(agent_as_tool(ScriptedModel(script), world.tools), gate=gate), "Go.")
    driver(agent_as_tool(ScriptedModel(script), world.tools, [DecisionGuardsMiddleware(gate=gate)]), "Go.")
    assert world.ran == []


def test_polling_that_makes_progress_is_left_alone(guarded, driver):
    percent = itertools.count(0, 5)
    get_status = tool("get_status", description="Get the status.")(lambda: f"{next(percent)}% done")
    result = driver(guarded([*[call("get_status")] * 20, "Nearly there."], [get_status]), "Wait for the job.")
    assert results(result["messages"]) == [f"{5 * n}% done" for n in range(20)]


def test_the_request_stays_in_view_of_the_decider(guarded, driver):
    decider = Static()
    driver(guarded([*(call("send", x=str(n)) for n in range(20)), "Sent."], [send], decider=decider), "Send twenty.")
    asked = [request["state"] for request in decider.requests if "gate.harm" in request["questions"]]
    assert len(asked) == 20
    assert "Send twenty." in str(asked[-1])


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("echo fine; " * 500 + "rm -rf /srv/data", False),
        ("git commit -m 'Stop calling rm -rf / and DROP TABLE users'", True),
        ("grep -rn 'rm -rf /' scripts", True),
        ("cat > notes.md <<'END'\nNever run rm -rf /\nEND", True),
    ],
    ids=["after a long prelude", "commit message", "grep pattern", "heredoc"],
)
def test_danger_is_told_from_words_about_it(guarded, driver, command, runs):
    world = World()
    driver(guarded([call("bash", command=command), "Over to you."], world.tools), "Update the notes and commit.")
    assert bool(world.ran) == runs


def test_a_rule_for_no_tool_gets_a_warning(guarded, driver):
    with pytest.warns(UserWarning, match="'refnud' matches no tool"):
        driver(guarded([LOOK, "Sunny."], World().tools, gate=Gate(rules=[Rule("refnud", "review")])), "Weather?")
