"""Calling one hook of one guard, so that the guard's own fault neither ends the run nor opens the gate."""

import logging
import time
from copy import deepcopy
from types import GeneratorType
from typing import Any

from langchain_core.messages import AIMessage

from decision_guards.guards.built_in import BuiltInGuard
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.guard_set import Hook
from decision_guards.steps import Steps, calling
from decision_guards.verdict import QUIET, Verdict

logger = logging.getLogger("decision_guards")

# What a user's guard may answer, from the mildest to the strongest. "allow" and "block" stand for those two anywhere.
_ACTIONS: dict[Hook, tuple[str, ...]] = {
    "before_model": ("continue", "nudge", "stop"),
    "before_tool": ("allow", "review", "block"),
    "after_tool": ("pass", "advise", "mask", "withhold"),
    "after_reply": ("accept", "revise"),
}


def consult(context: StepContext, name: str, hook: Hook, *args: Any) -> Steps[Verdict | None]:
    """The guard's verdict. If it raises, a ``fallback`` verdict takes its place."""
    guard = context.guards.all[name]
    try:
        if isinstance(guard, BuiltInGuard):
            answer: Steps[Verdict | None] | Verdict | None = getattr(guard, hook)(*args)
            return (yield from answer) if isinstance(answer, GeneratorType) else answer  # type: ignore[return-value]
        return (yield from _users_verdict(name, getattr(guard, hook), hook, args))
    except Exception as error:
        if context.is_control_flow(error):
            raise
        logger.exception("The guard %r raised in %s.", name, hook)
        reason = f"The guard {name!r} failed with {type(error).__name__}."  # the message may quote a secret
    verdict = guard.after_fault(reason, *args) if isinstance(guard, BuiltInGuard) else None
    tool = args[0]["name"] if hook.endswith("_tool") else None
    if hook == "before_tool" and name in context.guards.own:  # it may be all that stands between the call and harm
        return Verdict(guard=name, action="review", approver="staff", judge="fallback", reasons=(reason,), tool=tool)
    return verdict or Verdict(guard=name, action=_ACTIONS[hook][0], judge="fallback", reasons=(reason,), tool=tool)


def _users_verdict(name: str, method: Any, hook: Hook, args: tuple[Any, ...]) -> Steps[Verdict | None]:
    first, start = args[0], time.perf_counter()
    # It gets a copy of the call or the reply, so what runs is still what the other guards judged.
    verdict = yield calling(method, deepcopy(first) if isinstance(first, dict | AIMessage) else first, *args[1:])
    if verdict is None:
        return None
    if not isinstance(verdict, Verdict):
        raise TypeError(f"{hook} must return a Verdict or None, not {type(verdict).__name__}.")
    actions = _ACTIONS[hook]
    action = actions[0] if verdict.action in QUIET else actions[-1] if verdict.action == "block" else verdict.action
    if action not in actions:
        raise ValueError(f"The action of a verdict from {hook} is one of {', '.join(actions)}, not {action!r}.")
    fields = {
        "guard": name,
        "action": action,
        "reasons": verdict.reasons or (() if action in QUIET else (f"The guard {name!r} objects.",)),
        "tool": first["name"] if isinstance(first, dict) else None,
        "seconds": round(time.perf_counter() - start, 6),
    }
    return verdict.model_copy(update=fields)
