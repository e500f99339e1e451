"""Running a write once: claim it, enter it in the book, run it, and store its outcome."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.messages.tool import ToolOutputMixin

from decision_guards.errors import check_version
from decision_guards.evidence.failures import diagnose
from decision_guards.evidence.failures.diagnosis import was_called_off
from decision_guards.pipeline.bookings import book_afterwards, book_call, settle_booking
from decision_guards.pipeline.calls import Execution, GuardedCall, StampNotes
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.policy.checks.repeats import look_first
from decision_guards.receipts.book import Book
from decision_guards.receipts.claim import Claim, Outcome
from decision_guards.receipts.logs import FORMAT, Entry, Page
from decision_guards.receipts.thread import ThreadReceipts
from decision_guards.run.effects import IN_DOUBT
from decision_guards.run.stamps import MARK, NOT_RUN
from decision_guards.steps import Request, Steps, sleep
from decision_guards.verdict import FailureVerdict

logger = logging.getLogger("decision_guards")

PATIENCE = 3.0
"""For so many seconds after a claim, a second worker waits for its outcome."""

NO_RESULT: Any = object()
_TOO_LATE = f"{NOT_RUN}: the code that started it had given up on it."
_UNSTORED = f"{NOT_RUN}: its receipt could not be stored, so nothing would keep it from running twice. Tell the user."


def once(context: StepContext, one: GuardedCall, tool: Request, draw: Callable[[Iterable[str]], None]) -> Steps[Any]:
    """Run a call and return its result, unless it has run before. Then return the result that it had."""
    if (stored := (yield from claim(context, one, draw))) is not None:
        return stored
    try:
        result = yield tool
    except Exception as error:
        yield from settle(context, one, error)
        raise
    is_message = isinstance(result[-1] if isinstance(result, list) and result else result, ToolOutputMixin)
    yield from settle(context, one, result if is_message else NO_RESULT, outcome_of(context, one, result))
    return result


def claim(context: StepContext, one: GuardedCall, draw: Callable[[Iterable[str]], None]) -> Steps[Any]:
    """Take the right to run a call. Returns None if it may run, and otherwise what stands in for its result."""
    guards = context.guards
    if not _is_wanted(context) or (one.claim and one.claim.is_open) or not (receipts := context.open_receipts()):
        return None
    try:
        own, one.claim, one.has_started = one.claim, Claim(new_step()), False
        if guards.holds_calls and (entry := (yield from _take_slot(receipts, one, own))):
            one.claim = None
            return (yield from _stored_result(context, receipts, one, entry, draw))
        yield from book_call(context, receipts, one)
    except Exception as error:
        if context.is_control_flow(error):
            yield from settle(context, one, error)
            raise
        logger.exception("The receipt for a call of %r could not be stored.", one.call["name"])
        if guards.holds_calls:
            one.become("blocked", _UNSTORED)
    if one.runs:
        return None
    yield from settle(context, one, NO_RESULT, "not run")
    return one.answer()


def amend_claim(context: StepContext, one: GuardedCall) -> Steps[bool]:
    """Enter the arguments that reached the tool in place of those that were claimed. False if it may not run so."""
    if not (one.claim and one.started_with and (receipts := context.open_receipts())):
        return True
    yield from settle_booking(context, receipts, one, None)
    name = receipts.identify(one.call)
    one.call = {**one.call, "args": one.started_with}
    yield from book_call(context, receipts._replace(identify=lambda call: name), one)
    return one.runs


def settle(context: StepContext, one: GuardedCall, result: Any, outcome: Outcome | None = None) -> Steps[None]:
    """Store what a claimed call returned or raised. If that fails, the call stays in doubt and the run goes on."""
    if not ((held := one.claim) and held.is_open and (receipts := context.open_receipts())):
        return
    reported = outcome or outcome_of(context, one, result)
    if reported != "done":
        note_callbacks(context, one)
    outcome = held.close(reported)
    entry: dict[str, Any] = {"format": FORMAT, "outcome": outcome, "token": held.token, "call": one.key}
    entry["is_booked"] = held.book is not None
    if not (result is NO_RESULT or isinstance(result, BaseException) or reported == "not run"):
        notes = {name: value for name, value in vars(one.notes).items() if value}
        entry |= {"result": result, "advice": one.execution.advice, "notes": notes, "draws": held.draws}
    try:
        if held.slot is not None:
            yield from receipts.claims.write(held.log, 0, held.slot + 1, entry)
    except Exception:
        logger.exception("The outcome of a call of %r could not be stored.", one.call["name"])
    try:
        yield from settle_booking(
            context, receipts, one, outcome if outcome == "done" or outcome == "in doubt" else None
        )
    except Exception:
        logger.exception("The outcome of a call of %r could not be entered in the book.", one.call["name"])


def settle_unclaimed(context: StepContext, one: GuardedCall, result: ToolMessage) -> Steps[None]:
    """Count a call that middleware ran by itself. No claim could keep that from running twice."""
    if not (
        one.runs and one.receipt_kind == "booked" and _is_wanted(context) and (receipts := context.open_receipts())
    ):
        return
    if (outcome := outcome_of(context, one, result)) != "failed" and not was_called_off(result.text):
        one.claim = Claim(new_step())
        try:
            yield from book_afterwards(context, receipts, one)
        except Exception:
            logger.exception("A call of %r could not be entered in the book.", one.call["name"])
        yield from settle(context, one, result, outcome)


def note_callbacks(context: StepContext, one: GuardedCall) -> None:
    """Tell the claim what the callbacks have shown of a tool whose body does not report to it."""
    if one.claim and one.has_started and not one.claim.is_watched:
        one.claim.tool_outcome = "in doubt" if one.ended_with is None else outcome_of(context, one, one.ended_with)


def refused_start(context: StepContext, one: GuardedCall) -> GuardedCall:
    """The call with the reason why its claim does not let the tool start."""
    has_run = one.claim and one.claim.may_have_effect
    return GuardedCall(one.call, "blocked", answer_in_doubt(context, one).text if has_run else _TOO_LATE)


def may_repeat(context: StepContext, one: GuardedCall) -> bool:
    """It is claimed only to be counted: the guards are in shadow, or the tool is safe to run twice."""
    return not context.guards.holds_calls or context.attempt(one.call).action.is_safe_to_repeat


def _is_wanted(context: StepContext) -> bool:
    return context.guards.enforces("gate") or "limits" in context.guards.all


def outcome_of(context: StepContext, one: GuardedCall, result: Any) -> Outcome:
    """How a call ended, given what it returned or raised."""
    if not one.runs or (isinstance(result, Exception) and context.is_control_flow(result)):
        return "not run"
    is_error = isinstance(result, BaseException) or getattr(result, "status", None) == "error"
    if one.execution.in_doubt:
        return "in doubt"
    if one.execution.examined and context.guards.enforces("failures") and not (is_error or one.execution.failed):
        return "done"
    if (found := diagnose(result, one.call["name"], one.call["args"], is_error)) is None:
        return "failed" if is_error else "done"
    is_cut_off = found.cut_off and (found.failure_class == "transient" or "timed out" in found.error)
    return "in doubt" if is_cut_off else "failed"


def _take_slot(receipts: ThreadReceipts, one: GuardedCall, own: Claim | None) -> Steps[Entry | None]:
    """Claim the next slot of the call's log. If an earlier claim or outcome stands in the way, return that entry."""
    assert one.claim
    logs, name, slot, wait = receipts.claims, receipts.identify(one.call), 0, 0.01
    yield from logs.start(name, Page())
    while True:
        yield from logs.write(name, 0, slot, {"format": FORMAT, "token": one.claim.token, "at": time.time()})
        entries = ((yield from logs.read(name, 0)) or Page()).entries
        if entries[slot]["token"] == one.claim.token:
            one.claim.log, one.claim.slot = name, slot
            return None
        last = entries[-1]
        check_version("This call's receipt", last["format"], FORMAT)
        if "outcome" not in last and abs(time.time() - last["at"]) < PATIENCE:
            yield sleep(wait := min(wait * 2, 0.25))
        elif _may_run_again(last, one, own):
            slot = len(entries)
        else:
            return last


