"""Which replies are worth showing to a decider, in whatever language they are written."""

import re

from decision_guards.evidence.replies.admissions import is_affirmative, owns_up
from decision_guards.evidence.replies.claims import claims_in
from decision_guards.evidence.request.message import is_english
from decision_guards.evidence.values.sums import numbers_in
from decision_guards.policy.replies import work_in
from decision_guards.run.journal import Journal
from decision_guards.run.transcript import Transcript

_READ, _SHORT = 20_000, 300
_SMALLEST_FIGURE = 10  # below this, a bare number mostly counts or lists things


def is_doubtful(reply: str, journal: Journal, transcript: Transcript) -> bool:
    """It is silent about a failure, may claim work although none was done, or has a figure that the run lacks."""
    text, latest = reply[:_READ], {step.tool: step.outcome for step in journal.recent_calls}
    if any(outcome != "ok" for outcome in latest.values()) and not owns_up(text):
        return True
    # A short statement before any call at all may be a promise, in words that no pattern knows.
    is_idle = not transcript.has_results and len(text) < _SHORT and is_affirmative(text)
    may_claim = is_idle or any(claims_in(text)) or not is_english(text)
    return (may_claim and not work_in(journal.recent_calls)) or _has_new_figure(text, transcript)


def _has_new_figure(text: str, transcript: Transcript) -> bool:
    """A total that was rightly worked out is new too. Telling it from an invented one is the decider's job."""
    figures = [one for one in numbers_in(text) if one.is_money or one.is_percent or one.value >= _SMALLEST_FIGURE]
    if not any(one.is_money or transcript.has_results for one in figures):
        return False
    shown = "\n".join([transcript.instructions, *(f"{event.call} {event.text}" for event in transcript.events)])
    known = set(map(float, set(re.findall(r"\d+(?:\.\d+)?", shown))))
    return any(one.value not in known and one.written not in shown for one in figures)
