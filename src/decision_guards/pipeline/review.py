"""Asking a person about held calls, in the format of LangChain's own review."""

import asyncio
import contextvars
import inspect
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from decision_guards.pipeline.admission import rejection, screen
from decision_guards.pipeline.calls import Case
from decision_guards.pipeline.turn_context import Context
from decision_guards.steps import Do, Steps
from decision_guards.verdict import GateVerdict

Decision = Mapping[str, Any]

_SAID = {
    "approve": "A person approved it.",
    "edit": "A person changed it.",
    "reject": "The review rejected it.",
    "respond": "A person answered in the tool's place.",
}
_FORMAT = (
    'Answer with {"decisions": [...]}, one for each held call, in order: {"type": "approve"}, {"type": "reject"}, '
    '{"type": "edit", "edited_action": {"name": ..., "args": {...}}} or {"type": "respond", "message": ...}. '
    "Nothing has run."
)


def payload(context: Context, held: Sequence[Case]) -> dict[str, Any]:
    return {
        "action_requests": [
            {
                "name": case.call["name"],
                "args": context.guards.masker.data(case.call["args"]),
                "description": (case.hold or {})["description"],
            }
            for case in held
        ],
        "review_configs": [{"action_name": case.call["name"], "allowed_decisions": list(_SAID)} for case in held],
    }


def read_decisions(answer: Any, count: int) -> list[Decision]:
    """The decisions in a reviewer's answer, or a ``ValueError`` that says what is wrong with it."""
    decisions = answer.get("decisions") if isinstance(answer, Mapping) else answer
    if not isinstance(decisions, list | tuple):
        raise ValueError(f"The answer to the review has no list of decisions. {_FORMAT}")
    if len(decisions) != count:
        raise ValueError(f"The review holds {count} call(s), but got {len(decisions)} decision(s). {_FORMAT}")
    for number, decision in enumerate(decisions, 1):
        match decision:
            case {"type": "approve"} | {"type": "edit", "edited_action": {"name": str(), "args": dict()}}:
                pass
            case {"type": "respond", "message": str()}:
                pass
            case {"type": "reject"} if isinstance(decision.get("message"), str | None):
                pass
            case _:
                raise ValueError(f"Decision {number} of the review is malformed. {_FORMAT}")
    return list(decisions)


def apply_decisions(context: Context, held: Sequence[Case], decisions: Sequence[Decision]) -> Steps[None]:
    for case, decision in zip(held, decisions, strict=True):
        kind, said = decision["type"], decision.get("message")
        verdict = GateVerdict(
            action="allow" if kind == "approve" else "block",
            judge="person",
            tool=case.call["name"],
            reasons=(_SAID[kind], said) if kind == "reject" and said else (_SAID[kind],),
            provenance={"reviews": (case.hold or {})["verdict"], "decision": kind},
        )
        case.notes.records += context.record(verdict, case.call, attempt=-1)
        case.hold, case.responded, case.approved = None, kind == "respond", kind in ("approve", "edit")
        case.refusal = {"reject": rejection(said), "respond": said}.get(kind)
        if kind == "edit":
            yield from _edit(context, case, decision["edited_action"])


def _edit(context: Context, case: Case, action: Mapping[str, Any]) -> Steps[None]:
    [edited] = yield from screen(
        context, [{**case.call, "name": action["name"], "args": action["args"]}], approved=True
    )
    case.call, case.refusal = edited.call, edited.refusal
    case.notes.records += edited.notes.records
    shown = f"{case.call['name']}({context.guards.masker.data(case.call['args'])})"
    case.edit = f"A person changed this call to {shown} on purpose. Do not make the original call again."


def ask_function(context: Context, cases: Sequence[Case]) -> Steps[None]:
    """Settle the held calls through ``on_review``, if that is a function."""
    reviewer, held = context.guards.on_review, [case for case in cases if case.hold]
    if held and callable(reviewer):
        question = payload(context, held)
        answer = yield Do(lambda: _call(reviewer, question), lambda: _acall(reviewer, question))
        yield from apply_decisions(context, held, read_decisions(answer, len(held)))


def _call(reviewer: Callable[[Any], Any], question: Any) -> Any:
    answer = reviewer(question)
    if not inspect.iscoroutine(answer):
        return answer
    with ThreadPoolExecutor(1) as pool:  # this thread may be running an event loop already, as in a notebook
        return pool.submit(contextvars.copy_context().run, asyncio.run, answer).result()


async def _acall(reviewer: Callable[[Any], Any], question: Any) -> Any:
    reviewer = getattr(reviewer, "acall", reviewer)
    answer = (
        reviewer(question) if inspect.iscoroutinefunction(reviewer) else await asyncio.to_thread(reviewer, question)
    )
    return await answer if inspect.isawaitable(answer) else answer