def _may_run_again(last: Entry, one: GuardedCall, own: Claim | None) -> bool:
    """It took no effect and left no result, or middleware that has seen the result asks for another."""
    if last.get("outcome", "in doubt") == "in doubt":
        return False
    is_repeat = last["outcome"] == "done" and last["is_booked"] and last["call"] == one.key
    return "result" not in last or (own is not None and last["token"] == own.token and not is_repeat)


def _stored_result(
    context: StepContext,
    receipts: ThreadReceipts,
    one: GuardedCall,
    entry: Entry,
    draw: Callable[[Iterable[str]], None],
) -> Steps[Any]:
    if "result" not in entry:
        return answer_in_doubt(context, one)
    if entry["is_booked"] and entry["outcome"] == "done":  # its worker may have died before it told the book
        book = yield from Book.read(receipts.book, receipts.step)
        if (entered := book.receipts.get(entry["token"])) and entered.state == "running":
            yield from book.settle(receipts.book, entered.token, "done")
    draw(entry["draws"])
    one.notes.take(StampNotes(**entry["notes"]))
    one.execution = Execution(examined=True, failed=entry["outcome"] != "done", advice=entry["advice"])
    if one.edit and entry["call"] != one.key:
        one.edit = "This call had already run, so a person's later change to it was not made. This is its result."
    result = entry["result"]
    return result.model_copy() if isinstance(result, ToolMessage) else result


def answer_in_doubt(context: StepContext, one: GuardedCall) -> ToolMessage:
    """What the model gets for a call that was started and has no outcome."""
    name, reason = one.call["name"], f"This call was started before and has no result, so it {IN_DOUBT}."
    advice = look_first(context.attempt(one.call).action)
    verdict = FailureVerdict(
        action="advise", tool=name, failure_class="transient", reasons=(reason,), advice=advice, outcome_unknown=True
    )
    one.notes.records += context.record(verdict, one.call, attempt=0)
    one.execution = replace(one.execution, examined=True, failed=True)
    return ToolMessage(f"{MARK} {reason} {advice}", name=name, tool_call_id=one.call["id"], status="error")
