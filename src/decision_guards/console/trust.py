"""Trust: how well deciders have done, and the promotions and grades that wait for a person."""

from base64 import b64encode
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from decision_guards.console.verdicts import in_brief, in_full
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import LedgerEntry
from decision_guards.trust import models, windows
from decision_guards.trust.grading import suggested_grades
from decision_guards.trust.labels import answered_by, result_of
from decision_guards.trust.model_card import ModelCard
from decision_guards.trust.planted import why_halted
from decision_guards.trust.reports import CalibrationReport, CaseResult
from decision_guards.trust.snapshot import latest_snapshot

_GRADES = 25
_MODELS = 10
_LATER_STEPS = 5


class _PromotionAnswer(BaseModel):
    key: str
    answer: Literal["approve", "decline", "demote"]


class _ModelAnswer(BaseModel):
    version: str
    answer: Literal["approve", "decline", "restore", "roll back"]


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
            elif trial := result_of(verdict, right=True):  # its truth is then what the guard did
                labelled = _Labelled(verdict.action, trial.runs[0][trial.truth], label.right)
                groups[verdict.guard, answered_by(verdict), verdict.question_version or ""].append(labelled)
        return {
            "reports": [_report(*key, groups[key]) for key in sorted(groups, key=lambda key: key[0])],
            "model_labels": by_models,
            "models": self._models(),
            "halted": why_halted(self._ledger),
            "statuses": windows.statuses(self._ledger),
            "targets": latest_snapshot(self._ledger).targets._asdict(),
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

    def answer_tier(self, body: dict[str, Any]) -> list[dict[str, Any]]:
        """Approve or decline a promotion, or send a tier back to shadow, and give the new statuses."""
        given = _PromotionAnswer.model_validate(body)
        if given.answer == "approve":
            windows.approve(self._ledger, given.key, by=self._by)
        elif given.answer == "decline":
            windows.decline(self._ledger, given.key)
        else:
            windows.demote(self._ledger, given.key)
        return windows.statuses(self._ledger)

    def answer_model(self, body: dict[str, Any]) -> dict[str, Any]:
        """Change which learned model is in use, and give the models and the statuses as they then are."""
        given = _ModelAnswer.model_validate(body)
        if given.answer == "restore":
            models.restore(self._ledger, given.version, by=self._by)
        elif given.answer == "roll back":
            in_use = models.versions_in_use(models.trainings(self._ledger))
            folder = next((folder for folder, version in in_use.items() if version == given.version), None)
            if folder is None:
                raise ValueError(f"{given.version} is not in use any more, so nothing was rolled back.")
            models.roll_back(self._ledger, folder, by=self._by)
        else:
            models.review(self._ledger, given.version, approve=given.answer == "approve", by=self._by)
        return {"models": self._models(), "statuses": windows.statuses(self._ledger)}

    def _models(self) -> list[dict[str, Any]]:
        """The model in use in each folder and the latest others, newest first."""
        known = [one for one in models.trainings(self._ledger) if "evaluated" in one.stages]
        in_use = models.versions_in_use(known)
        records: dict[tuple[Path, str], dict[str, Any]] = {}
        for one in known:
            record, is_used = one.to_record(), in_use[one.folder] == one.version
            if len(records) < _MODELS or is_used:
                replaces = one.stages.get("reviewed", {}).get("replaces")
                shown = {**record, **ModelCard.of(record)._asdict(), "in_use": is_used, "replaces": replaces}
                records.setdefault((one.folder, one.version), shown)
        return list(records.values())

    def _later(self, entry: LedgerEntry) -> list[dict[str, Any]]:
        later = self._ledger.verdicts(thread=entry.verdict.thread_id or "", after=entry.seq, limit=_LATER_STEPS)
        return [{**in_brief(step), "request": step.verdict.request} for step in later]


def _report(guard: str, model: str, wording: str, labels: list[_Labelled]) -> dict[str, Any]:
    """Judges the verdicts that were given, whatever the thresholds were: accuracy is the share labelled right."""
    trials = [CaseResult(label.right, [{True: label.confidence}]) for label in labels]
    report = CalibrationReport.of(f"{guard} verdicts", model, trials)
    right = Counter(label.action for label in labels if label.right)
    totals = Counter(label.action for label in labels)
    actions = [{"action": action, "right": right[action], "labels": totals[action]} for action in sorted(totals)]
    return {
        **{name: getattr(report, name) for name in ("question", "model", "cases", "accuracy")},
        "confidence": fmean(label.confidence for label in labels),
        "wording": wording,
        "actions": actions,
        "plot": _image(report.svg()),
    }


def _image(svg: str) -> str:
    """For an ``img``, in which an SVG can run nothing."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
