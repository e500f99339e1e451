"""Before a call runs: repair, then the gate."""

from collections.abc import Callable, Collection, Mapping, Sequence

from langchain_core.messages import ToolCall

from decision_guards.deciders.asking import together
from decision_guards.formats.tools import ToolSpec
from decision_guards.pipeline.calls import Case
from decision_guards.pipeline.turn_context import Context, new_step
from decision_guards.run.facts import Attempt
from decision_guards.run.stamps import HELD, NOT_RUN, REJECTED, RETURNED, call_key
from decision_guards.steps import Steps
from decision_guards.verdict import GateVerdict, RepairVerdict

_NO_DETOUR = "Do not try for the same effect another way."
_ASK = f"Tell the user exactly what it would do, and ask. If they agree, make the same call again. {_NO_DETOUR}"
_CUT_OFF = "The reply reached its length limit in the middle of this call. Make it again, shorter or in parts."


def rejection(why: str | None = None) -> str:
    return " ".join(filter(None, (REJECTED, why and f"Reason: {why}", "Do not make it again unless the user asks.")))


def screen(
    context: Context,
    calls: Sequence[ToolCall],
    *,
    offered: Callable[[], Mapping[str, ToolSpec]] = dict,
    cut_off: bool = False,
    approved: bool = False,
) -> Steps[list[Case]]:
    """Repair and judge the calls of one turn.

    ``offered`` gives the tools that the model was shown, which may be more than are known. ``cut_off`` says that the
    reply ended at its length limit.
    """
    cases = [Case(call) for call in calls]
    if context.guards.repair:
        if context.tools and (unknown := {call["name"] for call in calls} - context.tools.keys()):
            context.tools = {**context.tools, **{name: spec for name, spec in offered().items() if name in unknown}}
        yield from together([_repair(context, case, cut_off and case is cases[-1]) for case in cases])
        _give_ids(context, cases)
    fit = [case for case in cases if isinstance(case.call["args"], dict) and (case.provisional or not case.refusal)]
    yield from judge(context, fit, approved=fit if approved else (), reviewed=context.reviewed)
    return cases


def _repair(context: Context, case: Case, cut_off: bool) -> Steps[None]:
    assert context.guards.repair
    call, tools = case.call, context.tools or {case.call["name"]: ToolSpec(case.call["name"])}
    if cut_off:  # A client that streams closes the open JSON by itself, so the call looks whole.
        verdict = RepairVerdict(action="unrepairable", tool=call["name"], problem=_CUT_OFF, reasons=(_CUT_OFF,))
    else:
        verdict = yield from context.guards.repair.steps(call["name"], call["args"], tools)
    if context.guards.enforces("repair"):
        if verdict.action == "unrepairable":
            case.refusal = context.guards.masker.text(f"{NOT_RUN}. {verdict.problem}")
            case.provisional = call["name"] not in tools and isinstance(call["args"], dict) and not cut_off
            case.call = {**call, "args": call["args"] if isinstance(call["args"], dict) else {}}
        elif verdict.action == "repaired" or not isinstance(call["args"], dict):
            case.call = {**call, "name": verdict.tool or call["name"], "args": verdict.args}
    case.notes.records += context.record(verdict, case.call)


def _give_ids(context: Context, cases: Sequence[Case]) -> None:
    """A call with no id, or with another's, could not be answered."""
    taken: set[str | None] = {None, ""}
    for case in cases if context.guards.enforces("repair") else ():
        if case.call["id"] in taken:
            case.call = {**case.call, "id": f"call_{new_step()}"}
        taken.add(case.call["id"])


def judge(
    context: Context, cases: Sequence[Case], approved: Collection[Case] = (), reviewed: Collection[str] = ()
) -> Steps[None]:
    """Put calls to the gate, in one request if it asks a decider. Only blocks can stop an approved one.

    A held call of a ``reviewed`` tool is left to the agent's own review, which must be still to come.
    """
    gate = context.guards.gate
    if gate is None or not cases:
        return
    attempts = [Attempt(context.spec(case.call["name"]), case.call["args"], context.guards.setup) for case in cases]
    askers = []
    for index, (case, attempt) in enumerate(zip(cases, attempts, strict=True)):
        edit = context.edits.get(case.call["id"] or "", {})
        is_approved = case in approved or case.is_for(edit.get("name"), edit.get("args"))
        askers.append(gate.steps(attempt.spec, attempt.args, context.journal, attempts[:index], is_approved))
    for case, verdict in zip(cases, (yield from together(askers)), strict=True):
        _apply(context, case, verdict, verdict.action == "review" and case.call["name"] in reviewed)


def _apply(context: Context, case: Case, verdict: GateVerdict, passed_on: bool) -> None:
    if passed_on:
        verdict = verdict.model_copy(update={"reasons": (*verdict.reasons, "The agent's own review decides it.")})
    [record] = context.record(verdict, case.call, attempt=len(case.notes.records))
    case.notes.records.append(record)
    case.certain = verdict.judge not in ("decider", "fallback")
    case.approved = verdict.passed and verdict.judge == "person"
    if case.approved:
        case.notes.consent[call_key(case.call["name"], case.call["args"])] = "used"
    if verdict.passed or passed_on or not context.guards.enforces("gate"):
        return
    reasons = " ".join(record.get("reasons", ()))
    if case.provisional:
        case.provisional = False
    elif verdict.cure:
        case.refusal = f"{RETURNED} {reasons} {record['cure']}"
    elif verdict.action == "review":
        hold(case, record["id"], f"Urgent. {reasons}" if verdict.urgent else reasons)
    elif verdict.judge == "person":
        case.refusal = rejection()
    else:
        detour = "" if "masked_value" in verdict.flagged else f" {_NO_DETOUR} Tell the user."
        case.refusal = f"{NOT_RUN}: this call is blocked. {reasons}{detour}"


def hold(case: Case, verdict_id: str, reasons: str) -> None:
    case.refusal = f"{HELD} {reasons} {_ASK}"
    case.hold = {"verdict": verdict_id, "description": reasons}
