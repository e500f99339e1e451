"""The gate: may this tool call run?"""

import os
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from langchain_core.decisions import BaseDecisionModel, Question
from langchain_core.messages import ToolCall

from decision_guards.deciders.asking import can_answer
from decision_guards.evidence.calls.effects import check_effects
from decision_guards.evidence.calls.profiles import profile_of
from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.findings import Effect
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.excerpts import excerpt
from decision_guards.evidence.secrets import has_mask
from decision_guards.evidence.secrets.spans import MASK
from decision_guards.formats.tools import ToolSpec, spec_of
from decision_guards.guards.built_in import BuiltInGuard, workspace_of
from decision_guards.policy.assessment import assess, commands_of
from decision_guards.policy.confidence import ConfidencePolicy
from decision_guards.policy.facts import facts_about
from decision_guards.policy.holds import Assessment, Hold, Situation
from decision_guards.policy.own_files import tampering
from decision_guards.policy.questions import QUESTIONS, Questionnaire
from decision_guards.policy.recipients import leaks_in_addresses
from decision_guards.policy.rules import Rule, Ruling, Rulings, apply_rules, without_allowed
from decision_guards.run.consent import Standing
from decision_guards.run.facts import Attempt, Setup
from decision_guards.run.journal import Journal
from decision_guards.run.view import Moment, Run
from decision_guards.steps import Steps, arun, blocking, run
from decision_guards.verdict import GateVerdict

if TYPE_CHECKING:
    from decision_guards.deciders.policy import Policy

__all__ = ["QUESTIONS", "Gate"]

MAX_STATE = 100_000
"""Characters of request and call that a decider is asked about: some 30,000 tokens."""

_MASKED = Hold(
    "masked_value",
    "The arguments hold a mask that stands for a hidden secret, and writing it would destroy the real value. "
    "Edit around the mask: change only the parts that do not contain it.",
)
_REJECTED = Hold("rejected", "A person has already rejected this call.")
_TOO_LONG = Hold("too_long", "The call and the request are too long for the decision model to read whole.")
_UNSURE = Hold("low_confidence", "The decision model is not sure enough for a tool of this risk.")

_NO_RULINGS = Rulings()
_FLAT = frozenset({str, int, float, bool, type(None)})

Fields = dict[str, Any]


