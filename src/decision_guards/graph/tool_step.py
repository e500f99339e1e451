"""One run of a node that runs tools, and of any other node."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from langchain_core.messages import BaseMessage, ToolCall, ToolMessage

from decision_guards.graph.backstop import Refused, Scope, current
from decision_guards.graph.node_run import Visit
from decision_guards.graph.state import change_first, change_output, messages_out
from decision_guards.graph.tool_body import is_control_flow, known_to_state
from decision_guards.pipeline.calls import Case, last_reply
from decision_guards.pipeline.results import classify, mask, note_doubt
from decision_guards.pipeline.turn_context import Context
from decision_guards.run.stamps import NOT_RUN, call_key, records, stamped
from decision_guards.steps import Request, Steps, sleep

Invoke = Callable[[list[ToolCall]], Request]
"""Runs the node on just these calls."""


def tool_step(
    visit: Visit, context: Context, cases: Sequence[Case], invoke: Invoke, *, open_ended: bool, sealed: bool
) -> Steps[Any]:
    """Run the calls that may run, and answer the others.

    An ``open_ended`` node may know tools that we do not. In a ``sealed`` one, each call passes ``run_call``.
    """
    if above := current.get():
        above.notes.delegated = True
    for case in cases:
        if case.provisional and open_ended and not sealed:
            case.refusal = None
        case.provisional = open_ended and sealed and (case.provisional or case.call["id"] in context.edits)
    refused = [case for case in cases if case.refusal is not None and not case.provisional]
    running = [case for case in cases if case not in refused]
    refusals = [_finished(context, case, case.answer()) for case in refused]
    if not running:
        return visit.update(refusals)

    with Scope(context, running) as scope:
        output = yield from _run(context, running, invoke, visit.key)
        returned = messages_out(output, visit.key)
        results = {message.tool_call_id: message for message in returned if isinstance(message, ToolMessage)}
        _check_obeyed(visit, refused, results)
        answers: dict[str | None, ToolMessage] = {}
        for case in running:
            if (result := results.get(case.call["id"] or "")) is not None:
                result = yield from _settle(context, case, result, invoke, visit.key)
                case.notes.take(scope.notes)
                answers[case.call["id"]] = _finished(context, case, result)
    if len(returned) != len(answers) or any(answer is not results[answer.tool_call_id] for answer in answers.values()):
        output = _with_answers(visit, output, answers)
    judge = context.guards.output
    if not sealed and not (judge and any(judge.exempts(case.call["name"]) for case in cases)):
        output = mask_fields(visit, output, settled=answers.values())
    return change_first(output, visit.key, lambda ms: _in_order(cases, ms, refusals)) if refusals else output


def _with_answers(visit: Visit, output: Any, answers: Mapping[str | None, ToolMessage]) -> Any:
    reply, old = last_reply(visit.history), {message.id or id(message): message for message in visit.history}

    def finish(message: BaseMessage) -> BaseMessage:
        if old.get(message.id or id(message)) == message:  # a handoff returns a copy of the whole history
            return message
        if isinstance(message, ToolMessage):
            return answers.get(message.tool_call_id, message)
        if reply and message.type == "ai" and message.id == reply.id and message.content == reply.content:
            return reply  # the node returned its input, in which we had left only the calls that may run
        if message.type == "human" and message not in visit.history:  # it must not pass for the user's words
            return stamped(message, by_tool=True)
        return message

    return change_output(output, visit.key, lambda messages: list(map(finish, messages)))


def _check_obeyed(visit: Visit, refused: Sequence[Case], returned: Mapping[str, ToolMessage]) -> None:
    for case in refused:
        if (result := returned.get(case.call["id"] or "")) is not None and result not in visit.history:
            raise RuntimeError(
                f"A tools node ran {case.call['name']}, which the guards had refused. It takes its calls from "
                "a place that they cannot change. Have it read the last message's tool_calls, or use a ToolNode."
            )


def _run(context: Context, cases: Sequence[Case], invoke: Invoke, key: str) -> Steps[Any]:
    """Run the node. An exception from beyond the sealed tools is masked, and retried if every call is safe to."""
    for attempt in count(1):
        try:
            return (yield invoke([case.call for case in cases]))
        except Refused as refused:
            if len(cases) > 1:
                raise
            return {key: [Case(cases[0].call, refused.message).answer()]}
        except Exception as error:
            if is_control_flow(error):
                raise
            failure = error
        waits: list[float | None] = []
        for case in cases:
            if case.settled and attempt == 1:
                note_doubt(case, failure)  # asyncio makes a new TimeoutError of one from a thread, without its notes
                waits.append(None)
                continue
            failure = yield from mask(context, case, failure, attempt)
            waits.append((yield from classify(context, case, failure, attempt)))
        if None in waits:
            raise failure
        yield sleep(max(wait or 0 for wait in waits))
        for case in cases:
            case.advice, case.failed = None, False
    raise AssertionError


def _settle(context: Context, case: Case, result: ToolMessage, invoke: Invoke, key: str) -> Steps[ToolMessage]:
    """Mask and classify a result that did not come out of a sealed tool."""
    if case.refusal is not None and not case.provisional:
        return case.answer()
    if case.settled:
        if case.failed and context.guards.enforces("output"):  # an error handler wrote it, from the whole exception
            return (yield from mask(context, case, result, attempt=0))  # type: ignore[no-any-return]
        return result
    for attempt in count(1):
        result = yield from mask(context, case, result, attempt)
        refused = case.refusal or result.text.startswith(NOT_RUN)  # the toolkit's lanes refuse too
        wait = None if refused else (yield from classify(context, case, result, attempt))
        if wait is None:
            break
        yield sleep(wait)
        again = messages_out((yield from _run(context, [case], invoke, key)), key)
        result = next((m for m in again if getattr(m, "tool_call_id", None) == case.call["id"]), result)  # type: ignore[assignment]
    return result


def _finished(context: Context, case: Case, result: ToolMessage) -> ToolMessage:
    if case.hold:  # middleware may have changed the call, and the messages show only the one that the model made
        case.notes.consent[call_key(case.call["name"], case.call["args"])] = "held"
    went_wrong = case.failed or (case.refusal is not None and not case.responded)
    if went_wrong and getattr(context.spec(case.call["name"]).source, "return_direct", False):
        return case.finish(result, again=True)
    return case.finish(result)


def mask_fields(visit: Visit, output: Any, settled: Iterable[Any] = ()) -> Any:
    """The user's own function may put a result in any field of the state."""
    judge = visit.site.guards.output
    if judge is None or not visit.site.guards.enforces("output"):
        return output
    return judge.masker.data(output, known_to_state(visit.state) | set(map(id, settled)))


