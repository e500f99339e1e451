"""Reading and changing the messages in a node's input and output, whatever shape those have."""

import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from operator import is_
from typing import Any

from langchain_core.messages import BaseMessage, ToolCall
from langgraph.types import Command, Overwrite, Send

from decision_guards.formats.messages import as_messages
from decision_guards.pipeline.calls import open_calls
from decision_guards.pipeline.messages import with_only

ROOT = "__root__"  # the key of a state that is itself a list of messages
_PARTS_OF_A_CALL = {"name", "args", "id"}
Change = Callable[[list[BaseMessage]], list[BaseMessage]]


def fields(state: Any) -> Mapping[str, Any]:
    if isinstance(state, dict):
        return state
    return {ROOT: state} if isinstance(state, list) else getattr(state, "__dict__", {})


def find_key(state: Any, usual: str) -> str:
    found = fields(state)
    if usual in found:
        return usual
    return next((k for k, v in found.items() if isinstance(v, list) and v and isinstance(v[-1], BaseMessage)), usual)


def messages_in(state: Any, key: str) -> list[BaseMessage]:
    value = fields(state).get(key)
    try:
        return _listed(value) if value else []
    except (ValueError, TypeError, NotImplementedError):  # a field of that name which holds something else
        return []


def only_dicts(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return bool(items) and isinstance(items[0], dict) and all(isinstance(item, dict) for item in items)


def with_field(state: Any, key: str, value: Any) -> Any:
    if isinstance(state, list):
        return value
    if isinstance(state, dict):
        return {**state, key: value}
    state = copy.copy(state)
    vars(state)[key] = value
    return state


def update_of(key: str, messages: Sequence[BaseMessage]) -> Any:
    return list(messages) if key == ROOT else {key: list(messages)}


def _listed(value: Any) -> list[BaseMessage]:
    return as_messages(value if isinstance(value, list) else [value])


def _is_command(value: Any) -> bool:
    return isinstance(value, Command)


def change_output(output: Any, key: str, change: Change) -> Any:
    """Apply ``change`` to each list of messages in what a node returned. What does not change keeps its form."""
    if isinstance(output, Command):
        update = change_output(output.update, key, change)
        return output if update is output.update else replace(output, update=update)
    if isinstance(output, list | tuple) and any(map(_is_command, output)):
        return [change_output(part, key, change) for part in output]
    value = output if key == ROOT else fields(output).get(key)
    if value is None or isinstance(value, Send):
        return output
    before = _listed(value.value if isinstance(value, Overwrite) else value)
    after = change(before)
    if len(after) == len(before) and all(map(is_, after, before)):
        return output
    new = Overwrite(after) if isinstance(value, Overwrite) else after
    return new if key == ROOT else with_field(output, key, new)


def messages_out(output: Any, key: str) -> list[BaseMessage]:
    only = output[0].update if type(output) is list and len(output) == 1 and type(output[0]) is Command else output
    if type(only) is dict and type(plain := only.get(key)) is list:  # what nearly every node returns
        return list(as_messages(plain))
    found: list[BaseMessage] = []

    def collect(messages: list[BaseMessage]) -> list[BaseMessage]:
        found.extend(messages)
        return messages

    change_output(output, key, collect)
    return found


def change_first(output: Any, key: str, change: Change) -> Any:
    """Apply ``change`` to the first list of messages in the output, which is added if there is none."""
    pending = [change]
    changed = change_output(output, key, lambda messages: pending.pop()(messages) if pending else messages)
    if not pending or not (messages := change([])):
        return changed
    if output is None or (isinstance(output, dict) and key != ROOT):
        return {**output, key: messages} if output else update_of(key, messages)
    parts = output if isinstance(output, list) else [output]
    return [Command(update=update_of(key, messages)), *parts]


# What a tools node is given: the state, a list of calls, one call, or a mapping that has calls in some field.


def _as_calls(value: Any) -> list[ToolCall] | None:
    """The value as a list, if it is a call or a list of calls."""
    parts = value if isinstance(value, list) else [value]
    for part in parts:
        if not (isinstance(part, dict) and part.keys() >= _PARTS_OF_A_CALL):
            return None
    return parts or None


def _call_fields(given: Any) -> dict[str, list[ToolCall]]:
    return {name: calls for name, value in fields(given).items() if (calls := _as_calls(value))}


def sent_calls(given: Any, key: str) -> list[ToolCall] | None:
    """The calls that came by ``Send`` without the messages. None if the node was given those."""
    if calls := _as_calls(given):
        return calls
    return None if key in fields(given) else [call for calls in _call_fields(given).values() for call in calls] or None


def picked_calls(given: Any, waiting: Collection[ToolCall]) -> list[ToolCall]:
    """The waiting calls that another field of the state repeats, if any does: a node may read them from there."""
    ids = {call["id"] for calls in _call_fields(given).values() for call in calls}
    return [call for call in waiting if call["id"] in ids] or list(waiting)


def with_calls_only(given: Any, key: str, calls: list[ToolCall], judged: Sequence[ToolCall]) -> Any:
    """The node's input, changed so that of the ``judged`` calls it runs just these."""
    if _as_calls(given):
        return calls if isinstance(given, list) else calls[0]
    ids = {call["id"] for call in judged}
    for name, old in _call_fields(given).items():
        if old != calls and any(call["id"] in ids for call in old):
            given = with_field(given, name, calls if isinstance(fields(given)[name], list) else calls[0])
    messages = messages_in(given, key)
    reply, waiting = open_calls(messages)
    if reply is None or list(waiting.values()) == calls:
        return given
    return with_field(given, key, [with_only(reply, calls) if m is reply else m for m in messages])
