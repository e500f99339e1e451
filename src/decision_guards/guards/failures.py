"""The failure classifier: retries what may pass, and otherwise tells the model what kind of trouble it met."""

import math
import random
from dataclasses import replace
from typing import Any

from langchain_core.decisions import BaseDecisionModel, Choice, ChoiceAnswer
from langchain_core.messages import ToolCall

from decision_guards.evidence.actions.effects import Effects, check_effects, effect_of
from decision_guards.evidence.failures import Diagnosis, diagnose
from decision_guards.evidence.failures.diagnosis import error_of
from decision_guards.evidence.readings import Effect
from decision_guards.evidence.work.reports import test_run_in
from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.built_in import BuiltInGuard, timed
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import FailureClass, FailureVerdict

QUESTIONS = {
    "failures.class": Choice(
        instructions="Which kind of failure does the tool's error show?",
        criteria={
            "other": "None of these, or the error does not say.",
            "transient": "A passing fault: a timeout, a rate limit, a busy server, a lost connection.",
            "environment": "The set-up lacks something: a program, a package, a setting, a running service.",
            "code_bug": "The code or query that ran has a mistake in it.",
            "permission": "The caller lacks the right or a valid login.",
            "user_error": "An argument is wrong, or names something that is absent.",
        },
    )
}
CLASS_FROM = 0.6

ADVICE: dict[FailureClass, str] = {
    "transient": "This failure looks temporary. Run the call again unchanged.",
    "environment": "The set-up lacks something. Fix that first: the same call will fail again.",
    "code_bug": "The code has a fault. Change it before you run it again.",
    "permission": "Access was refused. Do not work round it: ask the user.",
    "user_error": "The call was not accepted as given. Check the arguments against the error and correct them.",
}
_UNCLEAR = "The call failed. Read the error and change your approach before you repeat it."
_UNKNOWN = (
    "The outcome is unknown: the call may have taken effect. Do not repeat it. "
    "Call a tool that shows whether it did, or tell the user that it may have worked."
)
_CLASSES = {str(name): name for name in ADVICE}


class FailureClassifier(BuiltInGuard):
    """Puts a tool's output in one of six classes, and says whether to retry.

    Args:
        attempts: How often a read or an idempotent call may run in all.
        effects: What tools do, by name or glob, where their definitions do not show it.
        backoff: The longest wait before the first retry, in seconds. It doubles each time.
        max_wait: The longest wait of all. An error that asks for more gets advice and no retry.
    """

    name = "failures"

    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        attempts: int = 3,
        effects: Effects | None = None,
        backoff: float = 0.5,
        max_wait: float = 30.0,
    ) -> None:
        if type(attempts) is not int or attempts < 1:
            raise ValueError(f"attempts is a whole number from 1 (no retries) up, not {attempts!r}.")
        for name, seconds in (("backoff", backoff), ("max_wait", max_wait)):
            if not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
                raise ValueError(f"{name} is a number of seconds from 0 up, not {seconds!r}.")
        super().__init__(decider, effects=check_effects(effects or {}))
        self.attempts, self.backoff, self.max_wait = attempts, backoff, max_wait

    def classify(self, *, tool: str, output: Any, args: Any = None, attempt: int = 1) -> FailureVerdict:
        """Judge what a tool returned, or the exception that it raised, on this attempt."""
        return run(self.steps(ToolSpec(tool), args, output, attempt))

    async def aclassify(self, *, tool: str, output: Any, args: Any = None, attempt: int = 1) -> FailureVerdict:
        """``classify`` for async code."""
        return await arun(self.steps(ToolSpec(tool), args, output, attempt))

    def after_tool(self, call: ToolCall, output: Any, run: Run) -> Steps[FailureVerdict] | None:
        if error_of(output, call["name"], call["args"]) is None:
            return None
        spec = run.tools.get(call["name"]) or ToolSpec(call["name"])
        if run.moment.delegated:  # whatever its name suggests, running it again would repeat the sub-agent's writes
            spec = ToolSpec(spec.name, annotations={"readOnlyHint": False, "destructiveHint": False})
        return self.steps(spec, call["args"], output, run.moment.tries)

    def steps(
        self, spec: ToolSpec, args: Any, output: Any, attempt: int = 1, failed: bool = False
    ) -> Steps[FailureVerdict]:
        """`failed` says that the caller knows the output to be an error. Waiting is left to the caller."""
        return timed(self._classify(spec, args, output, attempt, failed))

    def _classify(self, spec: ToolSpec, args: Any, output: Any, attempt: int, failed: bool) -> Steps[FailureVerdict]:
        found = diagnose(output, spec.name, args, failed)
        if found is None:
            return FailureVerdict(action="pass", tool=spec.name)
        fields: dict[str, Any] = {}
        if (tests := test_run_in(found.error)) and tests.summary:  # the runner has said all that there is to say
            return FailureVerdict(action="pass", tool=spec.name, failure_class=found.failure_class)
        if not found.known and self.setup.decider is not None:
            found, fields = yield from self._consult(spec, args, output, found)
        if found.failure_class == "transient":
            fields |= self._retry_or_advise(found, effect_of(spec, args or {}, self.setup.effects), attempt)
        else:
            fields |= {"action": "advise", "advice": ADVICE[found.failure_class] if found.known else _UNCLEAR}
        return FailureVerdict(tool=spec.name, failure_class=found.failure_class, reasons=(found.reason,), **fields)

    def _consult(
        self, spec: ToolSpec, args: Any, output: Any, found: Diagnosis
    ) -> Steps[tuple[Diagnosis, dict[str, Any]]]:
        # Masked first and cut second: half of a credential no longer looks like one.
        masked = diagnose(self.setup.masker.data(output), spec.name, args, failed=True)
        reply = yield from self._ask({"tool": spec.name, "error": masked.error if masked else ""}, QUESTIONS)
        if reply is None:
            return found, {}
        answer = reply.response.answers["failures.class"] if reply.response else None
        chosen = _CLASSES.get(answer.choice) if isinstance(answer, ChoiceAnswer) and _is_sure(answer) else None
        if chosen:
            reason = f"The decider classed the error as {chosen}."
            found = replace(found, failure_class=chosen, reason=reason, known=True, cut_off=True)
        return found, reply.fields

    def _retry_or_advise(self, found: Diagnosis, effect: Effect | None, attempt: int) -> dict[str, Any]:
        repeatable, stated = effect in ("read", "idempotent"), found.stated_wait
        if not repeatable and found.cut_off:
            return {"action": "advise", "advice": _UNKNOWN, "outcome_unknown": True}
        if stated is not None and (stated > self.max_wait or not repeatable):
            advice = f"The service asks for a wait of {math.ceil(stated)} s. Do other work first, or tell the user."
        elif not repeatable:
            advice = "This failure looks temporary. If no part of the call took effect, try it again shortly."
        elif attempt >= self.attempts:
            spent = f"This failure looks temporary, but {attempt} attempts met it. Try another way, or tell the user."
            advice = spent if attempt > 1 else ADVICE["transient"]
        else:
            ceiling = min(self.backoff * 2 ** min(attempt - 1, 32), self.max_wait)
            wait = max(stated or 0, random.uniform(ceiling / 2, ceiling))
            return {"action": "retry", "advice": ADVICE["transient"], "wait": wait}
        return {"action": "advise", "advice": advice}


def _is_sure(answer: ChoiceAnswer) -> bool:
    return answer.probabilities.get(answer.choice, answer.confidence) >= CLASS_FROM