def _in_order(cases: Sequence[Case], messages: list[BaseMessage], refusals: list[ToolMessage]) -> list[BaseMessage]:
    """Results follow the order of their calls, with nothing between them."""
    order = {case.call["id"]: index for index, case in enumerate(cases)}
    mine = [
        i for i, message in enumerate(messages) if isinstance(message, ToolMessage) and message.tool_call_id in order
    ]
    results: list[Any] = [*(messages[i] for i in mine), *refusals]
    start = mine[0] if mine else 0
    rest = [message for i, message in enumerate(messages) if i >= start and i not in mine]
    return [*messages[:start], *sorted(results, key=lambda result: order[result.tool_call_id]), *rest]


def other_step(visit: Visit, node: Request) -> Steps[Any]:
    """Any other node runs under the backstop, and passes on what its sub-agents decided."""
    with Scope(visit.context()) as scope:
        output = yield node
    if not scope.notes.records and not scope.notes.consent:
        return output
    returned = messages_out(output, visit.key)
    if not returned or visit.dicts:
        return output
    shown = {record["id"] for record in records([*visit.history, *returned])}
    scope.notes.records = [record for record in scope.notes.records if record["id"] not in shown]
    last = returned[-1]
    return change_output(output, visit.key, lambda ms: [scope.notes.onto(m) if m == last else m for m in ms])
