"""Claims that a tools node as a whole makes and settles: for the user's own node, and when a node ends early."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool

from decision_guards.graph import tasks
from decision_guards.graph.receipts import watch_draws
from decision_guards.graph.state import messages_out
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.claims import NO_RESULT, claim, outcome_of, settle
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.results import mask
from decision_guards.receipts.claim import Outcome
from decision_guards.steps import Steps, sleep

_LONGEST_WAIT = 60.0
"""For so many seconds, a pause waits for the writes that are running beside it."""


def claim_all(
    context: StepContext, calls: Sequence[GuardedCall], config: RunnableConfig, key: str
) -> Steps[dict[Any, Any]]:
    """Claim the calls of the user's own tools node. Returns, by call id, the results of those that must not run."""
    stored = {}
    for one in calls:
        if one.receipt_kind != "none" and (
            result := (yield from claim(context, one, partial(tasks.draw_again, config)))
        ):
            answers = [result] if isinstance(result, ToolMessage) else messages_out(result, key)
            stored[one.call["id"]] = next((m for m in answers if vars(m).get("tool_call_id") == one.call["id"]), None)
            if one.runs:
                one.become("answered")
    if len(calls) > 1:
        watch_draws(config)
    return stored


def wait_for_writes(calls: Sequence[GuardedCall]) -> Steps[None]:
    """Let the writes beside a call that has paused end, so that the resumed run gets their results.

    ``asyncio.gather`` passes the pause on at once, and the event loop may be closed soon after.
    """
    end = time.monotonic() + _LONGEST_WAIT
    while any(map(_is_writing, calls)) and time.monotonic() < end:
        yield sleep(0.01)


def _is_writing(one: GuardedCall) -> bool:
    if one.claim is None:
        return False
    return one.is_running or (one.has_started and one.ended_with is None and not one.claim.is_watched)


def settle_all(context: StepContext, calls: Sequence[GuardedCall], error: BaseException) -> Steps[None]:
    """The user's own tools node has paused, raised or been cancelled. A tool may have run unseen by then."""
    seen = {one.call["name"] for one in calls if one.has_started}
    for one in calls:
        would_be_seen = one.call["name"] in seen or isinstance(context.spec(one.call["name"]).source, BaseTool)
        if not isinstance(error, Exception):
            outcome: Outcome = "not run" if would_be_seen and seen else "in doubt"
        elif len(calls) > 1 and not context.is_control_flow(error):
            outcome = "not run" if would_be_seen or one.receipt_kind != "booked" else "in doubt"
        else:
            outcome = outcome_of(context, one, error)
        yield from settle_as_seen(context, one, outcome)


def settle_as_seen(context: StepContext, one: GuardedCall, if_unseen: Outcome) -> Steps[None]:
    """Settle a call that its node has not answered, by what was seen of its tool."""
    if not (one.claim and one.claim.is_open):
        return
    if isinstance(seen := one.ended_with, ToolMessage):
        yield from settle(context, one, (yield from mask(context, one, seen)))
    elif seen is not None:
        yield from settle(context, one, seen)
    else:
        yield from settle(context, one, NO_RESULT, "in doubt" if one.may_have_started else if_unseen)