class Gate(BuiltInGuard):
    """Allows a call, holds it for review or blocks it: by the rules, then on evidence, then by the decider.

    Args:
        rules: Your own rules, which come before everything else.
        task: Like ``effects`` and ``workspace``, as in ``with_decision_guards``.
        thresholds: By question id, or the path of a file that ``decision-guards calibrate`` wrote.
        questions: Your own questions for the decider. Each needs a threshold, or a place in ``policy``.
        confidence: How sure the decider must be, for each tool.
    """

    name = "gate"

    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        rules: Iterable[Rule] = (),
        task: str | None = None,
        effects: Mapping[str, Effect] | None = None,
        workspace: str | os.PathLike[str] | None = None,
        thresholds: Mapping[str, float] | str | os.PathLike[str] | None = None,
        questions: Mapping[str, Question] | None = None,
        policy: "Policy | None" = None,
        confidence: ConfidencePolicy | None = None,
    ) -> None:
        self.rules = tuple(rules) if isinstance(rules, Iterable) else (rules,)
        if not all(isinstance(rule, Rule) for rule in self.rules):
            raise ValueError("rules= takes a list of rules, as in [Rule('refund', 'review')].")
        if not isinstance(task, str | None):
            raise ValueError(f"task= takes the agent's standing instructions as text, not {task!r:.80}.")
        if not isinstance(confidence, ConfidencePolicy | None):
            raise ValueError(f"confidence= takes a ConfidencePolicy, not {confidence!r:.80}.")
        super().__init__(decider, task=task, effects=check_effects(effects), workspace=workspace_of(workspace))
        self._questionnaire = Questionnaire(thresholds, questions, policy)
        self._confidence = confidence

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
        return run(
            self.steps(
                *_inputs(self.settings.setup, tool, args, request, description, messages, annotations), context=context
            )
        )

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
        return await arun(
            self.steps(
                *_inputs(self.settings.setup, tool, args, request, description, messages, annotations), context=context
            )
        )

    def before_tool(self, call: ToolCall, run: Run) -> Steps[GateVerdict]:
        assert run.moment.attempt
        return self.steps(run.moment.attempt, run.journal, run)

    def after_fault(self, reason: str, *given: Any) -> GateVerdict:
        """A plain read goes on, unless a rule is about its tool. Any other call is held."""
        attempt, is_read = given[1].moment.attempt, False
        with suppress(Exception):  # reading the call may be what failed
            is_read = profile_of(attempt.spec).effect == "read" and not profile_of(attempt.spec).runs
            is_read = attempt.call.is_harmless
        rules = [rule for rule in self.rules if rule.action != "allow" and rule.matches_name(attempt.spec.name)]
        holds = [] if is_read and not rules else [Hold("no_answer", f"The call could not be checked. {reason}")]
        approver: Any = "staff" if any(rule.action == "block" or rule.approver == "staff" for rule in rules) else None
        return GateVerdict(tool=attempt.spec.name, approver=approver, **_outcome(holds, "fallback", reason))

    def steps(
        self, attempt: Attempt, journal: Journal, view: Run | None = None, context: Any = None
    ) -> Steps[GateVerdict]:
        """Only a block can stop a call that a reviewer approved."""
        start, spec, args = time.perf_counter(), attempt.spec, attempt.args
        view = view or Run(None, context, lambda: journal, {}, Moment())
        earlier, approved = view.moment.earlier, view.moment.approved
        situation = Situation(journal, attempt, earlier)
        standing = "released" if approved else journal.consent.standing(attempt, earlier)
        rulings = (yield from self._rulings(situation, view)) if self.rules else _NO_RULINGS
        fields = self._settled(attempt, rulings, standing, approved)
        if fields is None and attempt.call.is_harmless:
            leaks = leaks_in_addresses(attempt.call, situation)
            fields = _outcome(leaks, "evidence", "It changes nothing outside the agent.")
        elif fields is None:
            fields = yield from self._weigh(attempt.call, situation, rulings)
            if standing in ("returned", "held"):  # the model has had its chance
                fields.pop("cure", None)
        return GateVerdict(tool=spec.name, args=args, seconds=round(time.perf_counter() - start, 6), **fields)

    def _rulings(self, situation: Situation, view: Run) -> Steps[Rulings]:
        call, commands = situation.attempt.call, []
        if call.payloads and any(rule.command for rule in self.rules):
            commands = yield blocking(lambda: commands_of(call, situation))
        return apply_rules(self.rules, situation.spec, situation.args, commands, view)

    def _weigh(self, call: Call, situation: Situation, rulings: Rulings) -> Steps[Fields]:
        work = partial(assess, call, situation, rulings.allowed)
        found = (yield blocking(work)) if self.settings.workspace or situation.journal.has_much_to_read else work()
        if rulings.allowed and not (found.dangers or found.note or found.doubts):
            return _outcome([], "rule", next(iter(rulings.allowed.values())).reason)
        fields = _outcome(found.dangers + found.doubts, "evidence", found.note)
        if not found.dangers:
            fields = (yield from self._consult(call, situation, found)) or fields
        if fields["action"] != "allow" or fields["judge"] == "decider":
            fields["facts"] = tuple(facts_about(call, situation))
        return fields

    def _settled(self, attempt: Attempt, rulings: Rulings, standing: Standing | None, approved: bool) -> Fields | None:
        """The verdict, if it does not depend on the request."""
        call, ruling = without_allowed(attempt.call, rulings.allowed), rulings.whole
        if ruling and ruling.action == "block":
            return _outcome([Hold("rule", ruling.reason)], "rule", action="block")
        if not attempt.call.is_harmless and _has_mask(attempt.args):
            return _outcome([_MASKED], "evidence", action="block")
        catastrophes = [Hold(finding.concern, finding.reason) for finding in call.findings if finding.catastrophic]
        if catastrophes and not (ruling and ruling.action == "allow"):
            return _outcome(catastrophes, "evidence", action="block")
        if standing == "rejected":
            return _outcome([_REJECTED], "person", action="block")
        if not approved and (tampers := tampering(attempt.call, attempt.setup)):
            return _outcome([tampers], "evidence") | {"approver": "staff"}
        if standing == "released" and (approved or not (ruling and ruling.approver == "staff")):
            return _outcome([], "person", "A person approved this call.")
        return ruling and _by_rule(ruling, call)

    def _consult(self, call: Call, situation: Situation, found: Assessment) -> Steps[Fields | None]:
        """The decider's verdict, or None if there is none to ask."""
        decider, form, spec = self.settings.decider, self._questionnaire, situation.spec
        if decider is None:
            if form.own or form.thresholds or self._confidence:
                warnings.warn("The gate has no decider, so its questions and thresholds do nothing.", stacklevel=1)
            return None
        if unfit := [name for name in form.own if not can_answer(decider, name)]:
            return _outcome([Hold("no_answer", f"The decision model cannot answer {unfit[0]!r}.")], "fallback")
        request = _request_text(self.settings.task, situation.turns)
        state: Fields = {"request": request, "tool": spec.name, "description": spec.description, "args": situation.args}
        state["facts"] = facts_about(call, situation) or ""
        if len(str(state)) > MAX_STATE and any(can_answer(decider, name) for name in form.questions):
            return _outcome([_TOO_LONG], "fallback")
        reply = yield from self._ask({key: value for key, value in state.items() if value != ""}, form.questions)
        if reply is None:
            return None
        if reply.response is None:
            down = Hold("no_answer", f"The call could not be checked. {reply.error}")
            return _outcome([down, *found.doubts], "fallback") | reply.fields
        holds, confidence = form.read(reply.response, has_request=bool(request), excused=found.excused)
        if not QUESTIONS.keys() <= reply.response.answers.keys():
            holds += found.doubts
        step = self._confidence.decide(spec.name, confidence) if self._confidence else "act"
        if step != "act" and not holds:
            holds.append(_UNSURE)
        note = "The decision model finds nothing wrong."
        return _outcome(holds, "decider", note) | reply.fields | {"urgent": step == "escalate"}


