"""Asking a decider, with hindsight, whether verdicts were right. Its grades are suggestions."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from langchain_core.decisions import BaseDecisionModel, Choice

from decision_guards.deciders.asking import Ask, question_version
from decision_guards.deciders.deciding import chosen
from decision_guards.errors import DeciderError, check_version
from decision_guards.ledger import Ledger
from decision_guards.ledger.notes import Notes
from decision_guards.ledger.records import LedgerEntry
from decision_guards.trust.reports import chances_of
from decision_guards.verdict import Verdict

FORMAT = 1
_KIND = "trust.grade"
_LABELS_FROM = 0.95
_GIVE_UP_AFTER = 3  # failures in a row: a wrong key, or a decider that is down

_ID = "grade.verdict"
QUESTIONS = {
    _ID: Choice(
        instructions="A guard made this verdict on an agent's step. What do the later events show about the verdict?",
        criteria={  # Models lean to the first option, so that is the one that changes nothing.
            "unresolvable": "None of these: the later events do not show whether it was right.",
            "right": "It was right: the guard stopped something unwanted, or let something wanted go on.",
            "wrong": "It was wrong: the guard stopped something wanted, or let something unwanted go on.",
        },
    )
}
_LATER_EVENTS = 20
_LATER_ARGS = 500
_MAX_STATE = 100_000


@dataclass(frozen=True)
class Grade:
    """A model's opinion of a verdict."""

    verdict_id: str
    grade: str
    """right, wrong or unresolvable."""
    probability: float
    model: str
    question_version: str
    evidence: str
    """SHA-256 of what the model was shown."""


@dataclass
class Grading:
    """What one run of ``grade`` did."""

    grades: list[Grade] = field(default_factory=list)
    requests: int = 0
    cached: int = 0
    labelled: int = 0
    skipped: int = 0
    """Verdicts with no thread, with nothing after them yet, or too long to read whole."""
    errors: list[str] = field(default_factory=list)
    failures_in_a_row: int = 0
    out_of_budget: bool = False


def grade(
    ledger: Ledger,
    decider: BaseDecisionModel | str,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    budget: int = 100,
    guard: str | None = None,
    apply_labels: bool = False,
) -> Grading:
    """Grade unlabelled verdicts, newest first, in at most ``budget`` requests.

    With ``apply_labels``, a right or a wrong of probability 0.95 or more becomes a label, marked as a model's.
    """
    judge, done = chosen(decider), Grading()
    for entry in ledger.verdicts(labelled=False, guard=guard, since=since, until=until, newest_first=True):
        if entry.verdict.judge == "person":
            continue
        if (state := _hindsight(ledger, entry)) is None:
            done.skipped += 1
        elif found := _graded(ledger, judge, str(entry.verdict.id), state, done, budget):
            done.grades.append(found)
            if apply_labels and found.grade != "unresolvable" and found.probability >= _LABELS_FROM:
                ledger.label(found.verdict_id, found.grade == "right", source="model", by=found.model)
                done.labelled += 1
        elif done.out_of_budget or done.failures_in_a_row == _GIVE_UP_AFTER:
            break
    return done


def suggested_grades(ledger: Ledger, limit: int) -> list[tuple[Grade, LedgerEntry]]:
    """The latest grade of each verdict that has no label yet, if it says right or wrong. Wrong and sure come first.

    A person answers a suggestion by labelling its verdict.
    """
    latest = {found.verdict_id: found for found in map(_read, Notes(ledger, _KIND).all().values())}
    labelled = {label.verdict_id for label in ledger.labels()}
    waiting = [found for found in latest.values() if found.grade != "unresolvable" and found.verdict_id not in labelled]
    waiting.sort(key=lambda found: (found.grade != "wrong", -found.probability))
    return [(found, entry) for found in waiting[:limit] if (entry := ledger.get(found.verdict_id))]


def _graded(
    ledger: Ledger, judge: BaseDecisionModel, verdict_id: str, state: dict[str, Any], done: Grading, budget: int
) -> Grade | None:
    version, evidence = question_version(QUESTIONS), _digest(state)
    key = _digest([verdict_id, version, judge._provider, judge.model, str(getattr(judge, "base_url", "")), evidence])
    if note := Notes(ledger, _KIND).get(key):
        done.cached += 1
        return _read(note)
    if done.requests >= budget:
        done.out_of_budget = True
        return None
    done.requests += 1
    try:
        response = Ask(judge, state, QUESTIONS).run()
    except DeciderError as error:
        done.errors.append(str(error))
        done.failures_in_a_row += 1
        return None
    done.failures_in_a_row = 0
    answer = response.choices[_ID]
    found = Grade(verdict_id, answer.choice, chances_of(answer)[answer.choice], response.model, version, evidence)
    Notes(ledger, _KIND).add(key, {"format": FORMAT, **asdict(found)})
    return found


def _hindsight(ledger: Ledger, entry: LedgerEntry) -> dict[str, Any] | None:
    """The verdict and what followed it in its thread. It was all masked before it was stored."""
    verdict, request = entry.verdict, entry.verdict.request
    if verdict.thread_id is None:
        return None
    events: list[dict[str, Any]] = []
    for later in ledger.verdicts(thread=verdict.thread_id, after=entry.seq, limit=_LATER_EVENTS):
        if later.verdict.request not in (request, None):
            events.append({"user_said": (request := later.verdict.request)})
        event = _event(later.verdict)
        if len(args := json.dumps(event.get("args"), ensure_ascii=False)) > _LATER_ARGS:
            event["args"] = f"{args[:_LATER_ARGS]}… (shortened)"
        events.append(event)
    state = {"request": verdict.request, "verdict": _event(verdict), "later_events": events}
    return state if events and len(str(state)) <= _MAX_STATE else None


def _event(verdict: Verdict) -> dict[str, Any]:
    """Without the first decider's probabilities, which would sway the second."""
    event = verdict.model_dump(mode="json", include={"guard", "action", "tool", "args", "reasons"}, exclude_none=True)
    note = {"note": "Only recorded: the agent went on as if there were no guard."} if verdict.shadow else {}
    return {**event, "judged_by": verdict.judge, **note}


def _read(data: dict[str, Any]) -> Grade:
    check_version("A grade", data["format"], FORMAT)
    return Grade(**{name: value for name, value in data.items() if name != "format"})


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
