"""Which receipt a call needs, and which earlier receipts the guards must see to judge it."""

import logging
from collections.abc import Sequence

from langchain_core.messages import ToolCall

from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.context import StepContext
from decision_guards.receipts.book import Book
from decision_guards.run.repeats import is_one_off
from decision_guards.run.sections import Attempt
from decision_guards.run.usage import amounts_in
from decision_guards.steps import Steps

logger = logging.getLogger("decision_guards")


def show_book(
    context: StepContext, calls: Sequence[GuardedCall], attempts: Sequence[Attempt], beside: Sequence[ToolCall]
) -> Steps[None]:
    """Note which receipt each call needs, and give the book to those that may be a repeat or add to a total."""
    if context.find_receipts is None:
        return
    needs_book = False
    try:
        for one, attempt in zip(calls, attempts, strict=True):
            is_free = attempt.action.is_safe_to_repeat
            is_counted = any(amounts_in(attempt)) or (not is_free and is_one_off(attempt))
            one.receipt_kind = "booked" if is_counted else "none" if is_free else "plain"
            needs_book |= one.receipt_kind == "booked" and one.can_wait
        if not (needs_book and (receipts := context.open_receipts())):
            return
        book = yield from Book.read(receipts.book, receipts.step)
    except Exception:  # the claim checks the call against the whole book, or does not let it run
        logger.exception("The thread's receipts could not be read.")
        return
    book = book.without({receipts.identify(call) for call in (*beside, *(one.call for one in calls))})
    for one, attempt in zip(calls, attempts, strict=True):
        one.seen, attempt.book = book.position, book
