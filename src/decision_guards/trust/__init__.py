"""Trust that is measured: calibration, and tiers of deciders."""

from typing import TYPE_CHECKING

from decision_guards.lazy import on_first_use

if TYPE_CHECKING:
    from decision_guards.trust.calibrating import calibrate
    from decision_guards.trust.harness import CalibrationHarness
    from decision_guards.trust.reports import CalibrationReport
    from decision_guards.trust.scoring import evaluate
    from decision_guards.trust.tiers import Tiers

__all__ = ["CalibrationHarness", "CalibrationReport", "Tiers", "calibrate", "evaluate"]

# Reading a file of runs or labels should not load the ledger's database library.
__getattr__, __dir__ = on_first_use(
    __name__,
    {
        "trust.calibrating": "calibrate",
        "trust.harness": "CalibrationHarness",
        "trust.reports": "CalibrationReport",
        "trust.scoring": "evaluate",
        "trust.tiers": "Tiers",
    },
)
