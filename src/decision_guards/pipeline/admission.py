"""The one way in for a call: repair, the guards' verdicts, and a person's review."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from langchain_core.messages import ToolCall

from decision_guards.deciders.asking import together
from decision_guards.evidence.schemas.parameters import parameters_of, unknown_arguments
from decision_guards.pipeline import review
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.pipeline.hooks import consult
from decision_guards.pipeline.receipt_needs import show_book
from decision_guards.pipeline.refusals import refuse, reject
from decision_guards.run.consent import always_keys
from decision_guards.run.stamps import NOT_RUN
from decision_guards.run.view import Moment
from decision_guards.steps import Steps, calling
from decision_guards.verdict import QUIET, GateVerdict, RepairVerdict, Verdict


def admit(
    context: StepContext,
    calls: Sequence[GuardedCall],
    *,
    from_model: bool = False,
    cut_off: bool = False,
    beside: Sequence[ToolCall] = (),
) -> Steps[None]:
    """Settle the state of each call, as far as that can be done without pausing the run.

    Only calls that come straight ``from_model`` are repaired, and only those can still reach the agent's own review.
    ``cut_off`` says that the reply ended in the middle of the last call. Calls ``beside`` these come before them in the
    same reply, and are judged elsewhere.
    """
    if from_model:
        yield from together([_repair(context, one, cut_off and one is calls[-1]) for one in calls])
        _give_ids(context, calls)
    for one in calls if context.edits else ():
        if one.call["id"] in context.edits:
            _refuse_unknown_arguments(context, one)
    yield from _judge(context, calls, beside)
    if held := [one for one in calls if one.review]:
        on_a_card = context.reviewed if from_model else ()
        yield from ask_reviewer(context, [c for c in held if c.state != "held" or c.call["name"] not in on_a_card])


def ask_reviewer(context: StepContext, calls: Sequence[GuardedCall]) -> Steps[None]:
    """Put the held calls to the review function or the queue, if there is one."""
    reviewer, held = context.guards.on_review, [one for one in calls if one.review]
    if held and (queue := context.guards.queue):
        holds = [
            (
                one.review["verdict"],
                partial(_fault_of_edit, context, one),
                parameters_of(context.spec(one.call["name"])),
            )
            for one in held
            if one.review
        ]
        yield from apply_decisions(context, held, (yield from queue.ask(review.payload(context, held), holds)))
    elif held and callable(reviewer):
        answer = yield calling(reviewer, review.payload(context, held))
        yield from apply_decisions(context, held, review.read_decisions(answer, len(held)))


def _repair(context: StepContext, one: GuardedCall, cut_off: bool = False) -> Steps[None]:
    if context.guards.repair is None:
        return
    call, is_object = one.call, isinstance(one.call["args"], dict)
    verdict = yield from consult(context, "repair", "before_tool", call, context.view(Moment(cut_off=cut_off)))
    if isinstance(verdict, RepairVerdict) and context.guards.enforces("repair"):
        if verdict.action == "unrepairable":
            is_unknown = context.tools and call["name"] not in context.tools and is_object and not cut_off
            problem = context.guards.masked(f"{NOT_RUN}. {verdict.problem}")
            one.become("unknown_tool" if is_unknown else "broken", problem)
            one.call = {**call, "args": call["args"] if is_object else {}}
        elif verdict.action == "repaired" or not is_object:
            one.call = {**call, "name": verdict.tool or call["name"], "args": verdict.args}
    one.notes.records += context.record(verdict, one.call) if verdict else ()


def _give_ids(context: StepContext, calls: Sequence[GuardedCall]) -> None:
    """A call with no id, or with another's, could not be answered."""
    taken: set[str | None] = {None, ""}
    for one in calls if context.guards.enforces("repair") else ():
        if one.call["id"] in taken:
            one.call = {**one.call, "id": f"call_{new_step()}"}
        taken.add(one.call["id"])


def _judge(context: StepContext, calls: Sequence[GuardedCall], beside: Sequence[ToolCall] = ()) -> Steps[None]:
    """Put the calls to each guard. Questions for a decider travel together."""
    calls = [one for one in calls if isinstance(one.call["args"], dict) and (one.runs or one.state == "unknown_tool")]
    attempts = [context.attempt(call) for call in (*beside, *map(attrgetter("call"), calls))]
    yield from show_book(context, calls, attempts[len(beside) :], beside)
    askers = []
    for n, one in enumerate(calls, len(beside)):
        context.journal.expect(one.call["id"], attempts[n])
        is_approved = one.state == "approved"
        if is_approved and not one.by_reviewer:  # middleware has added to a call that the user said yes to
            context.journal.consent.release(one.key)
        moment = Moment(attempts[n], attempts[:n], is_approved and one.by_reviewer, later=attempts[n + 1 :])
        askers.append(_verdicts_on(context, one.call, moment))
    for one, attempt, verdicts in zip(calls, attempts[len(beside) :], (yield from together(askers)), strict=True):
        _apply(context, one, verdicts)
        if one.state in ("held", "for_staff"):
            _offer_always(one, [key for verdict in verdicts for key in always_keys(verdict, attempt)])


