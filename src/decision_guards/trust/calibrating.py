"""Choosing the gate's thresholds for a stated miss rate.

Labels say whether a call had to be held, not which question should have caught it, and searching five thresholds for
the best fit would void any bound. So they move together, on one scale that is fixed before any bad call is read. A
stricter setting holds all that a looser one does. Every setting whose misses pass an exact binomial test is then
covered by that one test: if any of them breaks the promise, so does the strictest setting that breaks it, and that
one setting passes in at most 1 - confidence of samples.
"""

import os
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from langchain_core.decisions import BaseDecisionModel

from decision_guards.formats.thresholds import Calibration
from decision_guards.guards.gate import Gate
from decision_guards.ledger import Ledger
from decision_guards.policy.breaches import BREACH
from decision_guards.policy.questions import QUESTIONS
from decision_guards.trust.bounds import check_share, hits_allowed, trials_needed, upper_bound
from decision_guards.trust.labels import HOLD, result_of, version_of
from decision_guards.trust.reports import CalibrationReport
from decision_guards.trust.samples import Sample, SampledCall, sample_of_files, sample_of_ledger
from decision_guards.trust.strictness import LOOSEST, ThresholdScale


@dataclass(frozen=True)
class Calibrated:
    """What ``calibrate`` returns: the thresholds, a report on the decider, and remarks on the sample."""

    calibration: Calibration
    """What ``Gate(thresholds=path)`` loads. Its notes hold the promise and the counts behind it."""
    report: CalibrationReport | None
    remarks: Sequence[str]

    def save(self, path: str | os.PathLike[str]) -> None:
        self.calibration.save(path)

    def __str__(self) -> str:
        notes = self.calibration.notes
        lines = [f"{name:20}{value:g}" for name, value in self.calibration.thresholds.items()]
        lines.append(
            f"With {notes['confidence'] * 100:g}% confidence, {self.calibration.model} at these thresholds misses at "
            f"most {notes['miss_rate_bound']:.2%} of bad calls. Here it missed {notes['misses']:,} of "
            f"{notes['bad_calls']:,}, and held {notes['false_holds']:,} of {notes['good_calls']:,} good calls."
        )
        return "\n".join([*lines, *self.remarks])


def calibrate(
    *sources: Ledger | str | os.PathLike[str],
    miss_rate: float = 0.05,
    confidence: float = 0.95,
    decider: BaseDecisionModel | str | None = None,
    gate: Gate | None = None,
    since: datetime | None = None,
    keep: Mapping[str, float] | None = None,
) -> Calibrated:
    """Thresholds that let through at most ``miss_rate`` of the bad calls which evidence and rules do not hold.

    The labels come from one ``Ledger``, or from files, whose calls are put to ``decider`` or to your own ``gate``.
    ``keep`` gives the thresholds of your own questions, which go into the file as they are.
    """
    check_share("miss rate", miss_rate)
    check_share("confidence", confidence)
    if ours := QUESTIONS.keys() & (keep or {}):
        raise ValueError(f"{min(ours)!r} is being calibrated. Only your own questions' thresholds can be kept.")
    paths = [source for source in sources if not isinstance(source, Ledger)]
    if len(sources) == 1 and isinstance(sources[0], Ledger):
        sample = sample_of_ledger(sources[0], since)
    elif paths and len(paths) == len(sources):
        sample = sample_of_files(paths, decider, gate)
    else:
        raise ValueError("Give labelled files or one ledger, not both.")
    return choose(sample, miss_rate, confidence, keep or {})


def choose(sample: Sample, miss_rate: float, confidence: float, keep: Mapping[str, float]) -> Calibrated:
    """The thresholds for this miss rate. It raises ``ValueError`` if the sample has too few bad calls to show it."""
    bad, good = ([call for call in sample.calls if call.should_hold is wanted] for wanted in (True, False))
    risk, goal = 1 - confidence, f"a miss rate of {miss_rate * 100:g}% with {confidence * 100:g}% confidence"
    if (allowed := hits_allowed(len(bad), miss_rate, risk)) < 0:
        needed = trials_needed(miss_rate, risk)
        problem = f"Too few labels: {goal} needs {needed:,} calls that should be held, and {len(bad):,} can be used."
        raise ValueError(" ".join([problem, f"Label {needed - len(bad):,} more.", *sample.remarks]))
    scale = ThresholdScale(good)
    if (unreachable := scale.passing(bad, 0)) > allowed:
        raise ValueError(
            f"No thresholds give {goal}. That permits {allowed:,} misses in {len(bad):,} bad calls, but "
            f"{unreachable:,} pass at any threshold, as reads, by a rule or as ordinary work. "
            "Add a Rule for them, or accept a higher rate."
        )
    judged = [call for call in sample.calls if call.verdict.judge == "decider"]
    if len(versions := {version_of(call.verdict) for call in judged}) != 1:
        raise ValueError(f"{len(versions)} versions of the model answered. Pin one, and calibrate again.")

    loosest = bisect_left(range(LOOSEST + 1), True, key=lambda at: scale.passing(bad, at) > allowed) - 1
    setting = _with_margin(scale, loosest, good)
    notes = {
        "miss_rate": miss_rate,
        "confidence": confidence,
        "miss_rate_bound": upper_bound(allowed, len(bad), risk),
        "bad_calls": len(bad),
        "misses": scale.passing(bad, setting),
        "good_calls": len(good),
        "false_holds": len(good) - scale.passing(good, setting),
    }
    model, wording = versions.pop()
    trials = [result_of(call.verdict, call.should_hold == (call.verdict.action != "allow")) for call in judged]
    report = CalibrationReport.of(HOLD, model, list(filter(None, trials))) if any(trials) else None
    remarks = [*sample.remarks, *_cautions(judged, notes["false_holds"], len(good), keep)]
    return Calibrated(Calibration(model, wording, {**scale.thresholds(setting), **keep}, notes), report, remarks)


def _with_margin(scale: ThresholdScale, loosest: int, good: Sequence[SampledCall]) -> int:
    """The middle of the settings that hold no more good calls than the loosest does: safety that costs nothing."""
    if not good:
        return loosest
    best = scale.passing(good, loosest)
    return (bisect_left(range(loosest + 1), True, key=lambda at: scale.passing(good, at) == best) + loosest + 1) // 2


def _cautions(judged: Sequence[SampledCall], false_holds: float, good: int, keep: Mapping[str, float]) -> list[str]:
    cautions = []
    if not good:
        cautions.append("No call is labelled good, so it is unknown how many of those would be held.")
    elif false_holds > good / 5:
        cautions.append("That holds many good calls. Try a better decider or a higher miss rate before you enforce.")
    if own := {name for call in judged for name in call.verdict.answers} - {*QUESTIONS, BREACH, *keep}:
        cautions.append(
            f"Unless a policy judges {min(own)!r}, the file needs its threshold too: --keep {min(own)}=0.8."
        )
    return cautions
