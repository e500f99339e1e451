"""The gate: may this tool call run?"""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from langchain_core.decisions import BaseDecisionModel, Question
from langchain_core.messages import ToolCall

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.effects import Effects, check_effects
from decision_guards.evidence.actions.profiles import profile_of
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.excerpts import excerpt
from decision_guards.formats.tools import ToolSpec, spec_of
from decision_guards.guards.built_in import BuiltInGuard, workspace_of
from decision_guards.guards.second_opinion import SecondOpinion
from decision_guards.policy.check import run_checks
from decision_guards.policy.checks.dangers import HARMLESS, why_harmless
from decision_guards.policy.confidence import ConfidencePolicy
from decision_guards.policy.decision import decide
from decision_guards.policy.fact_sentences import facts_about
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.policy.questions import Questionnaire
from decision_guards.policy.rules import Rule, Rulings, apply_rules, results_read_by
from decision_guards.policy.scripts import as_it_will_run
from decision_guards.run.journal import Journal
from decision_guards.run.sections import Attempt, Setup
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, blocking, run
from decision_guards.verdict import GateVerdict

if TYPE_CHECKING:
    from decision_guards.deciders.policy import Policy


PLAIN_READ = GateVerdict(action="allow", reasons=(HARMLESS,))
"""The commonest verdict, made once: on a read that no rule, person or check has anything to say about."""

_NO_RULINGS = Rulings()


class Gate(BuiltInGuard):
    """Allows a call, holds it for review or blocks it: every rule and every check runs, and the strictest wins.

    Args:
        rules: Your own rules. One that holds adds to the checks, and one that allows waives some of them.
        task: Like ``effects`` and ``workspace``, as in ``with_decision_guards``.
        thresholds: By question id, or the path of a file that ``decision-guards calibrate`` wrote.
        questions: Your own questions for the decider. Each needs a threshold, or a place in ``policy``.
        confidence: How sure the decider must be, for each tool.
        show_run: False keeps the system prompt and tool results from the gate's decider, which then finds no breach.
    """

    name = "gate"

    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        rules: Iterable[Rule] = (),
        task: str | None = None,
        effects: Effects | None = None,
        workspace: str | os.PathLike[str] | None = None,
        thresholds: Mapping[str, float] | str | os.PathLike[str] | None = None,
        questions: Mapping[str, Question] | None = None,
        policy: "Policy | None" = None,
        confidence: ConfidencePolicy | None = None,
        show_run: bool = True,
    ) -> None:
        self.rules = tuple(rules) if isinstance(rules, Iterable) else (rules,)
        if not all(isinstance(rule, Rule) for rule in self.rules):
            raise ValueError("rules= takes a list of rules, as in [Rule('refund', 'review')].")
        if not isinstance(task, str | None):
            raise ValueError(f"task= takes the agent's standing instructions as text, not {task!r:.80}.")
        if not isinstance(confidence, ConfidencePolicy | None):
            raise ValueError(f"confidence= takes a ConfidencePolicy, not {confidence!r:.80}.")
        super().__init__(
            decider,
            task=task,
            effects=check_effects(effects),
            workspace=workspace_of(workspace),
            kept=results_read_by(self.rules),
        )
        self._opinion = SecondOpinion(Questionnaire(thresholds, questions, policy), confidence, show_run)

    def judge(
        self,
        tool: Any,
        args: Mapping[str, Any] | None = None,
        request: str | None = None,
        description: str | None = None,
        messages: Sequence[Any] | None = None,
        annotations: Mapping[str, Any] | None = None,
        context: Any = None,
    ) -> GateVerdict:
        """Judge a call of ``tool``: a name, a LangChain tool or a schema. ``request`` follows any ``messages``."""
        attempt, journal = _inputs(self.setup, tool, args, request, description, messages, annotations)
        return run(self.steps(Facts.of(attempt, journal, context)))

    async def ajudge(
        self,
        tool: Any,
        args: Mapping[str, Any] | None = None,
        request: str | None = None,
        description: str | None = None,
        messages: Sequence[Any] | None = None,
        annotations: Mapping[str, Any] | None = None,
        context: Any = None,
    ) -> GateVerdict:
        """``judge`` for async code."""
        attempt, journal = _inputs(self.setup, tool, args, request, description, messages, annotations)
        return await arun(self.steps(Facts.of(attempt, journal, context)))

    def before_tool(self, call: ToolCall, run: Run) -> Steps[GateVerdict] | GateVerdict:
        """Judge a call in an agent's run."""
        assert run.moment.attempt
        facts, action = Facts(run.moment.attempt, run), run.moment.attempt.action
        is_plain = action.is_harmless and not (self.rules or run.moment.approved or run.journal.consent)
        return PLAIN_READ if is_plain and not run_checks(action, facts) else self.steps(facts)

    def after_fault(self, reason: str, *given: Any) -> GateVerdict:
        """A plain read goes on, unless a rule is about its tool. Any other call is held."""
        attempt, is_read = given[1].moment.attempt, False
        with suppress(Exception):  # reading the call may be what failed
            is_read = profile_of(attempt.spec).effect == "read" and not profile_of(attempt.spec).runs
            is_read = attempt.action.is_harmless
        rules = [rule for rule in self.rules if not rule.permits and rule.matches_name(attempt.spec.name)]
        if is_read and not rules:
            return GateVerdict(tool=attempt.spec.name, action="allow", judge="fallback", reasons=(reason,))
        return GateVerdict(
            tool=attempt.spec.name,
            action="review",
            judge="fallback",
            approver="staff" if any(rule.approver != "user" for rule in rules) else None,
            flagged=("no_answer",),
            reasons=(f"The call could not be checked. {reason}",),
        )

    def steps(self, facts: Facts) -> Steps[GateVerdict]:
        """Run every rule and every check on the call, ask the decider if there is one, and let ``decide`` settle it."""
        start, action = time.perf_counter(), facts.attempt.action
        consent = facts.journal.consent.for_call(facts.attempt, facts.earlier, facts.run.moment.approved)
        rulings = (yield from apply_rules(self.rules, action, facts)) if self.rules else _NO_RULINGS
        is_slow = not action.is_harmless and (self.setup.workspace or facts.journal.has_much_to_read)
        action, found = (yield blocking(lambda: _checked(facts))) if is_slow else _checked(facts)
        findings = [*rulings.findings, *found]
        decision, fields = decide(findings, rulings.waivers, consent), {}
        if not action.is_harmless and (opinion := (yield from self._opinion.on(action, facts, decision, self))):
            findings = [one for one in findings if not (one.is_guess and opinion.clears_guesses)]
            decision, fields = decide([*findings, *opinion.findings], rulings.waivers, consent), opinion.fields
        verdict = decision.verdict("" if decision.findings else why_harmless(action, facts))
        if not action.is_harmless and (fields or not verdict.passed):
            fields = {**fields, "facts": tuple(facts_about(action, facts))}
        vars(verdict).update(fields, tool=action.tool, args=facts.args, seconds=round(time.perf_counter() - start, 6))
        return verdict


