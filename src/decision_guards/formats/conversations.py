"""Putting the spans of one thread together, so that each call counts once however often it was logged."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from decision_guards.formats.dialects import as_chat, first, parsed, result_text
from decision_guards.formats.messages import text_of
from decision_guards.formats.runs import LoggedRun, Unread, run_of
from decision_guards.formats.span_attributes import with_plain_arguments
from decision_guards.formats.spans import ModelSpan, ToolSpan, TraceSpan
from decision_guards.formats.transcripts import LOGGED_AT

_UNDER_WAY = 200  # conversations of one thread that a span may continue
_SAME_MOMENT = 0.1  # seconds between two tracers' records of one run of a tool


def runs_from(spans: Iterable[tuple[str, TraceSpan]]) -> Iterator[LoggedRun | Unread]:
    """The conversations in one group of spans, given with their places, and what could not be read of them."""
    conversations: list[_Conversation] = []
    from_texts: list[_Conversation] = []
    tools: list[tuple[str, TraceSpan, ToolSpan]] = []
    orphans: list[str] = []
    for where, span in spans:
        if isinstance(content := span.content, ToolSpan):
            tools.append((where, span, with_plain_arguments(content)))
        elif content.messages:
            if isinstance(run := _read(where, span, content, orphans), Unread):
                yield run
            else:
                is_bare = content.is_text and not any(map(_calls, run.messages))
                _merge(from_texts if is_bare else conversations, _Conversation(run, span))
    conversations = conversations or from_texts
    yield from _add_tools(conversations, tools)
    if orphans and not any(_calls(message) for one in conversations for message in one.messages):
        yield Unread(orphans[0], "Some messages were not read: they look like tool results, and no call was logged.")
    yield from (conversation.as_run() for conversation in conversations if conversation.messages)


def _read(where: str, span: TraceSpan, content: ModelSpan, orphans: list[str]) -> LoggedRun | Unread:
    """A result that fits no call is left out, and its place noted. Odd tool definitions are left out too."""
    messages = content.messages
    with suppress(ValueError, TypeError, AttributeError):  # reading the run reports these
        messages = as_chat(messages)
    kept = [one for one in messages if not (isinstance(one, dict) and one.get("tool_call_id", "") is None)]
    orphans += [where] * (len(kept) < len(messages))
    data = {"messages": kept, "context": span.context}
    run = run_of(where, {**data, "tools": content.tools})
    return run_of(where, data) if isinstance(run, Unread) and content.tools else run


class _Conversation:
    def __init__(self, run: LoggedRun, span: TraceSpan) -> None:
        opening = next((n for n, message in enumerate(run.messages) if message.type != "system"), len(run.messages))
        self.run, self.began = run, span.time or 0
        self.system, self.messages = run.messages[:opening], run.messages[opening:]
        self.outlines = list(map(_outline, self.messages))
        self.reply_time = span.end or span.time
        _date(self.messages[-1:], self.reply_time)
        _date([message for message in self.messages if message.type == "human"][-1:], span.time)

    def as_run(self) -> LoggedRun:
        return self.run._replace(messages=[*self.system, *self.messages])

    def overlap(self, later: "_Conversation") -> tuple[int, int] | None:
        """Where a later span, whose start may be trimmed or left out, takes up this conversation: in each of them."""
        places = {(*_ids(message), outline): n for n, (message, outline) in enumerate(self._outlined())}
        waiting = {call["id"] for message in self.messages for call in _calls(message)}
        waiting -= {message.tool_call_id for message in self.messages if isinstance(message, ToolMessage)}
        for n, (message, outline) in reversed(list(enumerate(later._outlined()))):
            if _calls(message) and (place := places.get((*_ids(message), outline))) is not None:
                return place + 1, n + 1
        for n, message in enumerate(later.messages):
            if isinstance(message, ToolMessage) and message.tool_call_id in waiting:
                return len(self.messages), n
        return None

    def extend(self, later: "_Conversation", own: int, theirs: int) -> None:
        """Add what the later span has beyond the messages that both have from these places on."""
        while theirs < len(later.messages) and self.outlines[own : own + 1] == [later.outlines[theirs]]:
            own, theirs = own + 1, theirs + 1
        # The last call that both have may be logged under two ids, and its result is still to come.
        mine, others = _latest_ids(self.messages[:own]), _latest_ids(later.messages[:theirs])
        ids = dict(zip(others, mine, strict=True)) if len(mine) == len(others) else {}
        for message in later.messages[theirs:]:
            if isinstance(message, ToolMessage):
                message.tool_call_id = ids.get(message.tool_call_id, message.tool_call_id)
            else:
                ids = {}
        self.messages += later.messages[theirs:]
        self.outlines += later.outlines[theirs:]
        if theirs == len(later.messages):
            _date(self.messages[own - 1 : own], later.reply_time)
        self.system = self.system or later.system
        self.run = self.run._replace(
            tools=later.run.tools | self.run.tools, context=self.run.context or later.run.context
        )

    def _outlined(self) -> Iterator[tuple[BaseMessage, str]]:
        return zip(self.messages, self.outlines, strict=True)


def _merge(conversations: list[_Conversation], later: _Conversation) -> None:
    latest = conversations[: -_UNDER_WAY - 1 : -1]
    for earlier in latest:
        if all(a == b for a, b in zip(earlier.outlines, later.outlines, strict=False)):
            return earlier.extend(later, 0, 0)
    for earlier in latest:
        if places := earlier.overlap(later):
            return earlier.extend(later, *places)
    asked = max((n + 1 for n, message in enumerate(later.messages) if message.type == "human"), default=0)
    for earlier in latest:  # a further reply to the same words, or one that stands alone
        is_same_agent = list(map(text_of, earlier.system)) == list(map(text_of, later.system))
        if not asked or (is_same_agent and earlier.outlines[:asked] == later.outlines[:asked]):
            rest = range(asked, len(later.messages))
            new = next((n for n in rest if later.outlines[n] not in earlier.outlines[asked:]), len(later.messages))
            return earlier.extend(later, len(earlier.messages), new if asked else 0)
    return conversations.append(later)


def _add_tools(conversations: list[_Conversation], tools: list[tuple[str, TraceSpan, ToolSpan]]) -> Iterator[Unread]:
    """A run of a tool gives its call a result. If no message has the call, it gives the call too."""
    unclaimed = [(one, call) for one in conversations for message in one.messages for call in _calls(message)]
    shows_calls, unread = bool(unclaimed), []
    done: list[tuple[ToolSpan, float | None]] = []
    for number, (where, span, tool) in enumerate(sorted(tools, key=lambda one: one[2].args is None)):
        ranked = [(rank, n) for n, (_, call) in enumerate(unclaimed) if (rank := _likeness(call, tool))]
        best = max(ranked, key=lambda found: found[0], default=(0, 0))
        if best[0] < 3 and any(_is_same_run(tool, span.time, *earlier) for earlier in done[-20:]):
            continue
        done.append((tool, span.time))
        if ranked:
            _answer(*unclaimed.pop(best[1]), tool)
        elif tool.args is not None:
            if not conversations:
                conversations.append(_Conversation(LoggedRun(where, [], {}, _mapping(span.context)), span))
            call = ToolCall(name=tool.name, args=tool.args, id=str(tool.call_id or f"tool-{number}"))
            _answer(_insert(conversations, call, span.time), call, tool)
        elif not shows_calls or tool.call_id:
            unread.append(where)
    if unread:
        problem = "Some tool activity was not read: the trace shows calls without their arguments."
        yield Unread(unread[0], f"{problem} Have the tracer record the content of messages and tools.")


def _likeness(call: ToolCall, tool: ToolSpan) -> int:
    """3 for the same id, 2 for the same name and arguments, 1 for the same name, and otherwise 0."""
    if tool.call_id and call["id"] == str(tool.call_id):
        return 3
    return 1 + (call["args"] == tool.args) if call["name"] == tool.name else 0


def _is_same_run(tool: ToolSpan, time: float | None, earlier: ToolSpan, then: float | None) -> bool:
    if tool.call_id and earlier.call_id:
        return (tool.call_id, tool.name, tool.args) == (earlier.call_id, earlier.name, earlier.args)
    at_once = time is not None and then is not None and abs(time - then) < _SAME_MOMENT
    return at_once and (tool.name, tool.args) == (earlier.name, earlier.args)


def _insert(conversations: list[_Conversation], call: ToolCall, time: float | None) -> _Conversation:
    """Put a call in the conversation that was under way, before the first message that is known to be later."""
    begun = [one for one in conversations if time is None or one.began <= time]
    messages = (conversation := (begun or conversations)[-1]).messages
    later = (n for n, one in enumerate(messages) if time and one.response_metadata.get(LOGGED_AT, 0) > time)
    reply = AIMessage("", tool_calls=[call], response_metadata={LOGGED_AT: time} if time else {})
    messages.insert(next(later, len(messages)), reply)
    return conversation


def _answer(conversation: _Conversation, call: ToolCall, tool: ToolSpan) -> None:
    messages = conversation.messages
    place = next(n for n, message in enumerate(messages) if any(one["id"] == call["id"] for one in _calls(message))) + 1
    is_answered = any(getattr(message, "tool_call_id", None) == call["id"] for message in messages[place:])
    if not is_answered and (tool.output is not None or tool.failed):
        output = parsed(tool.output)
        message = first(output, "kwargs", "data") or output  # LangChain's tools return a message
        text = result_text(first(message, "content") if first(message, "tool_call_id") else tool.output)
        messages.insert(place, ToolMessage(text, tool_call_id=call["id"], status="error" if tool.failed else "success"))


def _date(messages: list[BaseMessage], time: float | None) -> None:
    for message in messages if time else ():
        message.response_metadata.setdefault(LOGGED_AT, time)


def _mapping(value: Any) -> dict[str, Any] | None:
    return value if isinstance(value := parsed(value), dict) else None


def _calls(message: BaseMessage) -> list[ToolCall]:
    return message.tool_calls if isinstance(message, AIMessage) else []


def _ids(message: BaseMessage) -> list[str]:
    return [str(call["id"]) for call in _calls(message)]


def _latest_ids(messages: list[BaseMessage]) -> list[str]:
    return next(filter(None, map(_ids, reversed(messages))), [])


def _outline(message: BaseMessage) -> str:
    """What stays the same wherever a message is logged. Ids do not, and a result may be logged as data or as text."""
    calls = [(call["name"], call["args"]) for call in _calls(message)]
    return json.dumps([message.type, calls or message.type == "tool" or text_of(message).strip()], sort_keys=True)
