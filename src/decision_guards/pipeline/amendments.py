"""Changes to the history that the model must see before its next turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage

from decision_guards.formats.messages import has_only_grown, text_of
from decision_guards.pipeline.calls import GuardedCall, stored_call, unanswered
from decision_guards.pipeline.context import new_step
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.pipeline.messages import in_form_of
from decision_guards.run.stamps import KEY, MARK, NOT_RUN, stamp_of

_REMOVE_ALL = "__remove_all__"
_OVERTAKEN = f"{NOT_RUN}: the user wrote again while this turn waited for review."
LOST = f"{MARK} This call has no recorded result. It may or may not have run: check before you make it again."


def _handle(message: BaseMessage) -> str | int:
    return message.id or id(message)


@dataclass
class Amendments:
    """Each maps one message to those that take its place."""

    history: Sequence[BaseMessage]
    by_id: Callable[[], bool]
    """Whether writing a message to the state replaces the one with its id, as ``add_messages`` does."""
    swaps: dict[str | int, list[BaseMessage]] = field(default_factory=dict)

    def swap(self, old: BaseMessage, *new: BaseMessage) -> None:
        self.swaps[_handle(old)] = list(new)

    def replace(self, old: BaseMessage, new: BaseMessage) -> None:
        if self.by_id():
            self.swap(old, new)
        else:  # a reducer that only appends would keep both
            vars(old).update(vars(new))

    def append(self, new: BaseMessage) -> None:
        last = self.history[-1]
        self.swap(last, *self.swaps.get(_handle(last), [last]), new)

    def apply(self, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
        if not self.swaps:
            return list(messages)
        return [new for old in messages for new in self.swaps.get(_handle(old), (old,))]

    def update(self) -> list[BaseMessage]:
        """What to write to the state so that it holds the amended history, as far as its reducer allows."""
        if not self.swaps:
            return []
        last = self.history[-1]
        tail = [message for message in self.swaps.get(_handle(last), ()) if message is not last]
        if not self.by_id():
            return tail
        if list(self.swaps) == [last.id]:
            stays = self.swaps[_handle(last)][0].id == last.id
            return tail if stays else [RemoveMessage(id=str(last.id)), *tail]
        if all(len(new) == 1 and new[0].id == old for old, new in self.swaps.items()):
            return [new[0] for new in self.swaps.values()]
        return [RemoveMessage(id=_REMOVE_ALL), *self.apply(self.history)]


def amend(guards: GuardSet, amendments: Amendments, before: Sequence[BaseMessage] = ()) -> Amendments:
    """Answer the calls that were left open, and deliver the critique of a reply that was sent back.

    ``before`` is the amended history of the last turn. If this one only adds to it, its older calls are passed over.
    """
    history = amendments.history
    start = len(before) - 1 if before and has_only_grown(before, history) else 0
    while start and history[start].type == "tool":
        start -= 1
    for reply, last, calls in _left_open(history[start:]) if guards.holds_calls or guards.enforces("repair") else ():
        amendments.swap(last, last, *(in_form_of(_late_answer(one, calls), reply) for one in calls))
    if history and is_sent_back(history[-1]):
        amendments.swap(history[-1], *sent_back(history[-1]))
    return amendments


def is_sent_back(message: BaseMessage) -> bool:
    return message.type == "ai" and "critique" in stamp_of(message)


def sent_back(draft: BaseMessage) -> list[BaseMessage]:
    """The draft and its critique. Providers refuse an empty reply, so that goes, and the critique takes its stamp."""
    stamp, empty = stamp_of(draft), not text_of(draft).strip()
    critique = note_from_us(stamp["critique"])
    critique.response_metadata = {KEY: dict(stamp)} if empty else {}
    return [critique] if empty else [draft, critique]


def note_from_us(text: str) -> HumanMessage:
    """Providers take it only as a human message. LangChain's chat pages hide a message with such an id."""
    return HumanMessage(f"{MARK} {text}", id=f"do-not-render-{new_step()}", additional_kwargs={"lc_source": KEY})


def _left_open(history: Sequence[BaseMessage]) -> Iterator[tuple[AIMessage, BaseMessage, list[GuardedCall]]]:
    """Each reply with open calls, the message after which their answers belong, and the calls."""
    end = len(history)
    for index in reversed(range(len(history))):
        message = history[index]
        if message.type == "tool":
            continue
        if len(vars(message).get("tool_calls", ())) > end - index - 1 and isinstance(message, AIMessage):
            calls = list(unanswered(message, history[index + 1 :]).values())
            if end == len(history):  # they may be about to run, unless they name no tool of ours
                calls = [c for c in calls if (one := stored_call(message, c)) and one.state == "unknown_tool"]
            if calls:
                yield message, history[end - 1], [stored_call(message, call) or GuardedCall(call) for call in calls]
        end = index


def _late_answer(one: GuardedCall, turn: Sequence[GuardedCall]) -> ToolMessage:
    if not one.runs:
        return one.answer()
    if any(other.review for other in turn):
        return GuardedCall(one.call, "blocked", _OVERTAKEN).answer()
    return ToolMessage(LOST, name=one.call["name"], tool_call_id=one.call["id"], status="error")
