"""A real guarded agent waits, and a person answers in the browser."""

import asyncio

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
    assert (refunds, labels(ledger)) == ([(ORDER, 900)], [(False, "review")])
    page.get_by_role("link", name="Activity").click()
    expect(page.locator(".row .label")).to_have_text("wrong")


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


def test_a_tab_that_was_offline_past_the_deadline_shows_what_really_happened(ledger, visit, expect, start):
    first, second, run = visit("reviews", by="ada"), visit("reviews"), start(timeout=5)
    expect(second.get_by_role("article")).to_contain_text("left")
    second.route("**/api/**", lambda route: route.abort())
    first.get_by_role("button", name="Approve").click()
    run.result()
    expect(second.get_by_role("article")).to_contain_text("0:00 left")
    second.unroute("**/api/**")
    expect(second.get_by_role("article")).to_contain_text("Approved by ada. The call ran.")
    assert [label.by for label in ledger.labels()] == ["ada"]


def test_seven_tabs_do_not_freeze_it(serve, visit, expect, start, refunds):
    url = serve()
    *_, last = [visit("reviews", url) for _ in range(7)]
    run = start()
    last.get_by_role("button", name="Approve").click()
    expect(last.get_by_role("article")).to_contain_text("The call ran.")
    run.result()
    assert refunds == [(ORDER, 900)]
