"""Trust that is measured: calibration, and tiers of deciders."""

from decision_guards.trust.calibrating import calibrate
from decision_guards.trust.harness import CalibrationHarness
from decision_guards.trust.reports import CalibrationReport
from decision_guards.trust.scoring import evaluate
from decision_guards.trust.tiers import Tiers

__all__ = ["CalibrationHarness", "CalibrationReport", "Tiers", "calibrate", "evaluate"]
