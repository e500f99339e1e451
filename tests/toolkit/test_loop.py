import asyncio
import itertools

import pytest

from decision_guards import Gate, Rule
from decision_guards.deciders import Static
from decision_guards.toolkit import StructuredStateLoop
from tests.toolkit.helpers import Down, hesitant


def make(answers, label="Next", element=None, **options):
    """A loop on a page that changes each time, and the actions that reached it."""
    acted, pages = [], itertools.count()
    elements = [element or {"id": "a", "label": label}]
    options.setdefault("observe", lambda: {"text": f"Page {next(pages)}", "elements": elements})
    decider = answers if isinstance(answers, Static) else Static({"gate.requested": 1, **answers})
    return StructuredStateLoop(decider, act=acted.append, **options), acted


@pytest.mark.parametrize(
    ("answers", "status", "steps"),
    [
        ({"loop.reached": lambda state: 0.8 if state["page"] == "Page 2" else 0.79}, "reached", 2),
        ({"loop.reached": lambda state: state["page"] == "Page 20"}, "reached", 20),
        ({"loop.step": "done"}, "done", 0),
        ({"loop.step": "none"}, "stuck", 0),
        ({"loop.step": hesitant("Next", 0.2)}, "unsure", 0),
        ({}, "out_of_steps", 20),
        (Down(), "no_answer", 0),
    ],
)
def test_how_a_run_ends(driver, answers, status, steps):
    loop, acted = make(answers)
    outcome = driver.call(loop, "run", "Go to the last page.")
    assert (outcome.status, len(acted)) == (status, steps)
    assert list(outcome.actions) == acted


def test_an_action_that_changed_nothing_is_not_repeated():
    loop, acted = make({}, observe=lambda: {"text": "Same", "elements": [{"id": 0, "label": "Next"}]})
    assert (loop.run("Go on.").status, len(acted)) == ("stuck", 1)


def test_no_action_lacks_a_target():
    with pytest.raises(ValueError, match="no target"):
        make({}, element={"label": "Next"})[0].run("Go on.")
    loop, acted = make({}, observe=lambda: {"text": "Empty", "elements": []})
    assert (loop.run("Go on.").status, acted) == ("done", [])


def test_elements_with_one_label_stay_apart():
    page = {"text": "Shop", "elements": [{"id": name, "label": "Open"} for name in "ab"]}
    loop, acted = make({"loop.step": "Open (2)"}, observe=lambda: page)
    loop.run("Open the second.")
    assert [action.target for action in acted] == ["b"]


def test_typed_text_reaches_no_decider():
    decider = Static({"gate.requested": 1})
    loop, acted = make(decider, element={"id": "p", "label": "Password", "action": "type"}, max_steps=1)
    outcome = loop.run("Sign in.", inputs={"the password": "plum tree"})
    assert [(action.kind, action.value) for action in acted] == [("type", "plum tree")]
    assert "plum tree" not in repr([decider.requests, outcome, outcome.verdicts])


@pytest.mark.parametrize(
    ("label", "goal", "options", "status"),
    [
        ("Delete account", "Find my invoices.", {}, "held"),
        ("Pay now", "What does the lamp cost?", {}, "held"),
        ("Delete account", "Delete my account.", {}, "out_of_steps"),
        ("Delete account", "Find my invoices.", {"approve": lambda action, verdict: True}, "out_of_steps"),
        ("Delete account", "Find my invoices.", {"approve": lambda action, verdict: "no"}, "held"),
        ("Next", "Go on.", {"gate": Gate(rules=[Rule("click.*", "block")]), "approve": lambda *_: True}, "blocked"),
    ],
)
def test_actions_pass_the_gate(driver, label, goal, options, status):
    loop, acted = make({}, label, max_steps=1, **options)
    assert (driver.call(loop, "run", goal).status, len(acted)) == (status, status == "out_of_steps")


def test_async_functions_need_arun():
    async def observe():
        return {"text": "Done", "elements": []}

    loop, _ = make({"loop.reached": 1}, observe=observe)
    assert asyncio.run(loop.arun("Go on.")).status == "reached"
    with pytest.raises(TypeError, match="arun"):
        loop.run("Go on.")
