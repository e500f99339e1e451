"""One tool call on its way through the guards, and the part of it that a checkpoint keeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from decision_guards.pipeline.context import Record
from decision_guards.pipeline.messages import calls_of, with_calls, with_note
from decision_guards.receipts.claim import Claim
from decision_guards.run.consent import Standing
from decision_guards.run.snapshot import Snapshot
from decision_guards.run.stamps import REJECTED, M, Refusal, call_key, digest, stamp_of, stamped
from decision_guards.run.tables import Rows

State: TypeAlias = Literal["allowed", "approved", "unknown_tool", "answered"] | Refusal
"""A call runs if it is ``allowed``, or ``approved`` by a person. One with an ``unknown_tool`` is refused unless
middleware supplies the tool. A person may have ``answered`` in the tool's place. ``Refusal`` explains the rest."""


class Review(TypedDict):
    """What a reviewer is asked to decide."""

    verdict: str
    """The id of the verdict that holds the call."""
    guard: str
    description: str
    always: NotRequired[list[str]]
    """The keys of the consent that an approval with ``always`` gives."""


@dataclass
class StampNotes:
    """What is yet to be stamped on a message."""

    records: list[Record] = field(default_factory=list)
    consent: dict[str, Standing] = field(default_factory=dict)
    """By call key: what the messages would not show, as with the calls of sub-agents."""
    facts: dict[str, Rows] = field(default_factory=dict)
    """What sub-agents added to their journals."""
    delegated: bool = False
    """Another agent ran tools on the way."""

    def __bool__(self) -> bool:
        return bool(self.records or self.consent or self.facts)

    def take(self, other: "StampNotes") -> None:
        if other.records:
            known = set(map(itemgetter("id"), self.records))
            self.records += [record for record in other.records if record["id"] not in known]
        self.consent |= other.consent
        for name, rows in other.facts.items():
            self.facts[name] = {**self.facts.get(name, {}), **rows}

    def onto(self, message: M, **fields: Any) -> M:
        if self.consent:
            fields["consent"] = {**stamp_of(message).get("consent", {}), **self.consent}
        if self.facts:
            fields["facts"] = self.facts
        return stamped(message, self.records, **fields)


@dataclass
class Execution:
    """What came of running a call. ``results.py`` fills it in."""

    examined: bool = False
    """The guards have seen its result."""
    failed: bool = False
    advice: str | None = None
    in_doubt: tuple[Any, bool] | None = None
    """The result of a write whose outcome is unknown, and whether it was raised. Running it again gives this."""


@dataclass(eq=False)
class GuardedCall:
    call: ToolCall
    state: State = "allowed"
    refusal: str | None = None
    """What the model is told in place of a result."""
    review: Review | None = None
    """Set while a reviewer may still release it."""
    edit: str | None = None
    """Tells the model that a person changed the call."""
    review_key: str | None = None
    """If a person released it, the key under which the ledger is told whether it ran."""
    receipt_kind: Literal["none", "plain", "booked"] = "booked"
    """A read needs ``none``. A write that may be a repeat or add to a total is ``booked``, and any other ``plain``."""
    seen: int = 0
    """How much of the book it was judged against."""

    claim: Claim | None = None
    stamped_verdicts: Sequence[Record] = ()
    """The verdicts on the calls of its reply."""
    started_with: dict[str, Any] | None = None
    """The arguments that reached the tool, if middleware inside ours changed them."""
    has_started: bool = False
    """LangChain has announced the start of its tool."""
    may_have_started: bool = False
    """A tool of its name was started in a thread that does not show whose call that is."""
    is_running: bool = False
    """The guards' own code around its tool has begun, and has yet to end or be cancelled."""
    ended_with: ToolMessage | Exception | None = None
    """What its tool was seen to return or raise. It counts if the node never answers the call."""
    can_wait: bool = True
    """It is judged where the checkpointer can be read. A callback may be running on the event loop."""
    notes: StampNotes = field(default_factory=StampNotes)
    execution: Execution = field(default_factory=Execution)
    snapshot: Snapshot | None = None
    warning: str | None = None
    """Tells the model what the snapshots show that the call has lost."""
    by_reviewer: bool = False
    """It was ``approved`` in a review. The user's yes does not settle what staff must decide."""
    judge_at_tool: bool = False
    """Middleware may yet change the call or supply its tool, so it is judged when it reaches the tool."""
    repeatable: bool = True
    """Judging it again would give the same verdict."""

    @property
    def runs(self) -> bool:
        return self.state in ("allowed", "approved")

    @property
    def key(self) -> str:
        return call_key(self.call["name"], self.call["args"])

    def was_held_by(self, guard: str | None = None) -> bool:
        """Whether that guard, or any, put this very call to a reviewer."""
        holds = (one for one in (*self.stamped_verdicts, *self.notes.records) if one["action"] == "review")
        return any(one.get("call_id") == self.call["id"] and guard in (None, one["guard"]) for one in holds)

    def become(self, state: State, refusal: str | None = None, review: Review | None = None) -> None:
        self.state, self.refusal, self.review = state, refusal, review

    def detach(self) -> None:
        """Keep a copy of the arguments, so that it shows if other code changes them in place."""
        self.call = {**self.call, "args": _copied(self.call["args"])}

    def note_output(self, content: Any, artifact: Any = None) -> None:
        """Keep what its tool returned, as a message."""
        message = (
            content
            if isinstance(content, ToolMessage)
            else ToolMessage(str(content), artifact=artifact, tool_call_id="")
        )
        self.ended_with = message.model_copy(update={"name": self.call["name"], "tool_call_id": self.call["id"]})

    def is_for(self, name: str | None, args: Any) -> bool:
        return name == self.call["name"] and args == self.call["args"]

    def state_of_changed(self, call: ToolCall) -> State:
        """An approval also covers a call that only adds to this one, as middleware that supplies a user's id does."""
        only_adds = call["name"] == self.call["name"] and self.call["args"].items() <= call["args"].items()
        return "approved" if self.state == "approved" and only_adds else "allowed"

    def answer(self) -> ToolMessage:
        """The message that stands in for the result of a call that does not run."""
        status = "success" if self.state == "answered" else "error"
        message = ToolMessage(self.refusal or "", name=self.call["name"], tool_call_id=self.call["id"], status=status)
        refusal = "broken" if self.state == "unknown_tool" else self.state
        return message if self.state == "answered" else stamped(message, refusal=refusal)

    def finish(self, message: ToolMessage, **fields: Any) -> ToolMessage:
        """The result as the model gets it: with our notes, and stamped."""
        for note in filter(None, (self.edit, self.execution.advice, self.warning)):
            message = with_note(message, note)
        return self.notes.onto(message, **fields, **({"snapshot": self.snapshot} if self.snapshot else {}))