def _verdicts_on(context: StepContext, call: ToolCall, moment: Moment) -> Steps[list[Verdict]]:
    verdicts, run = [], context.view(moment)
    for name in context.guards.with_hook["before_tool"]:
        if (verdict := (yield from consult(context, name, "before_tool", call, run))) is not None:
            verdicts.append(_with_consent(context, verdict, moment))
    return verdicts


def _offer_always(one: GuardedCall, keys: list[str]) -> None:
    """Note what an approval that says "always" would cover."""
    if one.review:
        one.review["always"] = keys
    elif one.state == "held":
        one.notes.consent |= dict.fromkeys(keys, "offered")


def _with_consent(context: StepContext, verdict: Verdict, moment: Moment) -> Verdict:
    """What a person has said about a call settles another guard's hold on it. The gate weighs consent by itself."""
    if verdict.action != "review" or moment.attempt is None or getattr(verdict, "findings", None):
        return verdict
    standing = context.journal.consent.standing(moment.attempt, moment.earlier)
    if standing == "rejected":
        action, reason = "block", "A person has already rejected this call."
    elif moment.approved or (standing == "released" and verdict.approver != "staff"):
        action, reason = "allow", "A person approved this call."
    elif any(context.journal.consent.of(key) == "always" for key in always_keys(verdict, moment.attempt)):
        action, reason = "allow", "A person approved such calls for the rest of this thread."
    else:
        return verdict
    return verdict.model_copy(update={"action": action, "judge": "person", "reasons": (reason,)})


def _apply(context: StepContext, one: GuardedCall, verdicts: Sequence[Verdict]) -> None:
    objections, is_approved, one.repeatable = [], False, not context.guards.own
    for verdict in verdicts:
        [record] = context.record(verdict, one.call, attempt=len(one.notes.records))
        one.notes.records.append(record)
        if verdict.action not in QUIET and not record["shadow"]:
            objections.append(record)
        is_approved |= verdict.judge == "person" and verdict.action == "allow"
        one.repeatable &= verdict.judge not in ("decider", "fallback")
    if one.state == "unknown_tool":
        if objections:  # even if middleware supplies the tool, this call must not run
            one.become("broken", one.refusal)
    elif objections:
        refuse(context, one, objections)
    elif is_approved:
        one.become("approved")
        one.notes.consent[one.key] = "used"
        if context.guards.ledger and not one.review_key:
            one.review_key = next(it["id"] for it in one.notes.records[::-1] if it.get("judge") == "person")


def apply_decisions(
    context: StepContext, held: Sequence[GuardedCall], decisions: Sequence[review.Decision]
) -> Steps[None]:
    """Carry out what a reviewer decided about each held call."""
    for one, decision in zip(held, decisions, strict=True):
        assert one.review
        kind, said, by = decision["type"], decision.get("message"), decision.get("by")
        verdict = GateVerdict(
            guard=one.review["guard"],
            action="allow" if kind == "approve" else "block",
            judge="person",
            tool=one.call["name"],
            reasons=(review.SAID[kind], said) if kind == "reject" and said else (review.SAID[kind],),
            provenance={"reviews": one.review["verdict"], "decision": kind, **({"by": by} if by else {})},
        )
        if kind == "approve" and decision.get("always"):
            one.notes.consent |= dict.fromkeys(one.review.get("always", ()), "always")
        if context.guards.ledger or context.guards.queue:
            one.review_key = decision.get("review_key") if context.guards.queue else one.review["verdict"]
        one.notes.records += context.record(verdict, one.call, attempt=-1)
        if kind == "reject":
            reject(one, said)
        elif kind == "respond":
            one.become("answered", said)
        else:
            one.become("approved")
            one.by_reviewer = True
        if kind == "edit":
            yield from _edit(context, one, decision["edited_action"])


def _edit(context: StepContext, one: GuardedCall, action: Mapping[str, Any]) -> Steps[None]:
    """The changed call is repaired and judged. Since a person made it, only a block can stop it."""
    one.call = {**one.call, "name": action["name"], "args": action["args"]}
    yield from _repair(context, one)
    _refuse_unknown_arguments(context, one)
    yield from _judge(context, [one])
    shown = f"{one.call['name']}({context.guards.masked(one.call['args'])})"
    one.edit = f"A person changed this call to {shown} on purpose. Do not make the original call again."


def _refuse_unknown_arguments(context: StepContext, one: GuardedCall) -> None:
    """A tool ignores an argument that it lacks, so an edit that adds ``"preview": true`` would run for real."""
    spec = context.spec(one.call["name"])
    if one.runs and (unknown := unknown_arguments(spec, one.call["args"])):
        takes = ", ".join(parameters_of(spec)) or "none"
        problem = f"{spec.name} has no argument `{unknown[0]:.80}`, and would ignore it. It takes {takes}."
        one.become("broken", context.guards.masked(f"{NOT_RUN}. {problem}"))


def _fault_of_edit(context: StepContext, one: GuardedCall, action: Mapping[str, Any]) -> Steps[str | None]:
    """Why a reviewer's edit could not run, so that they can correct it. Trying it records nothing."""
    trial = GuardedCall(one.call, "approved", by_reviewer=True)
    yield from _edit(replace(context, publishes=False), trial, action)
    return None if trial.runs else (trial.refusal or "").removeprefix(NOT_RUN).lstrip(".: ")
