"""Entering a call in the thread's book and in the shared totals, at the last moment before it runs.

The guards judged it against the book as it was then. Parallel calls, sub-agents and other workers may have added to it.
"""

import logging
from collections.abc import Collection, Sequence

from decision_guards.guards.limits import LimitGuard, shown_total
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.calls import GuardedCall, last_reply
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.refusals import refuse
from decision_guards.policy.checks.repeats import latest_message, precedent_of, request_of
from decision_guards.policy.facts import Facts
from decision_guards.receipts.book import Book, Receipt, State
from decision_guards.receipts.thread import ThreadReceipts
from decision_guards.run.repeats import is_one_off, records_of, repeat_key, sum_of, target_of
from decision_guards.run.sections import Attempt
from decision_guards.run.stamps import NOT_RUN, digest
from decision_guards.run.usage import amounts_in
from decision_guards.steps import Steps

logger = logging.getLogger("decision_guards")


def book_call(context: StepContext, receipts: ThreadReceipts, one: GuardedCall) -> Steps[None]:
    """Enter the call, or refuse it. If something that bears on it was entered meanwhile, it is judged again."""
    assert one.claim
    if one.receipt_kind != "booked" and one.state != "approved":
        return
    call, attempt = one.call, context.attempt(one.call)
    if not (is_one_off(attempt) or any(amounts_in(attempt)) or _yes_to(context, one)):
        return
    book, is_entered = (yield from Book.read(receipts.book, receipts.step)), False
    beside = _beside(context, receipts, one)
    reviewed = {name for name, other in beside.items() if other.was_held_by() or one.was_held_by()}
    excused = {name for name, other in beside.items() if other.was_held_by("limits")}
    while not is_entered:
        attempt.book = book.without(excused) if excused else book
        receipt = _receipt(context, receipts, one, attempt)
        is_yes_spent = bool(yes := _yes_to(context, one)) and any(yes in r.permits for r in book.receipts.values())
        newer = [other for other in book.receipts.values() if other.position > one.seen] if receipt.key else []
        if is_yes_spent or any(_bears_on(other, receipt) for other in newer if other.call not in reviewed):
            yield from _judge_again(context, one, book, is_yes_spent)
            if one.runs and one.call != call:
                one.become("blocked", f"{NOT_RUN}. {one.edit} Make the changed call.")
        if one.runs and (limits := _limits(context)):
            _hold(context, limits, one, [] if _may_exceed(one) else limits.thread_excesses(attempt, context.view()))
        if not one.runs:
            return
        is_entered, book = yield from _enter(context, receipts, book, receipt)
    one.claim.book = book
    yield from reserve(context, one, receipt.call, receipt.token, excused)


def book_afterwards(context: StepContext, receipts: ThreadReceipts, one: GuardedCall) -> Steps[None]:
    """Enter a call that has run unclaimed, because middleware answered it and never passed it on."""
    assert one.claim
    attempt, is_entered = context.attempt(one.call), False
    receipt, book = _receipt(context, receipts, one, attempt), (yield from Book.read(receipts.book, receipts.step))
    while not is_entered:
        is_entered, book = yield from _enter(context, receipts, book, receipt)
    one.claim.book = book
    if limits := _limits(context):
        yield from limits.reserve(attempt, context.view(), receipt.call, receipt.token, is_approved=True)


def _enter(context: StepContext, receipts: ThreadReceipts, book: Book, receipt: Receipt) -> Steps[tuple[bool, Book]]:
    earlier = {name: shown_total(name, context.journal) for name in receipt.totals.keys() - book.totals.keys()}
    return book.enter(receipts.book, receipt, earlier)


def _beside(context: StepContext, receipts: ThreadReceipts, one: GuardedCall) -> dict[str, GuardedCall]:
    """The other calls of its reply, by their names. A reviewer who was shown one of them has weighed them all."""
    reply = last_reply(context.journal.messages)
    others = (call for call in reply.tool_calls if call["id"] != one.call["id"]) if reply else ()
    return {receipts.identify(call): GuardedCall(call, stamped_verdicts=one.stamped_verdicts) for call in others}


