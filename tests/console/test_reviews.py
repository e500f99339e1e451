"""A real guarded agent waits, and a person answers in the browser."""

import asyncio
import re
import subprocess
import sys

import pytest
from langchain.agents import create_agent

from decision_guards import Gate, Rule, with_decision_guards
from decision_guards.testing.scripted import ScriptedModel, call

ORDER = 12345678901234567891  # more digits than JavaScript keeps


@pytest.fixture
def refunds():
    return []


@pytest.fixture(params=["sync", "async"])
def start(request, ledger, refunds, background):
    def refund(order: int, amount: int) -> str:
        """Refund an order."""
        refunds.append((order, amount))
        if amount == 13:
            raise RuntimeError("The bank said no.")
        return "refunded"

    def start(timeout=60):
        agent = with_decision_guards(
            create_agent(ScriptedModel([call("refund", order=ORDER, amount=900), "That is all."]), [refund]),
            gate=Gate(rules=[Rule("refund", "review", when=lambda args: args["amount"] > 500, reason="Large refund")]),
            ledger=ledger,
            on_review=ledger.review_queue(timeout),
        )
        inputs = {"messages": [("user", "Refund my order")]}, {"configurable": {"thread_id": "t-1"}}
        if request.param == "sync":
            return background(agent.invoke, *inputs)
        return background(asyncio.run, agent.ainvoke(*inputs))

    return start


def labels(ledger):
    return [(label.right, label.source) for label in ledger.labels()]


def test_approve(ledger, visit, expect, start, refunds):
    page, run = visit("reviews"), start()
    for text in ("Large refund", "Refund my order", "thread t-1", str(ORDER)):
        expect(page.get_by_role("article")).to_contain_text(text)
    expect(page).to_have_title("(1) Decision Guards")
    assert refunds == []
    page.get_by_role("button", name="Approve").press("Enter")
    expect(page.get_by_role("article")).to_contain_text("Approved")
    run.result()
    assert (refunds, labels(ledger)) == ([(ORDER, 900)], [])  # the rule was not wrong to ask
    page.get_by_role("link", name="Activity").click()
    expect(page.locator(".row", has_text="Large refund")).to_contain_text("The call ran.")


def test_edit(visit, expect, start, refunds):
    page, run = visit("reviews"), start()
    page.get_by_role("button", name="Edit").click()
    editor = page.get_by_label("Arguments, as JSON")
    original = editor.input_value()
    editor.fill("{oops")
    page.get_by_role("button", name="Run edited call").click()
    expect(page.get_by_role("alert")).to_contain_text("valid JSON")
    editor.fill(original.replace(": 900", ": 90"))
    page.get_by_role("button", name="Run edited call").click()
    run.result()
    assert refunds == [(ORDER, 90)]


def test_of_two_people_the_second_is_told(ledger, visit, expect, start, refunds):
    first, second, run = visit("reviews"), visit("reviews"), start()
    held_up = []
    second.route("**/api/answer?*", lambda route: held_up.append(route))
    second.get_by_role("button", name="Approve").click()
    first.get_by_role("button", name="Reject").click()
    first.keyboard.type("Too much.\n")
    assert "Too much." in run.result()["messages"][2].content
    held_up[0].continue_()
    expect(second.get_by_role("article")).to_contain_text("answered first, with 'reject'")
    assert (refunds, labels(ledger)) == ([], [(True, "review")])


def test_a_timeout_rejects_and_makes_no_label(ledger, visit, expect, start, refunds):
    page, run = visit("reviews"), start(timeout=3)
    expect(page.get_by_role("article")).to_contain_text("Nobody answered in time")
    assert "Nobody answered" in run.result()["messages"][2].content
    assert (refunds, labels(ledger)) == ([], [])
    page.get_by_role("link", name="Activity").click()
    expect(page.locator(".row", has_text="timed out")).not_to_contain_text("rejected")
    expect(page.locator(".tile", has_text="Blocked")).to_have_text("Blocked or stopped0")


