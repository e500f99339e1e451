"""Review by LangGraph's ``interrupt``."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any

from langchain_core.messages import AIMessage, ToolCall
from langgraph.types import interrupt
from pydantic import PlainValidator

from decision_guards.graph import internals
from decision_guards.graph.node_run import NodeRun
from decision_guards.pipeline.admission import admit, apply_decisions, ask_reviewer
from decision_guards.pipeline.amendments import Amendments
from decision_guards.pipeline.calls import GuardedCall, open_calls, stamp_calls, stored_call
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.refusals import hold
from decision_guards.pipeline.review import payload, read_decisions
from decision_guards.run.stamps import call_key, stamp_of
from decision_guards.steps import Steps


def check_can_pause(node: NodeRun) -> None:
    """With no checkpointer, ``interrupt`` ends the run quietly and nothing can resume it."""
    if node.graph.guards.pauses and node.is_root and not internals.has_checkpointer(node.config):
        raise ValueError(
            'on_review="interrupt" needs a checkpointer. Build the agent with one, such as '
            'checkpointer=InMemorySaver(), and run it with a thread_id; or use on_review="refuse".'
        )


def context_of(node: NodeRun, reply: AIMessage | None) -> StepContext:
    """The context of the model's turn that made this reply."""
    return node.context(step=(stamp_of(reply).get("step") or reply.id) if reply else None)


def judged_calls(
    node: NodeRun, context: StepContext, reply: AIMessage | None, calls: Sequence[ToolCall]
) -> Steps[list[GuardedCall]]:
    """Each call as it was stamped. One with no stamp, as in an old checkpoint, is judged now."""
    found, fresh = [], []
    for call in calls:
        if edit := context.edits.get(call["id"] or ""):
            context.journal.consent.release(call_key(edit["name"], edit["args"]))
        if (one := stored_call(reply, call)) is None:
            fresh.append(one := GuardedCall(call))
        found.append(one)
    if not fresh:
        return found
    # Middleware around ours may have changed a call that a person has decided on.
    made = {call["id"]: stored_call(reply, call) for call in reply.tool_calls} if reply else {}
    for one in fresh:
        if (old := made.get(one.call["id"])) and old.state in ("answered", "rejected"):
            one.become(old.state, old.refusal)
        elif old:
            one.become(old.state_of_changed(one.call))
            one.by_reviewer = old.by_reviewer
    yield from admit(context, fresh)
    if node.graph.guards.pauses and (any(one.review for one in found) or internals.is_resuming_a_review(node.config)):
        # These verdicts are in no checkpoint, and a decider may answer otherwise after the pause. Holding all that it
        # judged keeps the person's decisions matched to their calls.
        for one in fresh:
            if one.runs and not one.repeatable:
                reason = "It was made together with a call that needs review."
                hold(one, one.notes.records[-1:] or [{"id": "", "guard": "gate"}], reason)
    return found


def pause(node: NodeRun, context: StepContext, judged: Sequence[GuardedCall]) -> Steps[bool]:
    """One interrupt for all held calls, before any call runs. True if there was one."""
    held = [one for one in judged if one.review]
    if not held or not node.graph.guards.pauses:
        yield from ask_reviewer(context, held)  # these were left to the app's own card, which did not show them
        return False
    check_can_pause(node)
    if not internals.has_checkpointer(node.config):  # a sub-agent that opted out; its calls are refused
        return False
    # An answer that fails this schema is not stored, so the review can be answered again.
    schema: Any = Annotated[Any, PlainValidator(lambda answer: read_decisions(answer, len(held)))]
    yield from apply_decisions(context, held, interrupt(payload(context, held), response_schema=schema))
    return True


def review_last_reply(
    node: NodeRun, left_to_app: Collection[str] = (), **fields: Any
) -> Steps[tuple[list[GuardedCall], list[Any]]]:
    """Review the open calls in a step of its own. Returns them, and the update that stores the decisions.

    The user is not asked about the tools that are ``left_to_app``, whose own card may be still to come.
    """
    reply, calls = open_calls(node.history)
    if reply is None:
        return [], []
    context = context_of(node, reply)
    judged = yield from judged_calls(node, context, reply, list(calls.values()))
    ours = [one for one in judged if one.state != "held" or one.call["name"] not in left_to_app]
    if not (yield from pause(node, context, ours)):
        return judged, []
    amendments = Amendments(node.history, node.by_id)
    amendments.replace(reply, stamp_calls(reply, dict(zip(calls, judged, strict=True)), **fields))
    return judged, amendments.update()
