"""Trust: how well deciders have done, and the promotions and grades that wait for a person."""

from base64 import b64encode
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel, StrictBool

from decision_guards.console.activity import in_brief, in_full
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import Entry
from decision_guards.trust import models, windows
from decision_guards.trust.fitting import side_by_side
from decision_guards.trust.grading import suggested_grades
from decision_guards.trust.labels import trial_of, version_of
from decision_guards.trust.planted import why_halted
from decision_guards.trust.reports import CalibrationReport, Trial
from decision_guards.trust.snapshot import latest_snapshot

_GRADES = 25
_LATER_STEPS = 5


class _Promotion(BaseModel):
    key: str
    approve: StrictBool


class _ModelReview(BaseModel):
    version: str
    approve: StrictBool


class _Shown(BaseModel):
    shown: set[str]


class _Labelled(NamedTuple):
    action: str
    confidence: float
    """The decider's probability that this action was called for. At the gate's thresholds it may be under a half."""
    right: bool


class Trust:
    """Reads what deciders have earned, and gives the approvals of the person named ``by``."""

    def __init__(self, ledger: Ledger, by: str | None) -> None:
        self._ledger, self._by = ledger, by

    def describe(self, query: dict[str, Any]) -> dict[str, Any]:
        """A report for each guard, model and wording that people have labelled, the tiers, and the first grades."""
        groups: dict[tuple[str, str, str], list[_Labelled]] = defaultdict(list)
        by_models = 0
        for entry in self._ledger.verdicts(judge="decider", labelled=True, newest_first=True):
            verdict, label = entry.verdict, entry.label
            if label is None or label.source == "model":
                by_models += 1
            elif trial := trial_of(verdict, right=True):  # its truth is then what the guard did
                labelled = _Labelled(verdict.action, trial.runs[0][trial.truth], label.right)
                groups[verdict.guard, *version_of(verdict)].append(labelled)
        return {
            "reports": [_report(*key, groups[key]) for key in sorted(groups, key=lambda key: key[0])],
            "model_labels": by_models,
            "models": [_waiting(one) for one in models.trainings(self._ledger) if one.status == "waiting"],
            "halted": why_halted(self._ledger),
            "standings": windows.standings(self._ledger),
            "promise": latest_snapshot(self._ledger).promise._asdict(),
            **self.next_grades({"shown": []}),
        }

    def next_grades(self, body: dict[str, Any]) -> dict[str, Any]:
        """Suggested grades, other than those ``shown``. A person answers one by marking its verdict."""
        shown = _Shown.model_validate(body).shown
        waiting = suggested_grades(self._ledger, len(shown) + _GRADES + 1)
        fresh = [(grade, entry) for grade, entry in waiting if grade.verdict_id not in shown]
        return {
            "grades": [{**asdict(g), "verdict": in_full(e), "later": self._later(e)} for g, e in fresh[:_GRADES]],
            "more_grades": len(fresh) > _GRADES,
        }

    def promote(self, body: dict[str, Any]) -> list[dict[str, Any]]:
        """Approve or decline a promotion, and give the new standings."""
        promotion = _Promotion.model_validate(body)
        if promotion.approve:
            windows.approve(self._ledger, promotion.key, by=self._by)
        else:
            windows.decline(self._ledger, promotion.key)
        return windows.standings(self._ledger)

    def review_model(self, body: dict[str, Any]) -> None:
        """Approve a learned model, which puts it in use, or decline it."""
        answer = _ModelReview.model_validate(body)
        models.review(self._ledger, answer.version, approve=answer.approve, by=self._by)

    def _later(self, entry: Entry) -> list[dict[str, Any]]:
        later = self._ledger.verdicts(thread=entry.verdict.thread_id or "", after=entry.seq, limit=_LATER_STEPS)
        return [{**in_brief(step), "request": step.verdict.request} for step in later]


def _waiting(training: models.Training) -> dict[str, Any]:
    record = training.to_record()
    return {**record, "table": side_by_side(record["new"], record["current"])}


def _report(guard: str, model: str, wording: str, labels: list[_Labelled]) -> dict[str, Any]:
    """Judges the verdicts that were given, whatever the thresholds were: accuracy is the share labelled right."""
    trials = [Trial(label.right, [{True: label.confidence}]) for label in labels]
    brier = fmean((label.confidence - label.right) ** 2 for label in labels)
    report = replace(CalibrationReport.of(f"{guard} verdicts", model, trials), brier=brier)
    right = Counter(label.action for label in labels if label.right)
    totals = Counter(label.action for label in labels)
    actions = [{"action": action, "right": right[action], "labels": totals[action]} for action in sorted(totals)]
    return {**report.to_record(), "wording": wording, "actions": actions, "plot": _image(report.svg())}


def _image(svg: str) -> str:
    """For an ``img``, in which an SVG can run nothing."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