def _copied(value: Any, depth: int = 50) -> Any:
    """Only containers are copied. Middleware may have put in an object that equals none but itself."""
    if isinstance(value, dict) and depth:
        return {key: _copied(item, depth - 1) for key, item in value.items()}
    return [_copied(item, depth - 1) for item in value] if isinstance(value, list) and depth else value


def _key(call: ToolCall) -> str:
    return digest(call["id"], call["name"], call["args"])


def stamp_calls(reply: AIMessage, judged: Mapping[int, GuardedCall], **fields: Any) -> AIMessage:
    """Write calls, given by their position, into the reply. Their verdicts are then made for good."""
    calls, stored, notes = calls_of(reply), dict(stamp_of(reply).get("calls", ())), StampNotes()
    for index, one in judged.items():
        calls[index] = one.call
        kept = {
            "state": one.state,
            "refusal": one.refusal,
            "review": one.review,
            "edit": one.edit,
            "by_reviewer": one.by_reviewer,
            "review_key": one.review_key,
            "receipt_kind": one.receipt_kind != "booked" and one.receipt_kind,
            "seen": one.seen,
        }
        stored[_key(one.call)] = dict(filter(itemgetter(1), kept.items()))
        notes.take(one.notes)
    return notes.onto(with_calls(reply, calls), calls=stored, **fields)


def stored_call(reply: AIMessage | None, call: ToolCall) -> GuardedCall | None:
    """What was stamped for exactly this call."""
    stamp, key = stamp_of(reply) if reply else {}, _key(call)
    if (stored := stamp.get("calls", {}).get(key)) is not None:
        return GuardedCall(call, **stored)
    return None if (old := stamp.get("cases", {}).get(key)) is None else _from_format_1(call, old)


def _from_format_1(call: ToolCall, old: Mapping[str, Any]) -> GuardedCall:
    refusal, hold = old.get("refusal"), old.get("hold")
    signs: dict[State, Any] = {
        "held": hold,
        "answered": old.get("responded"),
        "unknown_tool": old.get("provisional"),
        "rejected": refusal and refusal.startswith(REJECTED),
        "blocked": refusal is not None,
        "approved": old.get("approved"),
        "allowed": True,
    }
    state = next(state for state, sign in signs.items() if sign)
    review = Review(verdict=hold["verdict"], guard="gate", description=hold["description"]) if hold else None
    return GuardedCall(call, state, refusal, review, old.get("edit"))


def last_reply(messages: Sequence[BaseMessage]) -> AIMessage | None:
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            return message
    return None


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


def calls_before(call: ToolCall, messages: Sequence[BaseMessage]) -> list[ToolCall]:
    """The calls that come before this one in the model's last reply, and still need an answer."""
    waiting = [other for other in open_calls(messages)[1].values() if isinstance(other["args"], dict)]
    ids = [other["id"] for other in waiting]
    return waiting[: ids.index(call["id"])] if call["id"] in ids else []
