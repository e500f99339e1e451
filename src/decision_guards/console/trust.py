"""Trust: how well deciders have done, and the promotions and grades that wait for a person."""

from base64 import b64encode
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, StrictBool

from decision_guards.console.activity import in_full
from decision_guards.console.web import person
from decision_guards.ledger import Ledger
from decision_guards.trust import windows
from decision_guards.trust.grading import suggested_grades
from decision_guards.trust.labels import calibration_reports

_GRADES = 25


class _Promotion(BaseModel):
    key: str
    approve: StrictBool


class Trust:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def describe(self, query: dict[str, Any]) -> dict[str, Any]:
        """A grade is answered by marking its verdict, so the label is what the person saw, not a later grade."""
        grades = suggested_grades(self._ledger, _GRADES + 1)
        return {
            "reports": [{**r.to_record(), "plot": _image(r.svg())} for r in calibration_reports(self._ledger)],
            "standings": windows.standings(self._ledger),
            "grades": [{**asdict(grade), "verdict": in_full(entry)} for grade, entry in grades[:_GRADES]],
            "more_grades": len(grades) > _GRADES,
        }

    def promote(self, body: dict[str, Any]) -> list[dict[str, Any]]:
        promotion = _Promotion.model_validate(body)
        if promotion.approve:
            windows.approve(self._ledger, promotion.key, by=person())
        else:
            windows.decline(self._ledger, promotion.key)
        return windows.standings(self._ledger)


def _image(svg: str) -> str:
    """For an ``img``, in which an SVG can run nothing."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
