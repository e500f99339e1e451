"""One run of a node that runs tools, and of any other node."""

import json
from asyncio import CancelledError
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import is_
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from decision_guards.graph.backstop import Refused, Scope, current
from decision_guards.graph.node_claims import claim_all, settle_all, settle_as_seen, wait_for_writes
from decision_guards.graph.node_run import NodeRun, logger
from decision_guards.graph.state import change_first, change_output, messages_out
from decision_guards.graph.tool_body import known_to_state
from decision_guards.guards.loops import STOPPED
from decision_guards.pipeline.amendments import LOST
from decision_guards.pipeline.calls import GuardedCall, last_reply, open_calls
from decision_guards.pipeline.claims import settle, settle_unclaimed
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.messages import in_form_of
from decision_guards.pipeline.results import mask, run_tool
from decision_guards.pipeline.review import report_result
from decision_guards.pipeline.snapshots import with_snapshots
from decision_guards.run.stamps import refusal_of, stamp_of, stamped
from decision_guards.steps import Do, Request, Steps, arun, run
from decision_guards.verdict import QUIET

Invoke = Callable[[list[ToolCall]], Request]
"""Runs the node on just these calls."""


def tool_step(
    node: NodeRun,
    context: StepContext,
    calls: Sequence[GuardedCall],
    invoke: Invoke,
    *,
    open_ended: bool,
    is_tool_node: bool,
) -> Steps[Any]:
    """Run the calls that may run, and answer the others.

    An ``open_ended`` node may know tools that we do not. In a ``ToolNode``, each call passes ``run_call``.
    """
    reply = last_reply(node.history)
    _prepare(context, calls, reply, open_ended, is_tool_node)
    stored = (
        {}
        if is_tool_node
        else (yield from claim_all(context, [one for one in calls if one.runs], node.config, node.key))
    )
    running, refused, refusals = [], [], []
    for one in calls:
        if one.runs or one.judge_at_tool:
            running.append(one)
        else:
            refused.append(one)
            refusals.append(_finished(context, one, stored.get(one.call["id"]) or one.answer(), reply))
    if not running:
        return node.update(refusals)

    with Scope(context, running) as scope:
        request = invoke([one.call for one in running])
        for one in running if open_ended else ():
            one.detach()
        output = yield from _run_node(context, running, request, node.key, is_tool_node)
        returned = messages_out(output, node.key)
        results = {message.tool_call_id: message for message in returned if isinstance(message, ToolMessage)}
        _check_obeyed(node, refused, results)
        answers: dict[str | None, ToolMessage] = {}
        for one in running:
            if (result := results.get(one.call["id"] or "")) is not None:
                is_claimed = one.claim or one.execution.examined
                result = yield from _examined(context, one, result, invoke, node.key)
                one.notes.take(scope.notes)
                yield from (settle if is_claimed else settle_unclaimed)(context, one, result)
                yield from report_result(context, one)
                answers[one.call["id"]] = _finished(context, one, result, reply)
            else:  # the node has left the call for later, or answers in its own way
                yield from settle_as_seen(context, one, "not run")
    if len(returned) != len(answers) or not all(map(is_, returned, answers.values())):
        output = _with_answers(node, output, answers)
    judge = context.guards.output
    if not is_tool_node and not (judge and any(judge.exempts(one.call["name"]) for one in calls)):
        output = mask_fields(node, output, settled=answers.values())
    return change_first(output, node.key, lambda ms: _in_order(calls, ms, refusals)) if refusals else output


def _prepare(
    context: StepContext, calls: Sequence[GuardedCall], reply: AIMessage | None, open_ended: bool, is_tool_node: bool
) -> None:
    if above := current.get():
        above.notes.delegated = True
    for one in calls:
        one.stamped_verdicts = stamp_of(reply).get("verdicts", ()) if reply else ()
        if open_ended and is_tool_node:
            one.judge_at_tool = one.state == "unknown_tool" or one.call["id"] in context.edits
        elif open_ended and one.state == "unknown_tool":
            one.become("allowed")
        if open_ended and one.receipt_kind != "none":
            context.open_receipts()
    if len(calls) > 1 and sum(one.receipt_kind == "booked" for one in calls) > 1:
        context.journal.catch_up()  # the calls of a batch run in threads, and share it


def _with_answers(node: NodeRun, output: Any, answers: Mapping[str | None, ToolMessage]) -> Any:
    reply, old = last_reply(node.history), {message.id or id(message): message for message in node.history}

    def finish(message: BaseMessage) -> BaseMessage:
        if old.get(message.id or id(message)) == message:  # a handoff returns a copy of the whole history
            return message
        if isinstance(message, ToolMessage):
            return answers.get(message.tool_call_id, message)
        if reply and message.type == "ai" and message.id == reply.id and message.content == reply.content:
            return reply  # the node returned its input, in which we had left only the calls that may run
        if message.type == "human" and message not in node.history:  # it must not pass for the user's words
            return stamped(message, by_tool=True)
        return message

    return change_output(output, node.key, lambda messages: list(map(finish, messages)))


def _check_obeyed(node: NodeRun, refused: Sequence[GuardedCall], returned: Mapping[str, ToolMessage]) -> None:
    for one in refused:
        if (result := returned.get(one.call["id"] or "")) is not None and result not in node.history:
            raise RuntimeError(
                f"A tools node ran {one.call['name']}, which the guards had refused. It takes its calls from "
                "a place that they cannot change. Have it read the last message's tool_calls, or use a ToolNode."
            )


