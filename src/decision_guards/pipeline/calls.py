"""One tool call on its way through the guards, and the part of it that a checkpoint keeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from decision_guards.pipeline.messages import calls_of, with_calls, with_note
from decision_guards.pipeline.turn_context import Record
from decision_guards.run.consent import Standing
from decision_guards.run.stamps import M, digest, stamp_of, stamped

_STORED = ("refusal", "responded", "hold", "provisional", "edit", "approved")


@dataclass
class Notes:
    """What is yet to be stamped on a message."""

    records: list[Record] = field(default_factory=list)
    consent: dict[str, Standing] = field(default_factory=dict)
    """Held, used or rejected, by call key: what the messages would not show, as with the calls of sub-agents."""
    delegated: bool = False
    """Another agent ran tools on the way."""

    def take(self, other: "Notes") -> None:
        known = {record["id"] for record in self.records}
        self.records += [record for record in other.records if record["id"] not in known]
        self.consent |= other.consent

    def onto(self, message: M, **fields: Any) -> M:
        if self.consent:
            fields["consent"] = {**stamp_of(message).get("consent", {}), **self.consent}
        return stamped(message, self.records, **fields)


@dataclass(eq=False)
class Case:
    call: ToolCall
    refusal: str | None = None
    """What the model is told in place of a result. The call runs only while this is None."""
    responded: bool = False
    """The refusal is a person's answer on the tool's behalf, and no error."""
    hold: dict[str, Any] | None = None
    """While a person may still release it: the id of the ``verdict``, and a ``description`` to judge by."""
    provisional: bool = False
    """Refused only because the tool is unknown. Middleware may still supply it, and then it is judged again."""
    edit: str | None = None
    """Tells the model that a person changed the call."""
    approved: bool = False
    """A person let it run."""

    notes: Notes = field(default_factory=Notes)
    certain: bool = True
    """No decider had a say, so judging again would give the same verdict."""
    settled: bool = False
    """Its result has been masked and classified."""
    failed: bool = False
    advice: str | None = None
    in_doubt: tuple[Any, bool] | None = None
    """The result of a write whose outcome is unknown, and whether it was raised. Running it again gives this."""

    def is_for(self, name: str | None, args: Any) -> bool:
        return name == self.call["name"] and args == self.call["args"]

    def approves(self, call: ToolCall) -> bool:
        """A person approved this call, and ``call`` only adds to it, as middleware that supplies a user's id does."""
        return self.approved and call["name"] == self.call["name"] and self.call["args"].items() <= call["args"].items()

    def answer(self) -> ToolMessage:
        status = "success" if self.responded else "error"
        return ToolMessage(self.refusal or "", name=self.call["name"], tool_call_id=self.call["id"], status=status)

    def finish(self, message: ToolMessage, **fields: Any) -> ToolMessage:
        """The result as the model gets it: with our notes, and stamped."""
        for note in filter(None, (self.edit, self.advice)):
            message = with_note(message, note)
        return self.notes.onto(message, **fields)


def _key(call: ToolCall) -> str:
    return digest(call["id"], call["name"], call["args"])


def stamp_cases(reply: AIMessage, cases: Mapping[int, Case], **fields: Any) -> AIMessage:
    """Write cases, given by the position of their call, into the reply. Their verdicts are then made for good."""
    calls = [cases[index].call if index in cases else call for index, call in enumerate(calls_of(reply))]
    stored = {_key(c.call): {name: getattr(c, name) for name in _STORED if getattr(c, name)} for c in cases.values()}
    notes = Notes()
    for case in cases.values():
        notes.take(case.notes)
    return notes.onto(with_calls(reply, calls), cases={**stamp_of(reply).get("cases", {}), **stored}, **fields)


def stored_case(reply: AIMessage | None, call: ToolCall) -> Case | None:
    """The case that was stamped for exactly this call."""
    stored = stamp_of(reply).get("cases", {}).get(_key(call)) if reply else None
    return None if stored is None else Case(call, **stored)


def last_reply(messages: Sequence[BaseMessage]) -> AIMessage | None:
    return next((message for message in reversed(messages) if isinstance(message, AIMessage)), None)


def unanswered(reply: AIMessage, later: Iterable[BaseMessage]) -> dict[int, ToolCall]:
    """Its calls that have no result among the later messages, by position."""
    answered = {message.tool_call_id for message in later if isinstance(message, ToolMessage)}
    return {index: call for index, call in enumerate(calls_of(reply)) if call["id"] not in answered}


def open_calls(messages: Sequence[BaseMessage]) -> tuple[AIMessage | None, dict[int, ToolCall]]:
    """The model's last reply, and those of its calls that still need an answer."""
    for index in reversed(range(len(messages))):
        if isinstance(reply := messages[index], AIMessage):
            return reply, unanswered(reply, messages[index + 1 :])
    return None, {}
