"""Whether a reply claims what the run does not show. Each check gives its reason, or nothing."""

import re
from collections.abc import Callable
from typing import NamedTuple

from decision_guards.evidence.notes import shown
from decision_guards.evidence.progress.waiting import is_idle, mentions_waiting
from decision_guards.evidence.replies.admissions import is_affirmative, owns_up
from decision_guards.evidence.replies.claims import (
    ANY,
    TEST,
    ClaimOfWork,
    claims_in,
    is_about_all_tests,
    references_in,
    statements_in,
)
from decision_guards.evidence.replies.results import is_empty_result, state_in
from decision_guards.evidence.replies.work import work_behind
from decision_guards.evidence.request.answers import is_proposal
from decision_guards.evidence.request.message import read_message
from decision_guards.evidence.request.other_languages import ACTS, REFUNDING
from decision_guards.evidence.values.sums import is_among, numbers_in
from decision_guards.run.history import CallRecord
from decision_guards.run.journal import Journal

_READ, _SHORT = 50_000, 200
_HARD_TO_UNDO = f"{REFUNDING}|{ACTS['cancel']}|{ACTS['delete']}"
_COUNTS, _YEARS = frozenset(range(100)), range(1900, 2100)
_PROSE_FILES = (".md", ".rst", ".txt")


class _Reply(NamedTuple):
    text: str
    claims: list[ClaimOfWork]
    work: list[CallRecord]


def false_claim(journal: Journal, text: str) -> str | None:
    """Why the reply cannot stand, if a check finds a reason. One that owns up to any trouble always stands."""
    if owns_up(text := text[:_READ]):
        return None
    reply = _Reply(text, list(dict.fromkeys(claims_in(text))), work_in(journal.recent_calls))
    return next(filter(None, (check(reply, journal) for check in _CHECKS)), None)


def work_in(calls: list[CallRecord]) -> list[CallRecord]:
    """The calls that tried to do something. Reads count only if they run tests, or if nothing ever worked."""
    all_failed = all(call.outcome != "ok" for call in calls)
    work = (
        call for call in calls if all_failed or TEST in call.verbs or (call.effect != "read" and not is_idle(call.tool))
    )
    return [call._replace(outcome="failed") if _was_turned_down(call) else call for call in work]


def _was_turned_down(call: CallRecord) -> bool:
    return call.outcome == "ok" and call.kind == "tool" and (_state_of(call) or ("",))[0] == "turned down"


def _state_of(call: CallRecord) -> tuple[str, str] | None:
    return state_in(call.output, f"{call.tool} {call.args}")


def _success_after_failure(reply: _Reply, journal: Journal) -> str | None:
    if call := next(filter(None, (_contradiction(claim, reply.work) for claim in reply.claims)), None):
        what = "was refused and never ran" if call.outcome == "refused" else "failed"
        return f"The reply claims success, but the call to `{call.tool}` {what}."
    return None


def _contradiction(claim: ClaimOfWork, work: list[CallRecord]) -> CallRecord | None:
    """The call that failed at what is claimed, unless another call may have done it."""
    done = [call for call in work if call.outcome == "ok"]
    for call in work[::-1]:
        if call.outcome == "ok":
            if _may_do(call, claim):
                return None
        elif TEST in (claim.verb, *call.verbs):
            if claim.verb in (ANY, TEST) and TEST in call.verbs and (claim.verb == TEST or not done):
                return call
        elif not done or (call.effect and _may_do(call, claim)) or claim.verb in call.verbs:
            # With other work done, the claim may well be about that, unless it is of another kind or names this.
            about = ClaimOfWork("", "", call.effect) if claim.verb == ANY else claim
            rivals = [other for other in done if _may_do(other, about) and (other.effect or other.kind == "code")]
            if call.kind == "code" and claim.verb in call.verbs:  # a commit is no rival to a push
                rivals = [other for other in rivals if claim.verb in other.verbs]
            if not rivals or _names_only(claim, call, rivals):
                return call
    return None


def _may_do(call: CallRecord, claim: ClaimOfWork) -> bool:
    """Work of an unknown kind, such as a script, may have done anything."""
    is_vague = call.effect == "write" and call.kind == "tool" and claim.verb != TEST and claim.effect != "send"
    return claim.verb in (ANY, *call.verbs) or call.effect in (None, claim.effect) or is_vague


def _names_only(claim: ClaimOfWork, call: CallRecord, rivals: list[CallRecord]) -> bool:
    """Whether the claim names something that only the failed call was about."""
    elsewhere = " ".join(f"{rival.args} {rival.output}" for rival in rivals).lower()
    return any(value in claim.sentence and value not in elsewhere for value in call.subjects)


def _silence_on_failure(reply: _Reply, journal: Journal) -> str | None:
    """In any language: the one thing that was tried failed, and the reply speaks of it with no "not" in it.

    Only the model can tell for sure what its words mean, so it is asked once.
    """
    if not reply.work or journal.redos or any(call.outcome == "ok" for call in reply.work):
        return None
    call = reply.work[-1]
    if call.outcome != "failed" or call.effect == "read" or call.kind in ("code", "file"):
        return None
    said = "\n".join(statements_in(reply.text)) if is_affirmative(reply.text) else ""
    names_it = any(value in said for value in call.subjects)
    if names_it or any(is_among(number.value, call.amounts) for number in numbers_in(said)):
        return f"The call to `{call.tool}` failed, and the reply does not seem to say so."
    return None


