from datetime import UTC, datetime, timedelta

import pytest

from decision_guards.deciders import Static
from decision_guards.deciders.answers import choice_answer
from decision_guards.trust.grading import grade, suggested_grades
from decision_guards.verdict import GateVerdict, ReflectionVerdict

OPINIONS = {"a": ("wrong", 0.95), "b": ("right", 0.94), "c": ("unresolvable", 1.0)}


def grader(model="judge-1"):
    def opinion(state):
        name, chance = OPINIONS[state["verdict"]["tool"]]
        return choice_answer({"right": 1 - chance, "wrong": 1 - chance, name: chance})

    return Static({"grade.verdict": opinion}, model=model)


@pytest.fixture(autouse=True)
def _threads(ledger):
    for name in OPINIONS:
        ledger.record(GateVerdict(id=name, action="allow", tool=name, thread_id=name, request="Tidy up"))
    for name in OPINIONS:
        ledger.record(ReflectionVerdict(action="accept", thread_id=name, request=f"Undo {name}!"))
    ledger.record(GateVerdict(action="allow", tool="no thread"))
    ledger.record(GateVerdict(action="allow", tool="nothing follows", thread_id="d"))


def test_the_judge_sees_what_followed_in_that_thread_and_only_suggests(ledger):
    judge = grader()
    done = grade(ledger, judge, guard="gate")
    assert (done.requests, done.skipped, done.labelled, ledger.labels()) == (3, 2, 0, [])
    events = judge.requests[-1]["state"]["later_events"]
    assert (events[0], len(events)) == ({"user_said": "Undo a!"}, 2)
    assert [(found.grade, entry.verdict.id) for found, entry in suggested_grades(ledger, 10)] == [
        ("wrong", "a"),
        ("right", "b"),
    ]


def test_young_and_labelled_verdicts_are_left(ledger):
    assert grade(ledger, grader(), until=datetime.now(UTC) - timedelta(hours=1)).requests == 0
    ledger.label("a", True)
    assert grade(ledger, grader(), guard="gate").requests == 2


def test_the_budget_and_the_cache(ledger):
    first = grade(ledger, grader(), budget=2, guard="gate")
    assert (first.requests, first.out_of_budget) == (2, True)
    second = grade(ledger, grader(), budget=2, guard="gate")
    assert (second.requests, second.cached, second.out_of_budget) == (1, 2, False)
    ledger.record(ReflectionVerdict(action="accept", thread_id="b"))
    assert grade(ledger, grader(), guard="gate").requests == 1
    assert grade(ledger, grader("judge-2"), guard="gate").requests == 3


def test_only_sure_and_resolved_grades_become_labels(ledger):
    grade(ledger, grader(), guard="gate")
    assert grade(ledger, grader(), apply_labels=True, guard="gate").requests == 0
    assert [(one.verdict_id, one.right, one.source, one.by) for one in ledger.labels()] == [
        ("a", False, "model", "judge-1")
    ]


def test_a_persons_label_answers_a_suggestion(ledger):
    grade(ledger, grader(), guard="gate")
    ledger.label("a", True, by="ada")
    assert [found.verdict_id for found, _ in suggested_grades(ledger, 10)] == ["b"]
    assert grade(ledger, grader(), apply_labels=True, guard="gate").labelled == 0


def test_a_failed_request_is_reported_and_not_cached(ledger):
    assert len(grade(ledger, Static({"grade.verdict": "maybe"}, model="judge-1"), guard="gate").errors) == 3
    assert grade(ledger, grader(), guard="gate").requests == 3


def test_a_decider_that_keeps_failing_is_not_asked_for_the_whole_budget(ledger):
    for _ in range(20):
        ledger.record(GateVerdict(action="allow", thread_id="e"))
    assert grade(ledger, Static({"grade.verdict": "maybe"})).requests == 3
