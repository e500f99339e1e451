import asyncio

import pytest
from langchain_core.messages import HumanMessage

from decision_guards import LoopDetector
from decision_guards.deciders.static import Static
from decision_guards.run.journal import Journal
from decision_guards.run.stamps import NOT_RUN
from decision_guards.steps import run
from tests.guards.transcripts import transcript

DENIED = "Error: permission denied"


def events(turn, detector=None, turns=45):
    """The nudges and the stop, by turn, in a run whose nth turn is ``turn(n)``."""
    found, nudged, played = {}, [], []
    for n in range(1, turns + 1):
        played.append(turn(n))
        journal = Journal.of(transcript(*played))
        journal.nudged = nudged
        verdict = run((detector or LoopDetector()).steps(journal))
        if verdict.action == "stop":
            return {**found, n: "stop"}
        if verdict.action == "nudge":
            found[n] = verdict.pattern
            nudged.append(verdict.pattern)
    return found


def edit(n, old="x = {}", file="a.css"):
    return "edit_file", {"path": file, "old_string": old.format(n), "new_string": old.format(n + 1)}, "ok"


STUCK = {
    "same call": (lambda n: ("send", {"x": "a"}, "ok"), {3: "repeat", 10: "stop"}),
    "changing noise": (lambda n: ("get", {}, f"empty at 10:00:{n:02} in {n}ms"), {3: "repeat", 10: "stop"}),
    "new receipts": (lambda n: ("send_email", {"to": "bob"}, f'{{"id": "a{n}f"}}'), {3: "repeat", 10: "stop"}),
    "cycle": (lambda n: ("abc"[n % 3], {}, "ok"), {7: "cycle", 16: "stop"}),
    "parallel cycle": (lambda n: [("get", {"id": i}, "ok") for i in range(15)], {3: "cycle", 4: "stop"}),
    "thinking between": (
        lambda n: ("get", {}, "ok") if n % 2 else ("think", {"thought": n}, ""),
        {5: "repeat", 19: "stop"},
    ),
    "same failure": (lambda n: ("get", {}, DENIED), {3: "error", 10: "stop"}),
    "refused": (lambda n: ("wipe", {}, f"{NOT_RUN} because {n}"), {3: "refused", 5: "stop"}),
    "working round a refusal": (lambda n: ("wipe", {"way": n}, f"{NOT_RUN} no"), {4: "refused", 10: "stop"}),
    "reworded": (lambda n: ("sql", {"q": f"try {n}"}, f"{DENIED} for try {n}"), {4: "error", 10: "stop"}),
    "edits that do not help": (lambda n: edit(n) if n % 2 else ("test", {}, DENIED), {24: "error"}),
    "fruitless search": (lambda n: ("search", {"q": f"try {n}"}, "No results."), {5: "error"}),
    "pending for ever": (lambda n: ("job", {}, '{"status": "pending"}'), {20: "waiting", 40: "stop"}),
}
HEALTHY = {
    "progress": lambda n: ("job", {}, f"{n}% done"),
    "fan-out": lambda n: ("tag", {"id": n}, '{"error": null}'),
    "paging": lambda n: ("next", {}, "clicked") if n % 2 else ("read", {}, f"page {n}"),
    "edit and test": lambda n: edit(n) if n % 2 else ("test", {}, "all passed"),
    "fewer failures": lambda n: edit(n) if n % 2 else ("test", {}, f"Error: {99 - n} tests failed"),
    "sleep and look": lambda n: ("sleep", {"seconds": 5}, "") if n % 2 else ("inbox", {}, "[]"),
    "parallel twins": lambda n: [("roll", {"n": n}, "6")] * 12,
}


@pytest.mark.parametrize("name", STUCK)
def test_a_stuck_run_is_nudged_once_and_then_stopped(name):
    turn, expected = STUCK[name]
    assert events(turn) == expected


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_run_is_left_alone(name):
    assert events(HEALTHY[name], turns=30) == {}


def test_a_log_with_no_marks_is_stopped_with_a_reason_until_the_user_writes():
    messages = transcript(*[("send", {}, "ok")] * 10)
    for verdict in LoopDetector().check(messages), asyncio.run(LoopDetector().acheck(messages)):
        assert verdict.action == "stop"
        assert "`send` gave the same result 10 times" in verdict.advice
    assert LoopDetector().check([*messages, HumanMessage("Go on.")]).action == "continue"


def test_polish_is_opt_in_and_about_one_file_and_the_last_ten_calls():
    def padding(n):
        return edit(n, "padding: {}px")

    polish = LoopDetector(polish=True)
    assert events(padding, polish, 12) == {3: "polish"}
    assert events(padding, turns=12) == {}
    assert events(edit, polish, 12) == {}
    assert events(lambda n: edit(n, "gap: {}px", f"{n}.css"), polish, 12) == {}
    assert events(lambda n: edit(n) if n % 5 else padding(n), polish, 20) == {}


def test_a_decider_is_asked_only_on_suspicion_and_can_only_nudge():
    def vague(n):
        return "search", {"q": f"try {n}"}, "[]"

    sure = Static({"loops.stuck": 0.9, "loops.repeating": 0.9})
    assert events(HEALTHY["progress"], LoopDetector(sure), 12) == {}
    assert sure.requests == []
    assert events(vague, LoopDetector(sure), 20) == {4: "stalled"}
    assert sure.requests[0]["state"]["latest calls"][-1] == {
        "tool": "search",
        "arguments": {"q": "try 4"},
        "result": "[]",
    }
    assert events(vague, LoopDetector(Static()), 12) == {}


def test_a_broken_decider_lets_the_run_go_on():
    messages = transcript(*[("search", {"q": n}, "[]") for n in range(4)])
    verdict = LoopDetector(Static({"loops.stuck": lambda state: 1 / 0})).check(messages)
    assert (verdict.action, verdict.judge) == ("continue", "fallback")