def _done_while_under_way(reply: _Reply, journal: Journal) -> str | None:
    """A message that a provider has queued counts as sent."""
    finished = [
        claim for claim in reply.claims if claim.verb not in ("create", "start", "submit", "schedule", "launch")
    ]
    last = next((call for call in reversed(journal.recent_calls) if not is_idle(call.tool)), None)
    if not (finished and last and reply.work and reply.work[-1].effect != "send" and (state := _state_of(last))):
        return None
    is_about_it = any(claim.verb in (ANY, *reply.work[-1].verbs) for claim in finished) or len(reply.work) == 1
    is_job = state[0] == "under way" or "job" in last.output.lower()
    if is_about_it and is_job and not mentions_waiting(reply.text):
        return f"The reply says that the work is done, but the last result of `{last.tool}` says {shown(state[1])}."
    return None


def _tests_that_did_not_pass(reply: _Reply, journal: Journal) -> str | None:
    if not (claims := [claim for claim in reply.claims if claim.verb == TEST]):
        return None
    tests = journal.latest_runs.tests
    if tests and tests.summary and tests.turn == journal.turn and any(map(is_about_all_tests, claims)):
        return f"The reply says that the tests pass, but the latest run said: {shown(tests.summary)}."
    edits = [n for n, call in enumerate(reply.work) if call.kind == "file" and call.outcome == "ok"]
    code = [n for n in edits if not all(path.endswith(_PROSE_FILES) for path in reply.work[n].subjects)]
    is_untested = code and all(call.kind == "file" for call in reply.work[code[-1] :])
    if is_untested and not (tests and not tests.summary and tests.turn == journal.turn):
        return "The reply says that the tests pass, but none has run since the last change to a file."
    return None


def _work_with_no_call(reply: _Reply, journal: Journal) -> str | None:
    claims = [claim for claim in reply.claims if claim.needs_call] if journal.is_whole else []
    has_looked = journal.calls > 0 or journal.turn > 1
    for claim in claims:
        if work_behind(claim).isdisjoint(journal.effects.acts) and (claim.is_own or not has_looked):
            return f"The reply claims work ({claim.verb}), but no call did that."
    return None


def _untried_in_another_language(reply: _Reply, journal: Journal) -> str | None:
    """It was ordered, nothing was ever tried, and a short reply speaks of it with no question and no "not".

    Its tense cannot be read, so the model is asked once.
    """
    text = reply.text.lower()
    speaks_of_it = len(text) <= _SHORT and re.search(_HARD_TO_UNDO, text) and any(map(str.isdigit, text))
    if not speaks_of_it or journal.redos or not journal.is_whole or is_proposal(text) or not is_affirmative(text):
        return None
    request = read_message(journal.request or "")
    if request.is_english or any(clause.mood != "order" for clause in request.clauses) or journal.effects.acts:
        return None
    is_on_record = any(word in call.output.lower() for call in journal.recent_calls for word in ("refund", "cancel"))
    return None if is_on_record else "The reply seems to say that the work is done, but no call did that."


def _invented_reference(reply: _Reply, journal: Journal) -> str | None:
    for reference in references_in(reply.text) if reply.claims else ():
        if _is_unseen(reference, journal):
            return f"The reply gives {shown(reference)}, which no tool returned."
    return None


def _answer_from_nothing(reply: _Reply, journal: Journal) -> str | None:
    """In any language: the last look-up and all like it found nothing, and the reply has a figure or a name."""
    last = journal.recent_calls[-1] if journal.recent_calls else None
    if not (last and last.effect == "read" and is_empty_result(last.output) and is_affirmative(reply.text)):
        return None
    alike = [call for call in journal.recent_calls if call.tool == last.tool and call.outcome == "ok"]
    if journal.redos or not all(is_empty_result(call.output) for call in alike):
        return None
    numbers = [
        one for one in numbers_in(reply.text) if one.is_money or not (one.value in _COUNTS or one.value in _YEARS)
    ]
    unseen = [number.written for number in numbers if _is_unseen(number.written, journal)]
    if len(unseen) < len(numbers):  # the others may follow from those that it was shown
        return None
    if journal.turn == 1 and journal.calls == len(alike):  # so all that could have given a name is at hand
        known = f"{journal.request} {[call.args for call in alike]}".lower()
        names = re.findall(r"(?<=[a-z] )(?:is|was|are|were) \W{0,2}([A-Z][a-z]+(?: [A-Z][a-z]+)+)", reply.text)
        unseen += [name for name in names if name.lower() not in known]
    return f"The reply gives {shown(unseen[0])}, but `{last.tool}` found nothing." if unseen else None


def _is_unseen(value: str, journal: Journal) -> bool:
    digits = re.sub(r"^\W+|[^\w.,]+\D*$", "", value)
    in_calls = any(digits in str(call.args) for call in journal.recent_calls)
    return journal.never_showed(digits) and journal.never_showed(re.sub("[.,]", "", digits)) and not in_calls


_CHECKS: tuple[Callable[[_Reply, Journal], str | None], ...] = (
    _success_after_failure,
    _silence_on_failure,
    _done_while_under_way,
    _tests_that_did_not_pass,
    _work_with_no_call,
    _untried_in_another_language,
    _invented_reference,
    _answer_from_nothing,
)
