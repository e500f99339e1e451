"""Trust that is measured: calibration, tiers of deciders, and grading with hindsight."""

from decision_guards.trust.calibrating import calibrate
from decision_guards.trust.grading import grade, suggested_grades
from decision_guards.trust.harness import CalibrationHarness
from decision_guards.trust.labels import calibration_reports
from decision_guards.trust.reports import CalibrationReport
from decision_guards.trust.scoring import evaluate
from decision_guards.trust.tiers import Tiers
from decision_guards.trust.windows import approve, close_window, decline, pending_promotions, standings

__all__ = [
    "CalibrationHarness",
    "CalibrationReport",
    "Tiers",
    "approve",
    "calibrate",
    "calibration_reports",
    "close_window",
    "decline",
    "evaluate",
    "grade",
    "pending_promotions",
    "standings",
    "suggested_grades",
]
