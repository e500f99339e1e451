"""Review by LangGraph's ``interrupt``."""

from collections.abc import Sequence
from typing import Annotated, Any

from langchain_core.messages import AIMessage, ToolCall
from langgraph.types import interrupt
from pydantic import PlainValidator

from decision_guards.graph import internals
from decision_guards.graph.node_run import Visit
from decision_guards.pipeline.admission import hold, judge
from decision_guards.pipeline.amendments import Amendments
from decision_guards.pipeline.calls import Case, open_calls, stamp_cases, stored_case
from decision_guards.pipeline.review import apply_decisions, ask_function, payload, read_decisions
from decision_guards.pipeline.turn_context import Context
from decision_guards.run.stamps import REJECTED, stamp_of
from decision_guards.steps import Steps


def check_can_pause(visit: Visit) -> None:
    """With no checkpointer, ``interrupt`` ends the run quietly and nothing can resume it."""
    if visit.site.guards.pauses and visit.is_root and not internals.has_checkpointer(visit.config):
        raise ValueError(
            'on_review="interrupt" needs a checkpointer. Build the agent with one, such as '
            'checkpointer=InMemorySaver(), and run it with a thread_id; or use on_review="refuse".'
        )


def context_of(visit: Visit, reply: AIMessage | None) -> Context:
    """The context of the model's turn that made this reply."""
    return visit.context(step=(stamp_of(reply).get("step") or reply.id) if reply else None)


def admit(visit: Visit, context: Context, reply: AIMessage | None, calls: Sequence[ToolCall]) -> Steps[list[Case]]:
    """The case of each call, from its stamp. A call with none, as in an old checkpoint, is judged now."""
    stored = [stored_case(reply, call) for call in calls]
    cases = [case or Case(call) for case, call in zip(stored, calls, strict=True)]
    fresh = [case for case, old in zip(cases, stored, strict=True) if old is None]
    if not fresh:
        return cases
    # Middleware around ours may have changed a call that a person has decided on.
    made = {call["id"]: stored_case(reply, call) for call in reply.tool_calls} if reply else {}
    before = {case: old for case in fresh if (old := made.get(case.call["id"]))}
    for case, old in before.items():
        if old.responded or (old.refusal or "").startswith(REJECTED):
            case.refusal, case.responded = old.refusal, old.responded
            fresh.remove(case)
    yield from judge(context, fresh, [case for case, old in before.items() if old.approves(case.call)])
    yield from ask_function(context, fresh)
    if visit.site.guards.pauses and (any(c.hold for c in cases) or internals.is_resuming_a_review(visit.config)):
        # These verdicts are in no checkpoint, and a decider may answer otherwise after the pause. Holding all that it
        # judged keeps the person's decisions matched to their calls.
        for case in fresh:
            if not case.certain and not case.refusal:
                hold(case, case.notes.records[-1]["id"], "It was made together with a call that needs review.")
    return cases


def pause(visit: Visit, context: Context, cases: Sequence[Case]) -> Steps[bool]:
    """One interrupt for all held calls, before any call runs. True if there was one."""
    held = [case for case in cases if case.hold]
    if not held or not visit.site.guards.pauses:
        return False
    check_can_pause(visit)
    if not internals.has_checkpointer(visit.config):  # a sub-agent that opted out; its calls are refused
        return False
    # An answer that fails this schema is not stored, so the review can be answered again.
    schema: Any = Annotated[Any, PlainValidator(lambda answer: read_decisions(answer, len(held)))]
    yield from apply_decisions(context, held, interrupt(payload(context, held), response_schema=schema))
    return True


def review_last_reply(visit: Visit, **fields: Any) -> Steps[tuple[list[Case], list[Any]]]:
    """Review the open calls in a step of its own. Returns their cases, and the update that stores the decisions."""
    reply, calls = open_calls(visit.history)
    if reply is None:
        return [], []
    context = context_of(visit, reply)
    cases = yield from admit(visit, context, reply, list(calls.values()))
    if not (yield from pause(visit, context, cases)):
        return cases, []
    amendments = Amendments(visit.history, visit.by_id)
    amendments.replace(reply, stamp_cases(reply, dict(zip(calls, cases, strict=True)), **fields))
    return cases, amendments.update()
