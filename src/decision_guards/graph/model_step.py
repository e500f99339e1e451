"""One run of a model node."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage
from langgraph.types import Command

from decision_guards.formats.messages import text_of
from decision_guards.formats.tools import ToolSpec
from decision_guards.graph import internals
from decision_guards.graph.backstop import Refused, Scope, current
from decision_guards.graph.node_run import NodeRun
from decision_guards.graph.pausing import check_can_pause
from decision_guards.graph.roles import NodeRole
from decision_guards.graph.state import Change, change_first, change_output, fields, messages_out, only_dicts
from decision_guards.graph.streams import ReplyStream
from decision_guards.graph.tool_step import stopped_by_backstop
from decision_guards.pipeline.amendments import Amendments, amend, is_sent_back, sent_back
from decision_guards.pipeline.calls import StampNotes, last_reply
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.pipeline.turn import after_model, prepare_turn
from decision_guards.run.stamps import from_user, records, stamp_of, stamped
from decision_guards.steps import Request, Steps

Invoke = Callable[[Change], Request]
"""Runs the node on its input, with the messages changed so."""


def model_step(
    node: NodeRun,
    invoke: Invoke,
    redo_inside: bool,
    tools_node: str | None = None,
    model: Any = None,
    role: NodeRole | None = None,
) -> Steps[Any]:
    """Prepare the model's turn, run it, and judge the reply.

    ``redo_inside`` is for graphs with no router that could send a bad reply back to the model. A node that may or may
    not be a model's has a ``role``. Until that is known, the node gets its input as it is.
    """
    check_can_pause(node)
    node.take_journal()
    prepares = role is None or role.is_known(node.history)
    amendments = Amendments(node.history, node.by_id)
    if prepares:
        amend(node.graph.guards, amendments, before=node.live.messages if node.live and role is None else ())
    context = node.context(amendments.apply(node.history))
    context.window = (getattr(model, "profile", None) or {}).get("max_input_tokens")
    stop, stamp = (yield from prepare_turn(context, amendments)) if prepares else (None, {})
    if stop:
        stop = node.remember(context, stop)
        _report_up(context, [*node.history, stop])
        stale = {"structured_response": None} if fields(node.state).get("structured_response") is not None else {}
        update = node.update([*amendments.update(), stop])
        return {**update, **stale} if stale else update

    redone: list[BaseMessage] = []
    marks = {"node": role.node} if role else {}
    while True:
        history = [*amendments.apply(node.history), *redone]
        with ReplyStream(node.config, context) as stream:
            with Scope(context) as scope:
                try:
                    output = yield invoke(lambda messages: [*amendments.apply(messages), *redone])
                except Refused as error:
                    output = stopped_by_backstop(node, error)
                    return change_output(output, node.key, lambda messages: list(map(scope.notes.onto, messages)))
            node.dicts = node.dicts and all(only_dicts(update.get(node.key)) for update in _updates(output))
            new = _new_messages(output, node.key, history)
            reply = last_reply(new)
            if reply is None or (role and not role.made(reply, new, saw_model=scope.prompt is not None)):
                output = _marked_as_models(node, output, new) if role and scope.prompt is not None else output
                return _with_earlier(node.with_notes(scope.notes, output), node.key, history, amendments, redone)
            judged = yield from _judge(node, context, scope, reply, new, output)
            judged = scope.notes.onto(node.remember(context, judged, **marks, **({} if redone else stamp)))
            if is_sent_back(judged):
                judged.id = judged.id or new_step()
                stream.withdraw(judged)
        if not ((redo_inside or node.dicts) and is_sent_back(judged)):
            break
        redone.extend([*(message for message in new if message is not reply), *sent_back(judged)])
        context = node.context([*amendments.apply(node.history), *redone])

    context.journal.count(judged)
    _report_up(context, [*history, judged])
    output = change_output(
        output, node.key, lambda messages: [judged if m is reply or m == reply else m for m in messages]
    )
    if tools_node and judged.tool_calls and not reply.tool_calls and isinstance(output, Command) and output.goto:
        output = replace(output, goto=tools_node)  # the node saw no call, because its JSON was broken
    return _with_earlier(output, node.key, history, amendments, redone)


def _new_messages(output: Any, key: str, history: list[BaseMessage]) -> list[BaseMessage]:
    """Some nodes return the whole history again."""
    returned = messages_out(output, key)
    if len(returned) == 1 and not (history and returned[0] is history[-1]):
        return returned
    old = {message.id or id(message) for message in history}
    return [m for m in returned if (m.id or id(m)) not in old and not isinstance(m, RemoveMessage)]


def _marked_as_models(node: NodeRun, output: Any, new: list[BaseMessage]) -> Any:
    """A node that runs a model and then writes a human message, as a critic does, does not speak for the user.

    It does if it has asked the user, or passes on a field of the state.
    """
    given = [value for value in fields(node.state).values() if isinstance(value, str)]
    own = [message for message in new if from_user(message) and text_of(message) not in given]
    if not own or node.dicts or internals.was_resumed(node.config) or not any(map(from_user, node.history)):
        return output
    return change_output(output, node.key, lambda ms: [stamped(m, by_tool=True) if m in own else m for m in ms])


def _updates(output: Any) -> list[Mapping[str, Any]]:
    parts = output if isinstance(output, list) else [output]
    return [fields(part.update if isinstance(part, Command) else part) for part in parts]


def _judge(
    node: NodeRun, context: StepContext, scope: Scope, reply: AIMessage, new: list[BaseMessage], output: Any
) -> Steps[AIMessage]:
    context.journal.show_prompt(scope.prompt)
    if calls := (*reply.tool_calls, *reply.invalid_tool_calls):
        if unknown := {call["name"] or "" for call in calls} - context.tools.keys():  # some are loaded at run time
            unseen = {name: ToolSpec(name) for name in unknown if node.graph.has_unseen_tools}
            context.tools = {**(scope.offered() or unseen), **context.tools}
        return (yield from after_model(context, reply, new))
    structured = any(update.get("structured_response") is not None for update in _updates(output))
    if structured or reply is not new[-1] or "step" in stamp_of(reply):
        return reply
    return (yield from after_model(context, reply))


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


def _report_up(context: StepContext, messages: list[BaseMessage]) -> None:
    """A parent sees only a sub-agent's answer. It must also learn what was decided, and what waits for a yes."""
    if above := current.get():
        journal = context.journal
        above.notes.take(
            StampNotes(list(map(dict, records(messages))), journal.consent.to_report, journal.facts_to_report())
        )
