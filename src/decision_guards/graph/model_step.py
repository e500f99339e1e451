"""One run of a model node."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage
from langgraph.types import Command

from decision_guards.graph.backstop import Scope, current
from decision_guards.graph.node_run import Visit
from decision_guards.graph.pausing import check_can_pause
from decision_guards.graph.state import Change, change_first, change_output, fields, messages_out, only_dicts
from decision_guards.pipeline.amendments import Amendments, amend, is_sent_back, sent_back
from decision_guards.pipeline.calls import Notes, last_reply
from decision_guards.pipeline.turn import check_loop, reflect, screen_reply
from decision_guards.pipeline.turn_context import Context
from decision_guards.run.stamps import records, stamp_of
from decision_guards.steps import Request, Steps

Invoke = Callable[[Change], Request]
"""Runs the node on its input, with the messages changed so."""


def model_step(visit: Visit, invoke: Invoke, redo_inside: bool, tools_node: str | None = None) -> Steps[Any]:
    """``redo_inside`` is for graphs with no router that could send a bad reply back to the model."""
    check_can_pause(visit)
    amendments = amend(visit.site.guards, visit.history, visit.by_id, visit.site.tools)
    context = visit.context(amendments.apply(visit.history))
    loop = yield from check_loop(context, amendments)
    if loop.stop:
        stop = visit.remember(context, loop.stop)
        _report_up(context, [*visit.history, stop])
        stale = {"structured_response": None} if fields(visit.state).get("structured_response") is not None else {}
        update = visit.update([*amendments.update(), stop])
        return {**update, **stale} if stale else update

    redone: list[BaseMessage] = []
    while True:
        history = [*amendments.apply(visit.history), *redone]
        with Scope(context) as scope:
            output = yield invoke(lambda messages: [*amendments.apply(messages), *redone])
        visit.dicts = visit.dicts and all(only_dicts(update.get(visit.key)) for update in _updates(output))
        new = _new_messages(output, visit.key, history)
        if (reply := last_reply(new)) is None:
            return _with_earlier(output, visit.key, history, amendments, redone)
        judged = yield from _judge(context, scope, reply, new, output)
        judged = scope.notes.onto(visit.remember(context, judged, **({} if redone else loop.stamp)))
        if not ((redo_inside or visit.dicts) and is_sent_back(judged)):
            break
        redone.extend([*(message for message in new if message is not reply), *sent_back(judged)])
        context = visit.context([*amendments.apply(visit.history), *redone])

    _report_up(context, [*history, judged])
    output = change_output(
        output, visit.key, lambda messages: [judged if m is reply or m == reply else m for m in messages]
    )
    if tools_node and judged.tool_calls and not reply.tool_calls and isinstance(output, Command) and output.goto:
        output = replace(output, goto=tools_node)  # the node saw no call, because its JSON was broken
    return _with_earlier(output, visit.key, history, amendments, redone)


def _new_messages(output: Any, key: str, history: list[BaseMessage]) -> list[BaseMessage]:
    """Some nodes return the whole history again."""
    returned = messages_out(output, key)
    if len(returned) == 1 and not (history and returned[0] is history[-1]):
        return returned
    old = {message.id or id(message) for message in history}
    return [m for m in returned if (m.id or id(m)) not in old and not isinstance(m, RemoveMessage)]


def _updates(output: Any) -> list[Mapping[str, Any]]:
    parts = output if isinstance(output, list) else [output]
    return [fields(part.update if isinstance(part, Command) else part) for part in parts]


def _judge(context: Context, scope: Scope, reply: AIMessage, new: list[BaseMessage], output: Any) -> Steps[AIMessage]:
    if reply.tool_calls or reply.invalid_tool_calls:
        return (yield from screen_reply(context, reply, new, scope.offered))
    structured = any(update.get("structured_response") is not None for update in _updates(output))
    if structured or reply is not new[-1] or "step" in stamp_of(reply):
        return reply
    return (yield from reflect(context, reply))


def _with_earlier(
    output: Any, key: str, history: list[BaseMessage], amendments: Amendments, redone: list[BaseMessage]
) -> Any:
    """The output, with what was added to the model's input put first."""
    earlier = [*amendments.update(), *redone]
    if not earlier:
        return output

    def prepend(messages: list[BaseMessage]) -> list[BaseMessage]:
        if any(message is history[0] for message in messages):  # the node returned its input, changes included
            return [*(message for message in earlier if isinstance(message, RemoveMessage)), *messages]
        return [*earlier, *messages]

    return change_first(output, key, prepend)


def _report_up(context: Context, messages: list[BaseMessage]) -> None:
    """A parent sees only a sub-agent's answer. It must also learn what was decided, and what waits for a yes."""
    if above := current.get():
        above.notes.take(Notes(list(map(dict, records(messages))), context.journal.consent.to_report))
