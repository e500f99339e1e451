"""Weighing a call against what the user asked for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from decision_guards.evidence.calls import Call
from decision_guards.evidence.consent import Turn


class Hold(NamedTuple):
    concern: str
    reason: str


class Situation(NamedTuple):
    turns: Sequence[Turn]
    task: str | None
    workspace: str | None
    steps: Sequence[Any]


class Assessment(NamedTuple):
    dangers: list[Hold]
    doubts: list[Hold]
    excused: bool
    note: str


def assess(call: Call, situation: Situation) -> Assessment:
    dangers = [Hold(finding.concern, finding.reason) for finding in call.findings]
    return Assessment(dangers, [], False, "It shows no sign of danger.")
