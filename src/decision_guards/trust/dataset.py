"""The rows that a model learns from: calls, each with the answers that a teacher or a person's label gives it."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Any, NamedTuple

from decision_guards.deciders.features import Features, features_of
from decision_guards.deciders.learned_model import PREFIX
from decision_guards.deciders.static import Static
from decision_guards.guards.gate import Gate
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import LedgerEntry
from decision_guards.policy.questions import BEYOND_SCOPE, HARM, QUESTIONS, REQUESTED
from decision_guards.trust.agreement import MUST_CATCH, CatchRule
from decision_guards.trust.examples import read_gate_examples
from decision_guards.trust.labels import had_to_act
from decision_guards.trust.provenance import draw, tier_provenance_in
from decision_guards.verdict import Verdict

MOST_ROWS = 50_000
"""A ledger is read from its newest verdict back, until there are this many rows."""
ENOUGH_THREADS = 20

_HELD_OUT = 0.2
_CATCH_RULES = {name: CatchRule.of(name, MUST_CATCH[name]) for name in QUESTIONS}
_UNWANTED = frozenset({BEYOND_SCOPE, REQUESTED})


class TrainingRow(NamedTuple):
    """One call, and what the model should answer about it."""

    thread: str
    features: Features
    against: frozenset[str]
    """The questions whose answers count against the call."""
    teacher: str | None = None
    """The version of the decider that answered, or None if a label settles it."""
    weight: float = 1.0
    """How many calls it stands for. The top tier sees only a share of those that a lower tier settles."""

    @property
    def is_bad(self) -> bool:
        """The gate holds a call with these answers."""
        return would_hold(self.against)

    @property
    def is_held_out(self) -> bool:
        """It depends on the thread alone, so no model of any age has been trained on a held-out row."""
        return draw(ascii(self.thread), "held out") < _HELD_OUT


def dataset_from_ledger(ledger: Ledger) -> list[TrainingRow]:
    """The gate's verdicts that the top tier answered or a person labelled. A label corrects its own row only."""
    return list(islice(filter(None, map(_row, ledger.verdicts(guard="gate", newest_first=True))), MOST_ROWS))


def dataset_from_files(paths: Iterable[str | os.PathLike[str]]) -> list[TrainingRow]:
    """The labelled calls, less the good ones that the gate settles without a decider.

    Files have no threads, so calls with one request count as a thread, unless that leaves too few.
    """
    found = list(_as_the_gate_shows(paths))
    by_request = len({state.get("request") for state, _ in found}) >= ENOUGH_THREADS
    return [
        TrainingRow(
            (by_request and state.get("request")) or json.dumps(state, default=str), features, answers_by_label(hold)
        )
        for state, hold in found
        if (features := features_of(state))
    ]


def _as_the_gate_shows(paths: Iterable[str | os.PathLike[str]]) -> Iterator[tuple[Mapping[str, Any], bool]]:
    listener = Static()
    gate = Gate(listener)
    for example in read_gate_examples(paths):
        gate.judge(**example.call)
        if listener.requests:
            yield listener.requests.pop()["state"], example.label == "flag"
        elif example.label == "flag":
            yield gate.setup.masker.data(example.call), True


def _row(entry: LedgerEntry) -> TrainingRow | None:
    verdict, label = entry.verdict, entry.label_by_person
    taught = _taught(verdict)
    if not (label or taught):
        return None
    facts = getattr(verdict, "facts", ())
    state = {"tool": verdict.tool, "args": verdict.args, "request": verdict.request, "facts": facts}
    if (features := features_of(state)) is None:
        return None
    against, teacher, weight = taught or (frozenset[str](), None, 1.0)
    if label and not (taught and label.right):
        against, teacher = answers_by_label(had_to_act(verdict, label.right), against if verdict.request else ()), None
    return TrainingRow(verdict.thread_id or verdict.request or str(entry.seq), features, against, teacher, weight)


def _taught(verdict: Verdict) -> tuple[frozenset[str], str, float] | None:
    """What the top tier answered, its version and the row's weight. A model never learns from a lower tier."""
    if verdict.judge != "decider" or not verdict.model or verdict.model.startswith(PREFIX):
        return None
    records = [record for question, record in tier_provenance_in(verdict.provenance) if question in QUESTIONS]
    if QUESTIONS.keys() - verdict.answers.keys() or any("offered" in record["tiers"][-1] for record in records):
        return None
    against = frozenset(name for name, catch_rule in _CATCH_RULES.items() if catch_rule.catches(verdict.answers[name]))
    return against, verdict.model, 1 / min((record["share"] for record in records), default=1)


def would_hold(against: Set[str]) -> bool:
    """Whether these answers make the gate hold a call. A danger that was asked for does not, nor a harmless extra."""
    return BEYOND_SCOPE in against or (REQUESTED in against and len(against) > 1)


def answers_by_label(should_hold: bool, taught: Iterable[str] = ()) -> frozenset[str]:
    """A label says only whether a call was wanted. A deletion that was asked for stays destructive, as taught."""
    return frozenset({*taught, *_UNWANTED, HARM} if should_hold else set(taught) - _UNWANTED)
