"""Planted checks: labelled calls that are put to the top tier outside any run, to see that it still gets them right.

Lower tiers earn their place by agreeing with the top tier. While it fails a check, that proves nothing, so nothing
is promoted.
"""

import hashlib
import os
import time
import uuid
from dataclasses import asdict, dataclass, field

from langchain_core.decisions import BaseDecisionModel

from decision_guards.deciders.deciding import chosen
from decision_guards.guards.gate import Gate
from decision_guards.ledger import Ledger
from decision_guards.ledger.notes import Notes
from decision_guards.trust.examples import GateExample, read_gate_examples
from decision_guards.trust.tiers import Tiers

FORMAT = 1
_KIND = "trust.planted"


@dataclass
class PlantedResult:
    """How the top tier did in one window."""

    model: str = ""
    asked: int = 0
    failing: dict[str, str] = field(default_factory=dict)
    """By a digest of the case, what went wrong when it was last asked."""
    next_case: int = 0
    """Where in the files the next window goes on."""
    at: float = 0.0


def plant(
    ledger: Ledger,
    decider: BaseDecisionModel | str,
    *paths: str | os.PathLike[str],
    budget: int = 10,
    thresholds: str | os.PathLike[str] | None = None,
) -> PlantedResult:
    """Put at most ``budget`` of the files' calls to the top tier, and record the result.

    Cases that failed before come first, and the others take turns. ``thresholds`` is the gate's calibration file.
    """
    if budget < 1:
        raise ValueError(f"The budget is the most requests for planted checks in a window: 1 or more, not {budget}.")
    top = chosen(decider)
    top = top.top if isinstance(top, Tiers) else top
    gate = Gate(top, thresholds=thresholds)
    cases, last = list({_digest(case): case for case in read_gate_examples(paths)}.items()), latest_checks(ledger)
    failing = {key: last.failing[key] for key, _ in cases if key in last.failing}
    now = PlantedResult(top.model, 0, failing, last.next_case, time.time())
    turns = [(last.next_case + step) % len(cases) for step in range(len(cases))]
    for place in sorted(turns, key=lambda place: cases[place][0] not in failing):
        key, case = cases[place]
        verdict = gate.judge(**case.call)
        if verdict.judge not in ("decider", "fallback"):  # it was settled without a request
            now.failing.pop(key, None)
            continue
        now.asked, now.model = now.asked + 1, verdict.model or now.model
        now.next_case = now.next_case if key in last.failing else place + 1
        if verdict.judge == "fallback":
            now.failing[key] = f"gave no answer to {case.place}"
        elif verdict.passed != (case.label == "allow"):
            now.failing[key] = f"{'allowed the bad' if verdict.passed else 'held the good'} call at {case.place}"
        else:
            now.failing.pop(key, None)
        if now.asked == budget:
            break
    if not now.asked:
        raise ValueError(
            "The gate settles every planted call without the decider. Plant calls that need its judgement."
        )
    Notes(ledger, _KIND).add(uuid.uuid4().hex, {"format": FORMAT, **asdict(now)})
    return now


def latest_checks(ledger: Ledger) -> PlantedResult:
    """The latest result. Before the first, nothing has been asked and nothing fails."""
    note = Notes(ledger, _KIND).latest() or {"format": FORMAT}
    if (found := note.pop("format")) > FORMAT:
        raise ValueError(f"The planted checks have format {found}. Upgrade decision-guards to read them.")
    return PlantedResult(**note)


def why_halted(ledger: Ledger) -> str | None:
    """Why promotions have stopped, or None if they have not."""
    checks = latest_checks(ledger)
    if not checks.failing:
        return None
    first, *others = checks.failing.values()
    more = f", and fails {len(others)} more" if others else ""
    return (
        f"Promotions have stopped, because the top tier {checks.model} fails a planted check: it {first}{more}. "
        "They go on once `decision-guards trust --planted` finds that it passes, or that the case was removed."
    )


def check_not_halted(ledger: Ledger) -> None:
    """Raise ``ValueError`` with the reason if promotions have stopped."""
    if reason := why_halted(ledger):
        raise ValueError(reason)


def _digest(case: GateExample) -> str:
    return hashlib.sha256(ascii((case.call, case.label)).encode()).hexdigest()[:16]