def _by_rule(ruling: Ruling, call: Call) -> Fields:
    """A hold for one command also shows the dangers in the others, which the user's yes alone may not release."""
    if ruling.action == "allow":
        return _outcome([], "rule", ruling.reason)
    rule = ruling.rule
    others = [one for one in call.findings if rule.command and not rule._matches_command(one.command)]
    holds = [Hold("rule", ruling.reason), *(Hold(one.concern, one.reason) for one in others)]
    return _outcome(holds, "rule") | {"approver": None if others and rule.approver == "user" else ruling.approver}


def _has_mask(args: dict[str, Any]) -> bool:
    """Most arguments are flat, and those need no walk."""
    if all(type(value) in _FLAT for value in args.values()):
        return any(type(text) is str and MASK.search(text) for text in (*args, *args.values()))
    return has_mask(args)


def _outcome(holds: Sequence[Hold], judge: str, note: str = "", action: str = "review") -> Fields:
    if not holds:
        return {"action": "allow", "judge": judge, "reasons": (note,)}
    concerns, reasons, cures = (tuple(dict.fromkeys(column)) for column in zip(*holds, strict=True))
    fields: Fields = {"action": action, "judge": judge, "flagged": concerns, "reasons": reasons}
    return {**fields, "cure": " ".join(cures)} if all(cures) else fields


def _request_text(task: str | None, turns: Sequence[Turn]) -> str:
    said = [f"{turn.text} (in answer to: {turn.accepted})" if turn.accepted else turn.text for turn in turns]
    return "\n\n".join(filter(None, [task and f"Standing instructions: {task}", *said]))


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
