"""Around the model's turn: the loop check before it; screening or reflection after it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from decision_guards.formats.tools import ToolSpec
from decision_guards.pipeline.admission import screen
from decision_guards.pipeline.amendments import Amendments
from decision_guards.pipeline.calls import last_reply, stamp_cases, unanswered
from decision_guards.pipeline.messages import with_note
from decision_guards.pipeline.review import ask_function
from decision_guards.pipeline.turn_context import Context, Record
from decision_guards.run.stamps import stamp_of, stamped
from decision_guards.steps import Steps

# How providers say that a reply reached its length limit.
_ENDINGS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_LENGTH_LIMIT = ("length", "max_tokens", "MAX_TOKENS", "incomplete")


@dataclass
class LoopCheck:
    stop: AIMessage | None = None
    """The message that ends the run, in place of the model's."""
    stamp: dict[str, Any] = field(default_factory=dict)
    """What is left for the model's reply to carry."""


def check_loop(context: Context, amendments: Amendments) -> Steps[LoopCheck]:
    """A nudge is added to the amendments."""
    history = amendments.history
    if context.guards.loops is None or not history or not isinstance(result := history[-1], ToolMessage):
        return LoopCheck()
    if stamp_of(result).get("nudge"):
        return LoopCheck()
    verdict = yield from context.guards.loops.steps(context.journal)
    records: list[Record] = context.record(verdict)
    nudge = verdict.pattern if verdict.action == "nudge" else None
    if verdict.action == "continue" or not context.guards.enforces("loops"):
        return LoopCheck(stamp={"verdicts": records, "nudge": nudge})
    advice = records[0]["advice"]
    if verdict.action == "stop":
        name = getattr(last_reply(history), "name", None)
        return LoopCheck(stop=stamped(AIMessage(advice, name=name), records, stop=advice))
    amendments.replace(result, stamped(with_note(result, advice), records, nudge=nudge))
    context.journal.nudged.append(str(nudge))
    return LoopCheck()


def screen_reply(
    context: Context,
    reply: AIMessage,
    later: Sequence[BaseMessage] = (),
    offered: Callable[[], Mapping[str, ToolSpec]] = dict,
) -> Steps[AIMessage]:
    """Repair, judge and stamp its calls, except those that ``later`` answers, such as a structured response."""
    calls = unanswered(reply, later)
    cut_off = any(reply.response_metadata.get(key) in _LENGTH_LIMIT for key in _ENDINGS)
    cases = yield from screen(context, list(calls.values()), offered=offered, cut_off=cut_off)
    yield from ask_function(context, cases)
    return stamp_cases(reply, dict(zip(calls, cases, strict=True)))


def reflect(context: Context, reply: AIMessage) -> Steps[AIMessage]:
    """Stamp a final reply, with a critique if it is to be sent back."""
    if context.guards.reflection is None:
        return reply
    verdict = yield from context.guards.reflection.steps(context.journal, reply)
    records = context.record(verdict)
    revise = verdict.action == "revise" and context.guards.enforces("reflection")
    return stamped(reply, records, critique=records[0]["critique"] if revise else None)
