"""Whether a tool's output is a failure, and of which class."""

from decision_guards.evidence.failures.diagnosis import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