def _checked(facts: Facts) -> tuple[Action, list[Finding]]:
    if facts.journal.has_much_to_read and not facts.attempt.action.is_harmless:
        facts.journal.catch_up()  # or each later write would need a thread too
    action = as_it_will_run(facts.attempt.action, facts)
    return action, run_checks(action, facts)


def _inputs(
    setup: Setup,
    tool: Any,
    args: Mapping[str, Any] | None,
    request: str | None,
    description: str | None,
    messages: Sequence[Any] | None,
    annotations: Mapping[str, Any] | None,
) -> tuple[Attempt, Journal]:
    if not isinstance(args, Mapping | None):
        raise TypeError(f"args= takes the call's arguments as a dict, not {type(args).__name__}.")
    if not isinstance(request, str | None):
        raise TypeError(
            f"request= takes the user's words as text, not {type(request).__name__}. Use messages= for a list."
        )
    spec = ToolSpec(tool, description or "", annotations or {}) if isinstance(tool, str) else spec_of(tool)
    if not isinstance(tool, str) and (description or annotations):
        spec = replace(spec, description=description or spec.description, annotations=annotations or spec.annotations)
    if not messages:
        return Attempt(spec, dict(args or {}), setup), Journal.of_request(request, setup) if request else Journal(
            setup=setup
        )
    journal = Journal.of(messages, setup=setup, tools={spec.name: spec})
    if request and journal.request != excerpt(request):
        journal.hear(Turn(request))
    return Attempt(spec, dict(args or {}), setup), journal