def reserve(
    context: StepContext, one: GuardedCall, call: str, token: str, omitted: Collection[str] = ()
) -> Steps[None]:
    """Add the call to the totals that threads share, or hold it. The ``omitted`` calls do not count against it."""
    if not ((limits := _limits(context)) and limits.shared):
        return
    may_exceed = _may_exceed(one) or not context.guards.enforces("limits")
    try:
        reasons = yield from limits.reserve(context.attempt(one.call), context.view(), call, token, may_exceed, omitted)
    except OSError as error:
        logger.error("%s", error)
        reasons = ["The ledger cannot be reached, so the call cannot be counted against its total."]
    _hold(context, limits, one, reasons)


def release(context: StepContext, one: GuardedCall, token: str) -> Steps[None]:
    """Take back what ``reserve`` added."""
    if (limits := _limits(context)) and limits.shared:
        yield from limits.release(context.attempt(one.call), context.view(), token)


def settle_booking(
    context: StepContext, receipts: ThreadReceipts, one: GuardedCall, state: State | None
) -> Steps[None]:
    """Note how an entered call ended. With no state it took no effect, and counts for nothing."""
    if one.claim and (book := one.claim.book):
        one.claim.book = None
        yield from book.settle(receipts.book, one.claim.token, state)
        if state is None:
            yield from release(context, one, one.claim.token)


def _receipt(context: StepContext, receipts: ThreadReceipts, one: GuardedCall, attempt: Attempt) -> Receipt:
    assert one.claim
    limits, action = _limits(context), attempt.action
    totals = {name: amount for name, amount in amounts_in(attempt) if amount and limits and name not in limits.shared}
    receipt = Receipt(receipts.identify(one.call), one.claim.token, receipts.step, totals=totals)
    permits = [_yes_to(context, one)]
    if is_one_off(attempt):
        permits.append(precedent_of(action, Facts(attempt, context.view())).permit)
        receipt = receipt._replace(
            key=repeat_key(attempt),
            target=target_of(attempt),
            records=records_of(action),
            amount=sum_of(action),
            request=request_of(context.journal),
        )
    return receipt._replace(permits=list(filter(None, permits)))


def _yes_to(context: StepContext, one: GuardedCall) -> str:
    """Names the user's yes, if that is what lets the call run."""
    if one.state != "approved" or one.was_held_by():
        return ""
    journal = context.journal
    return digest("yes", latest_message(journal), one.key)[:12] if journal.consent.of(one.key) else ""


def _bears_on(other: Receipt, receipt: Receipt) -> bool:
    """Whether another receipt could change the verdict on this call."""
    is_in_doubt = receipt.target == other.target != "" and other.is_in_doubt(receipt.step)
    return other.key == receipt.key or is_in_doubt or not set(receipt.records).isdisjoint(other.records)


def _judge_again(context: StepContext, one: GuardedCall, book: Book, is_yes_spent: bool) -> Steps[None]:
    """An approval was for the call as things stood, and a yes that another call has used is spent."""
    if is_yes_spent:
        context.journal.consent.calls[one.key] = "used"
    one.become("allowed")
    yield from admit(context, [one])
    if one.seen < book.position:
        raise OSError("The call was judged without the thread's receipts.")


def _hold(context: StepContext, limits: LimitGuard, one: GuardedCall, reasons: Sequence[str]) -> None:
    if reasons:
        records = context.record(limits.hold(one.call["name"], reasons), one.call, attempt=-2)
        if context.guards.enforces("limits"):
            refuse(context, one, records)
        one.notes.records += records


def _may_exceed(one: GuardedCall) -> bool:
    """Staff were shown that it passes a total. An approval for another reason does not cover that."""
    return one.was_held_by("limits")


def _limits(context: StepContext) -> LimitGuard | None:
    return limits if isinstance(limits := context.guards.all.get("limits"), LimitGuard) else None