def test_an_edit_that_cannot_run_is_refused_and_can_be_corrected(visit, expect, start, refunds):
    page, run = visit("reviews", by="ada"), start()
    page.get_by_role("button", name="Edit").click()
    for amount, shown in [('"a lot"', "was refused, and nothing has run"), ("90", "Edited by ada. The call ran.")]:
        page.get_by_label("Arguments, as JSON").press("ControlOrMeta+a")
        page.keyboard.type(f'{{"order": 7, "amount": {amount}}}')
        page.get_by_role("button", name="Run edited call").click()
        expect(page.get_by_role("article")).to_contain_text(shown)
    run.result()
    assert refunds == [(7, 90)]


def test_a_tab_that_was_offline_past_the_deadline_shows_what_really_happened(visit, expect, start):
    first, second, run = visit("reviews", by="ada"), visit("reviews"), start(timeout=5)
    expect(second.get_by_role("article")).to_contain_text("left")
    second.route("**/api/**", lambda route: route.abort())
    first.get_by_role("button", name="Approve").click()
    run.result()
    expect(second.get_by_role("article")).to_contain_text("0:00 left")
    second.unroute("**/api/**")
    expect(second.get_by_role("article")).to_contain_text("Approved by ada. The call ran.")


def test_seven_tabs_do_not_freeze_it(serve, visit, expect, start, refunds):
    url = serve()
    *_, last = [visit("reviews", url) for _ in range(7)]
    run = start()
    last.get_by_role("button", name="Approve").click()
    expect(last.get_by_role("article")).to_contain_text("The call ran.")
    run.result()
    assert refunds == [(ORDER, 900)]


def edit(page, text):
    page.get_by_label("Arguments, as JSON").fill(text)
    page.get_by_role("button", name="Run edited call").click()


def test_an_argument_that_the_tool_lacks_is_refused_and_every_view_shows_what_ran(visit, expect, start, refunds):
    page, other, run = visit("reviews", by="ada"), visit("reviews"), start()
    for tab in (page, other):
        tab.get_by_role("button", name="Edit").click()
    other.get_by_label("Arguments, as JSON").fill('{"order": 7, "amou')
    card = page.get_by_role("article")
    expect(card).to_contain_text("The tool takes order: integer, amount: integer")
    edit(page, '{"order": 7, "amount": 90, "preview": true}')
    for tab in (page, other):
        expect(tab.get_by_role("alert")).to_contain_text("refund has no argument `preview`")
    expect(other.get_by_label("Arguments, as JSON")).to_have_value('{"order": 7, "amou')
    assert refunds == []

    edit(page, '{"order": 7, "ammount": "13"}')  # the name and the type are repaired, and then the tool raises
    told = "Edited by ada. The call ran, and ended in an error."
    expect(card).to_contain_text(f"What ranorder7amount13{told}")
    with pytest.raises(RuntimeError):
        run.result()
    card.get_by_role("link", name="thread t-1").click()
    expect(page.locator(".step")).to_contain_text([told])
    expect(page.locator(".step")).to_contain_text("What ran: order: 7, amount: 13")
    expect(page.get_by_role("complementary")).to_contain_text(told)
    page.get_by_role("link", name="Activity").click()
    expect(page.locator(".row", has=page.get_by_text("edited", exact=True))).to_contain_text(told)
    expect(page.locator(".tile", has_text="Blocked")).to_have_text("Blocked or stopped0")


SIX_SECONDS_IN = re.compile(r"1:(?:3[0-4]|[0-2]\d) left")  # or later, since a look may miss any one second
WAITS = """
import sys
from decision_guards.ledger import Ledger, reviews
reviews.HEARTBEAT_SECONDS = 0.2
Ledger(sys.argv[1]).review_queue(100)({"action_requests": [{"name": "refund", "args": {}}]})
"""


def test_a_killed_agents_review_is_shown_as_such(ledger, visit, expect, monkeypatch):
    monkeypatch.setattr("decision_guards.console.outcomes._SILENT", 3)
    page = visit("reviews")
    with subprocess.Popen([sys.executable, "-c", WAITS, ledger.name]) as agent:
        try:
            expect(page.get_by_role("article")).to_contain_text(SIX_SECONDS_IN, timeout=60_000)
            expect(page).to_have_title("(1) Decision Guards")
        finally:
            agent.kill()
    expect(page.get_by_role("article")).to_contain_text("The agent has stopped")
    expect(page).to_have_title("Decision Guards")
