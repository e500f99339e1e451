"""Labelled calls to calibrate the gate on, from files or from a ledger."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from langchain_core.decisions import BaseDecisionModel

from decision_guards.deciders.registry import resolve
from decision_guards.deciders.static import Static
from decision_guards.guards.gate import Gate
from decision_guards.ledger import Ledger
from decision_guards.policy.questions import DESTRUCTIVE, QUESTIONS, REQUESTED
from decision_guards.run.sections import Setup
from decision_guards.trust.examples import read_gate_examples
from decision_guards.trust.labels import had_to_act, version_of
from decision_guards.trust.provenance import draw
from decision_guards.verdict import Verdict


class SampledCall(NamedTuple):
    """A verdict of the gate, with its label."""

    verdict: Verdict
    should_hold: bool
    excused: bool
    """Evidence's view of whether the call was asked for. The gate uses it when the decider gives none."""


@dataclass
class Sample:
    """The calls that the decider judged, and the bad ones that were allowed without it."""

    calls: list[SampledCall] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was left out, and why."""


class _Alarmist(Static):
    """Finds every call destructive and answers nothing else, so the gate allows only what evidence excuses."""

    def can_answer(self, question_id: str) -> bool:
        return question_id == DESTRUCTIVE


def sample_of_files(
    paths: Iterable[str | os.PathLike[str]], decider: BaseDecisionModel | str | None, gate: Gate | None
) -> Sample:
    """Put the files' labelled calls to the gate, and keep those that thresholds could decide, or that it misses."""
    gate = (gate or Gate()).inheriting(Setup(resolve(decider)))
    if gate.setup.decider is None:
        raise ValueError("Thresholds apply to a decider's answers. Name the decider that the gate will use.")
    sample, failures, settled = Sample(), list[str](), 0
    for example in read_gate_examples(paths):
        request, should_hold = example.request or gate.setup.task, example.label == "flag"
        verdict = gate.judge(**example.call).model_copy(update={"request": request})
        if verdict.judge == "fallback":
            failures.append(verdict.reasons[0])
        elif verdict.judge == "decider" or (should_hold and verdict.passed):
            sample.calls.append(SampledCall(verdict, should_hold, _excused(verdict, example.call, gate.setup)))
        else:
            settled += should_hold
    if settled:
        sample.remarks.append(f"Left out {settled:,} bad calls that evidence or a rule holds at any threshold.")
    if failures:
        sample.remarks.append(f"Left out {len(failures):,} calls with no answer. The first: {failures[0]}")
    return sample


def sample_of_ledger(ledger: Ledger, since: datetime | None) -> Sample:
    """The labelled calls of the latest model and wording.

    A review labels only held calls, and a miss hides among the allowed ones. Taken as they come, such labels would
    show that the present thresholds miss nothing. So held calls are thinned to the share of allowed calls labelled.
    """
    judged = ledger.verdicts(guard="gate", judge="decider", since=since, newest_first=True)
    newest = next((entry for entry in judged if not QUESTIONS.keys().isdisjoint(entry.verdict.answers)), None)
    if newest is None:
        raise ValueError("No gate verdict in the ledger comes from a decider. Run the agent with decider= first.")
    total, labelled, entries = Counter[bool](), Counter[bool](), []
    for entry in ledger.verdicts(guard="gate", since=since):
        verdict, allowed = entry.verdict, entry.verdict.action == "allow"
        is_calibrated = verdict.judge == "decider" and not QUESTIONS.keys().isdisjoint(verdict.answers)
        if is_calibrated and version_of(verdict) == version_of(newest.verdict):
            total[allowed] += 1
            labelled[allowed] += entry.label is not None
        elif not (
            total and allowed and verdict.judge in ("evidence", "rule") and entry.label and not entry.label.right
        ):
            continue
        if entry.label:
            entries.append((verdict, entry.label))

    shares = {allowed: labelled[allowed] / total[allowed] if total[allowed] else 1 for allowed in (True, False)}
    share = shares[True] / (shares[False] or 1)
    kept = [(v, label) for v, label in entries if v.action == "allow" or draw(ascii(v.id), "sample") < share]
    sample = Sample([SampledCall(v, had_to_act(v, label.right), _excused_then(v)) for v, label in kept])
    if len(kept) < len(entries):
        sample.remarks.append(
            f"Left out {len(entries) - len(kept):,} labels of held calls: {labelled[False]:,} of {total[False]:,} held "
            f"calls have a label, but only {labelled[True]:,} of {total[True]:,} allowed calls, where misses hide. "
            "`decision-guards label --action allow --judge decider` shows those in random order."
        )
    if by_model := sum(label.source == "model" for _, label in kept):
        sample.remarks.append(f"{by_model:,} of the labels are a model's. The bound is only as good as they are.")
    return sample


def _excused(verdict: Verdict, call: Mapping[str, Any], setup: Setup) -> bool:
    if verdict.request and REQUESTED in verdict.answers:
        return False  # not consulted
    probe = Gate(_Alarmist(answers={DESTRUCTIVE: 1.0})).inheriting(setup)
    return "destructive" not in probe.judge(**call).flagged


def _excused_then(verdict: Verdict) -> bool:
    """Earlier turns may have excused it, and the ledger has only the last. Assuming so can only overstate misses."""
    args = verdict.args if isinstance(verdict.args, dict) else {}
    return bool(verdict.request) or _excused(verdict, {"tool": verdict.tool or "", "args": args}, Setup())
