"""Around the model's turn: what happens before the model is called, and what becomes of its reply."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from decision_guards.evidence.replies.form import is_cut_off
from decision_guards.evidence.request.excerpts import LONGEST
from decision_guards.formats.provider_calls import provider_calls
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.amendments import Amendments, note_from_us
from decision_guards.pipeline.calls import GuardedCall, last_reply, stamp_calls, unanswered
from decision_guards.pipeline.context import Record, StepContext
from decision_guards.pipeline.hooks import consult
from decision_guards.pipeline.messages import with_note
from decision_guards.pipeline.provider_turn import gate_provider_calls
from decision_guards.run.stamps import stamp_of, stamped
from decision_guards.steps import Steps, blocking

_MOST_REDOS = 2
_LATEST = 4  # messages that may have arrived together


@dataclass
class BeforeTurn:
    """What the guards said before the model's turn."""

    records: list[Record] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)
    """What was nudged about, also in shadow mode."""
    nudge: str | None = None
    stop: str | None = None
    """The message that ends the run, in place of the model's."""


def before_model(context: StepContext) -> Steps[BeforeTurn]:
    if context.journal.has_much_to_read and not context.journal.can_wait:
        yield blocking(context.journal.catch_up)
    check, run = BeforeTurn(), context.view()
    for name in context.guards.with_hook["before_model"]:
        verdict = yield from consult(context, name, "before_model", run)
        for record in context.record(verdict) if verdict else ():
            check.records.append(record)
            advice = record.get("advice") or " ".join(record.get("reasons", ()))
            if record["action"] == "nudge":
                check.patterns.append(record.get("pattern") or name)
                check.nudge = check.nudge if record["shadow"] else f"{check.nudge or ''} {advice}".lstrip()
            elif record["action"] == "stop" and not record["shadow"]:
                check.stop = check.stop or advice
    return check


def prepare_turn(context: StepContext, amendments: Amendments) -> Steps[tuple[AIMessage | None, dict[str, Any]]]:
    """``before_model`` for a history that we may change: a nudge goes into the amendments.

    Returns the message that ends the run, if there is one, and what is left for the model's reply to be stamped with.
    """
    history = amendments.history
    if not history or stamp_of(history[-1]).get("nudge") or _ends_with_calls(amendments):
        return None, {}
    for one in history[-_LATEST:]:
        if one.type == "human" and len(str(one.content)) > LONGEST:
            yield blocking(lambda: context.journal)  # reading a pasted document would stall an event loop
    last = _cut_results(context, amendments)
    check = yield from before_model(context)
    if check.stop:
        stop = AIMessage(check.stop, name=getattr(last_reply(history), "name", None))
        return stamped(stop, check.records, stop=check.stop), {}
    if check.nudge is None:
        return None, {"verdicts": check.records, "nudge": check.patterns} if check.records else {}
    if isinstance(last, ToolMessage):
        amendments.replace(last, stamped(with_note(last, check.nudge), check.records, nudge=check.patterns))
    else:
        amendments.append(stamped(note_from_us(check.nudge), check.records, nudge=check.patterns))
    context.journal.nudged += check.patterns
    return None, {}


def _ends_with_calls(amendments: Amendments) -> bool:
    """They wait for a later node, so nothing may come between them and their results."""
    last = amendments.history[-1]
    return last.type != "tool" and bool(vars(amendments.apply([last])[-1]).get("tool_calls"))


def _cut_results(context: StepContext, amendments: Amendments) -> BaseMessage:
    """Cut the new results that are too long, after all other middleware had them whole. Gives the last message."""
    judge, last = context.guards.output, amendments.history[-1]
    for result in reversed(amendments.history):
        if result.type != "tool" or judge is None:
            break
        if verdict := judge.cut(result.name, result.content, context.window):
            records = context.record(
                verdict, ToolCall(name=result.name or "", args={}, id=vars(result)["tool_call_id"])
            )
            if context.guards.enforces("output"):
                short = stamped(result.model_copy(update={"content": verdict.output}), records)
                amendments.replace(result, short)
                last = short if result is last and amendments.by_id() else last
    return last


def after_model(context: StepContext, reply: AIMessage, later: Sequence[BaseMessage] = ()) -> Steps[AIMessage]:
    """The reply, judged and stamped. Calls that ``later`` answers, such as a structured response, are left alone."""
    if own := provider_calls(reply):
        reply = yield from gate_provider_calls(context, reply, own)
        if not (reply.tool_calls or reply.invalid_tool_calls):
            return reply
    if not (reply.tool_calls or reply.invalid_tool_calls):
        records, critique = yield from after_reply(context, reply)
        return stamped(reply, records, critique=critique, step=context.step)
    calls = {index: GuardedCall(call) for index, call in unanswered(reply, later).items()}
    yield from admit(context, list(calls.values()), from_model=True, cut_off=is_cut_off(reply))
    return stamp_calls(reply, calls, step=context.step)


def after_reply(context: StepContext, reply: AIMessage) -> Steps[tuple[list[Record], str | None]]:
    """The verdicts on a final reply, and the critique to send it back with."""
    guards, records = context.guards, []
    most = guards.reflection.max_redos if guards.reflection else _MOST_REDOS
    for name in guards.with_hook["after_reply"]:
        verdict = yield from consult(context, name, "after_reply", reply, context.view())
        if verdict and verdict.action == "revise" and context.journal.redos >= most:
            spent = f"It is accepted because the limit of {most} redos is reached."
            verdict = verdict.model_copy(update={"action": "accept", "reasons": (*verdict.reasons, spent)})
        records += context.record(verdict) if verdict else []
    faults = [record for record in records if record["action"] == "revise" and not record["shadow"]]
    return records, " ".join(record.get("critique") or " ".join(record["reasons"]) for record in faults) or None
