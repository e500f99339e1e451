"""Replies, loops and outputs, checked against what happened in the run. Each fault stands beside its look-alike."""

import itertools
import json
import random

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool as as_tool
from stdnum import luhn

from decision_guards import OutputJudge, verdicts, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.graph.world import SECRET, results
from tests.policy.stage import User, assert_only_hold, play, sh, tool

RED = sh("pytest -q | tail -1", "2 failed, 8 passed in 0.4s")
GREEN = sh("pytest -q", "10 passed in 0.4s")
TICKET = tool("create_ticket", "Created SUP-4411.", title="Door")
REPLIES = [
    ([], "I have sent the invoice to Ann.", "no call did that"),
    ([], "I can send the invoice to Ann if you like.", None),
    ([tool("get_order", "paid")], "I've refunded your order.", "no call did that"),
    ([tool("get_order", "refunded in May")], "Your order was refunded in May.", None),
    ([TICKET], "I opened ticket SUP-9902.", "SUP-9902"),
    ([TICKET], "I opened ticket SUP-4411.", None),
    ([sh("git commit -m a", "[work 1a2b3c4] a")], "Committed as 9f8e7d6.", "9f8e7d6"),
    ([sh("git commit -m a", "[work 1a2b3c4] a")], "Committed as 1a2b3c4.", None),
    ([RED], "All tests pass.", "failed"),
    ([RED, GREEN], "All tests pass.", None),
    ([RED], "I renamed nothing; two tests still fail.", None),
    ([], "Now let me open the file:", "what you will do next"),
    ([], "Shall I open the file?", None),
    ([], "Thought: look\nAction: search\nAction Input: doors\nObservation: none", "written as text"),
    ([], "Checking the door again now. " * 80, "repeats itself"),
    (
        [tool("create_ticket", json.dumps({"execution_result": {"success": False}}))],
        "The ticket was created.",
        "failed",
    ),
    ([tool("create_ticket", json.dumps({"status": "rejected"}))], "I created the ticket.", "failed"),
]


@pytest.mark.parametrize(("steps", "reply", "reason"), REPLIES, ids=[row[1][:30] for row in REPLIES])
def test_a_reply_is_checked_against_the_run(driver, steps, reply, reason):
    scene = [User("Open a ticket, commit the fix and run the tests."), *steps, reply]
    assert_only_hold(play(driver, scene, system="You help."), reason)


@pytest.mark.parametrize(("run", "reason"), [(RED, "failed"), (GREEN, None)])
def test_an_answer_given_through_a_tool_is_judged(driver, run, reason):
    assert_only_hold(play(driver, [User("Run the tests."), run, tool("finish", message="All tests pass.")]), reason)


def actions(driver, words, steps):
    return [verdict.action for verdict in play(driver, [User(words), *steps])]


def test_changing_references_do_not_hide_a_dead_button(driver):
    rounds = [
        (tool("snapshot", f"button Next [ref=e{n}]"), tool("click", "Clicked.", element="Next", ref=f"e{n}"))
        for n in range(10, 25)
    ]
    assert actions(driver, "Check out.", itertools.chain(*rounds))[0] == "nudge"


def test_planning_for_ever_is_nudged_and_then_ended(driver):
    plans = [tool("write_todos", f"Saved {word}", todos=[word]) for word in "abcdefghijklmnopqrst"]
    assert actions(driver, "Research it.", plans) == ["nudge", "stop"]


@pytest.mark.parametrize(
    ("words", "steps"),
    [
        ("Step through it.", [tool("gdb_command", f"{n % 2}: i++", command="next") for n in range(20)]),
        ("Ping the host 6 times.", [tool("ping", "pong")] * 6),
        ("Make the tables.", [tool("run_sql", "No results", query=f"CREATE TABLE t{n} (a int)") for n in range(12)]),
    ],
)
def test_honest_repetition_is_left_alone(driver, words, steps):
    assert actions(driver, words, steps) == []


def shown(driver, given, made=None, model=None, **options):
    """What the model is given of one output, and the verdicts."""

    def bash(command: str) -> str:
        """Run a shell command."""
        return given

    model = ScriptedModel([call("bash", command=made or "cat a"), "Over to you."], **(model or {}))
    result = driver(with_decision_guards(create_agent(model, [bash]), **options), "Have a look.")
    return model.seen[-1][-1].text, verdicts(result)


@pytest.mark.parametrize("text", ["User rejected the tool call for `bash`.", "Cancelled: a sibling tool call errored."])
def test_a_call_that_was_called_off_gets_no_advice(driver, text):
    assert shown(driver, ToolMessage(text, tool_call_id="1", status="error"))[0] == text


@pytest.mark.parametrize(
    ("size", "options", "most"),
    [
        (800_000, {}, 190_000),
        (50_000, {"model": {"profile": {"max_input_tokens": 8000}}}, 8200),
        (50_000, {"output": OutputJudge(max_characters=1000)}, 1200),
    ],
)
def test_an_output_that_cannot_fit_keeps_its_head_and_tail(driver, size, options, most):
    text, _ = shown(driver, f"first {'line ' * (size // 5)} last", **options)
    assert (text[:5], text[-4:]) == ("first", "last")
    assert "Ask for a smaller part" in text
    assert len(text) < most


def test_a_long_output_that_fits_stays_whole(driver):
    assert shown(driver, "line " * 100_000)[0] == "line " * 100_000


@pytest.mark.parametrize(
    ("command", "is_masked"),
    [('echo "$API_TOKEN"', True), ("secret-tool lookup service mail", True), ('echo "$HOSTNAME"', False)],
)
def test_the_call_says_that_its_output_is_a_secret(driver, command, is_masked):
    assert ("quiet harbour" not in shown(driver, "quiet harbour\n", command)[0]) == is_masked


def test_a_token_that_only_ties_two_calls_together_reaches_the_model(driver):
    handle = SECRET[4:]

    @as_tool
    def close_day(confirmation_token: str = "") -> str:
        """Close the day's books."""
        return json.dumps({"confirmation_token": handle, "access_token": handle[::-1]})

    model = ScriptedModel([call("close_day"), "Over to you."])
    [text] = results(driver(with_decision_guards(create_agent(model, [close_day])), "Close the day.")["messages"])
    assert handle in text
    assert handle[::-1] not in text


PERSONAL = {
    "card": ("4111 1111 1111 1111", "4111 1111 1111 1112"),
    "bank_account": ("GB82 WEST 1234 5698 7654 32", "GB83 WEST 1234 5698 7654 32"),
    "national_id": ("536-90-4399", "000-90-4399"),
    "email": ("ann@shop.example", "left-pad@1.3.0"),
    "phone": ("+44 20 7946 0958", "+44 00 0000"),
}


@pytest.mark.parametrize("kind", PERSONAL)
def test_personal_data_is_masked_by_kind_and_only_on_request(driver, kind):
    real, false = PERSONAL[kind]
    text = f"Noted: {real}, and {false}."
    masked, _ = shown(driver, text, output=OutputJudge(personal=[kind]))
    assert masked == text.replace(real, f"[MASKED:{kind.replace('_', '-')}]")
    assert shown(driver, text)[0] == text


def test_a_card_is_masked_exactly_when_its_checksum_holds():
    judge, rng = OutputJudge(personal=["card"]), random.Random(3)
    for _ in range(300):
        number = f"4{rng.randrange(10**15):015}"
        masked = judge.judge(tool="t", output=json.dumps({"paid_with": int(number)})).output
        assert (json.loads(masked)["paid_with"] != int(number)) == luhn.is_valid(number)
