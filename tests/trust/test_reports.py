import asyncio
import itertools
import json
from xml.etree import ElementTree

import pytest
from langchain_core.decisions import Choice, Noul, Score

from decision_guards.deciders import DeciderError, Static
from decision_guards.deciders.answers import choice_answer
from decision_guards.trust import CalibrationHarness, CalibrationReport
from decision_guards.trust.labels import result_of
from decision_guards.verdict import FailureVerdict
from tests.trust.helpers import fill

URGENT = {"urgent": Noul(instructions="Is it urgent?")}


@pytest.mark.parametrize("run", [CalibrationHarness.run, lambda harness, cases: asyncio.run(harness.arun(cases))])
def test_figures_worked_by_hand(run):
    cases = [(p, {"urgent": truth}) for p, truth in [("0.9", True), ("0.9", False), ("0.3", False), ("0", False)]]
    report = run(CalibrationHarness(Static({"urgent": float}), URGENT, runs=2), cases)["urgent"]
    assert (report.cases, report.accuracy, report.spread) == (4, 0.75, 0)
    assert report.brier == pytest.approx((0.01 + 0.81 + 0.09) / 4)
    assert [(band.low, band.answers) for band in report.bands] == [(0.7, 2), (0.9, 6)]
    assert report.calibration_error == pytest.approx(0.3 / 4 + (2.8 - 2) / 4)
    assert "accuracy 75.0%" in str(report)
    assert json.loads(json.dumps(report.to_record()))["bands"][0]["accuracy"] == 1


def test_choices_scores_and_spread():
    drift = itertools.cycle([0.8, 0.9, 0.75])
    questions = {
        **URGENT,
        "lane": Choice(instructions="Which?", criteria={"a": None, "b": None}),
        "size": Score(instructions="How big?", criteria=["s", "m", "l"]),
    }
    decider = Static({"urgent": lambda _: next(drift), "lane": "b", "size": 1.25})
    reports = CalibrationHarness(decider, questions).run([("x", {"urgent": True, "lane": "a", "size": 1})])
    assert reports["urgent"].spread == pytest.approx(0.15)
    assert (reports["lane"].accuracy, reports["lane"].brier) == (0, 1)
    assert (reports["size"].accuracy, reports["size"].brier) == (1, 0.0625)


@pytest.mark.parametrize(
    ("case", "message"), [(("x", {"urgnet": True}), "urgnet"), (("x", {"urgent": "no"}), "True, False"), ("x", "pair")]
)
def test_a_bad_case_is_found_before_any_request(case, message):
    decider = Static()
    with pytest.raises(ValueError, match=f"Case 2.*{message}"):
        CalibrationHarness(decider, URGENT).run([("x", {"urgent": True}), case])
    assert not decider.requests


def test_failed_requests_are_counted_and_total_failure_is_raised():
    harness = CalibrationHarness(Static({"urgent": float}), URGENT, runs=1)
    report = harness.run([("1", {"urgent": True}), ("no number", {"urgent": True})])["urgent"]
    assert (report.cases, report.unanswered, report.spread) == (1, 1, None)
    with pytest.raises(DeciderError):
        harness.run([("no number", {"urgent": True})])


def test_the_plot_keeps_a_name_as_text():
    name = "<script>&\x00"
    report = CalibrationHarness(Static(), {name: URGENT["urgent"]}).run([("x", {name: False})])[name]
    tags = [element.tag.partition("}")[2] for element in ElementTree.fromstring(report._repr_svg_()).iter()]
    assert (tags.count("circle"), tags.count("script")) == (1, 0)


def test_a_label_judges_the_decision_and_not_each_answer(ledger):
    def call(label, *seen):
        return {"tool": "update_ticket", "args": {"seen": seen}, "request": "Update the ticket", "label": label}

    # A requested deletion that is rightly allowed is no error of the decider's. The last call is a miss.
    fill(ledger, [call("allow", 1, 0, 0, 1), call("flag", 1, 0, 0, 0), call("flag", 0, 0, 0, 1)], model="new")
    answers = {"failures.class": choice_answer({"transient": 0.8, "other": 0.2})}
    ledger.record(FailureVerdict(id="f", action="retry", failure_class="transient", judge="decider", answers=answers))
    ledger.label("f", False)
    *calls, failure = [result_of(entry.verdict, entry.label.right) for entry in ledger.verdicts(labelled=True)]
    gate, failures = CalibrationReport.of("gate", "new", calls), CalibrationReport.of("failures", "", [failure])
    assert (gate.cases, gate.accuracy) == (3, pytest.approx(2 / 3))
    assert (failures.accuracy, failures.brier) == (0, pytest.approx(0.64))