def _run_node(
    context: StepContext, calls: Sequence[GuardedCall], node: Request, key: str, is_tool_node: bool
) -> Steps[Any]:
    try:
        node = node if is_tool_node else with_snapshots(context, calls, node)
        return (yield from run_tool(context, calls, node, errors_only=True))
    except (Exception, CancelledError) as error:
        if isinstance(error, Exception) and context.is_control_flow(error):
            yield from wait_for_writes(calls)
        if not is_tool_node:  # there each call settles its own claim, also if it outlasts the node
            yield from settle_all(context, calls, error)
        if not isinstance(error, Refused):
            raise
        return {key: list(_cut_short([one.call for one in calls], error))}


def _cut_short(calls: Sequence[ToolCall], error: Refused) -> Iterator[ToolMessage]:
    """The answers to the calls of a node that the backstop stopped. Its other results are lost with it."""
    refused = error.refused
    own = next((call for call in calls if refused.is_for(call["name"], call["args"])), None)
    for call in calls:
        if call is own or len(calls) == 1:
            yield GuardedCall(call, refused.state, error.message).answer()
        else:
            yield ToolMessage(
                f"{LOST} {error.message}" if own is None else LOST,
                name=call["name"],
                tool_call_id=call["id"],
                status="error",
            )


def stopped_by_backstop(node: NodeRun, error: Refused) -> Any:
    """What a node returns in place of its output: answers to the open calls, or else a word to the user."""
    if not node.history:
        logger.warning("A node was stopped, and the state has no messages in which to say so. %s", error.message)
        return None
    refused = error.refused
    reasons = [
        reason
        for record in refused.notes.records
        if record["action"] not in QUIET
        for reason in record.get("reasons", ())
    ]
    told = " ".join(
        [f"{STOPPED} {refused.call['name']} was not run.", *reasons, *["Shall I run it?"] * (refused.state == "held")]
    )
    answers = list(_cut_short(list(open_calls(node.history)[1].values()), error))
    return node.in_form(node.update(answers or [stamped(AIMessage(told), stop=told)]))


def _examined(context: StepContext, one: GuardedCall, result: ToolMessage, invoke: Invoke, key: str) -> Steps[Any]:
    """The result after the guards have seen it. Inside a ``ToolNode`` they have done so already."""
    if not (one.runs or one.judge_at_tool):
        return one.answer()
    if one.execution.examined and not one.execution.failed:
        return result
    if one.execution.examined or not one.runs or refusal_of(result):  # an error handler or a router of calls wrote it
        return (yield from mask(context, one, result, tries=0))

    def again() -> Steps[Any]:
        messages = messages_out((yield invoke([one.call])), key)
        return next((m for m in messages if getattr(m, "tool_call_id", None) == one.call["id"]), result)

    return (yield from run_tool(context, [one], Do(lambda: run(again()), lambda: arun(again())), first=result))


def _finished(context: StepContext, one: GuardedCall, result: ToolMessage, reply: AIMessage | None) -> ToolMessage:
    if one.state == "held":  # middleware may have changed the call, and the messages show only the model's
        one.notes.consent[one.key] = "held"
    ran = one.runs and one.claim and _changed_arguments(one, reply)
    fields: dict[str, Any] = {"ran": context.guards.masked(ran)} if ran else {}
    went_wrong = one.execution.failed or not (one.runs or one.state == "answered")
    if went_wrong and getattr(context.spec(one.call["name"]).source, "return_direct", False):
        fields["again"] = True
    return in_form_of(one.finish(result, **fields), reply)


def _changed_arguments(one: GuardedCall, reply: AIMessage | None) -> dict[str, Any] | None:
    """What ran in place of the model's arguments. What middleware only adds, such as a login, stays out of it."""
    own = next((call for call in reply.tool_calls if call["id"] == one.call["id"]), None) if reply else None
    if own is None or own["args"] == one.call["args"] or own["name"] != one.call["name"]:
        return None
    args = {name: value for name, value in one.call["args"].items() if one.edit or name in own["args"]}
    return None if args == own["args"] else json.loads(json.dumps(args, default=str))


def mask_fields(node: NodeRun, output: Any, settled: Iterable[Any] = ()) -> Any:
    """The user's own function may put a result in any field of the state."""
    judge = node.graph.guards.output
    if judge is None or not node.graph.guards.enforces("output"):
        return output
    return judge.masker.data(output, known_to_state(node.state) | set(map(id, settled)))


def _in_order(
    calls: Sequence[GuardedCall], messages: list[BaseMessage], refusals: list[ToolMessage]
) -> list[BaseMessage]:
    """Results follow the order of their calls, with nothing between them."""
    order = {one.call["id"]: index for index, one in enumerate(calls)}
    mine = [
        i for i, message in enumerate(messages) if isinstance(message, ToolMessage) and message.tool_call_id in order
    ]
    results: list[Any] = [*(messages[i] for i in mine), *refusals]
    start = mine[0] if mine else 0
    rest = [message for i, message in enumerate(messages) if i >= start and i not in mine]
    return [*messages[:start], *sorted(results, key=lambda result: order[result.tool_call_id]), *rest]


def other_step(node: NodeRun, body: Request) -> Steps[Any]:
    """Any other node runs under the backstop, and passes on what its sub-agents decided."""
    with Scope(node.context()) as scope:
        try:
            output = yield body
        except Refused as error:
            output = stopped_by_backstop(node, error)
    return node.with_notes(scope.notes, output)
