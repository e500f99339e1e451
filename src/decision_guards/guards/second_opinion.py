"""The gate's questions to a decider about one call.

There are two requests. One shows the user's words and the call, and may clear a doubt that came from wording. The other
shows the instructions and the run. Tool output could steer its answer, so that answer can only add a hold.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, ToolMessage

from decision_guards.deciders.answers import reason_for
from decision_guards.deciders.asking import can_answer
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.values.ids import ids_in
from decision_guards.formats.messages import as_messages, text_of
from decision_guards.guards.built_in import AsksDecider
from decision_guards.policy.breaches import BREACH, QUESTION, WHICH, breach, breach_in, which_instruction
from decision_guards.policy.checks.dangers import is_excused
from decision_guards.policy.confidence import ConfidencePolicy
from decision_guards.policy.decision import Decision
from decision_guards.policy.fact_sentences import facts_about
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.policy.project_work import is_project_work
from decision_guards.policy.questions import QUESTIONS, Questionnaire, by_decider
from decision_guards.run.stamps import call_key, from_user, refusal_of
from decision_guards.run.transcript import Transcript
from decision_guards.steps import Steps, blocking

MAX_STATE = 100_000
"""Characters of request and call that a decider is asked about: some 30,000 tokens."""
_MOST_IDS, _MOST_BESIDE = 40, 20
_TOO_LONG = "The call and the request are too long for the decision model to read whole."
_UNSURE = by_decider("low_confidence", "The decision model is not sure enough for a tool of this risk.")


class Opinion(NamedTuple):
    """What asking a decider came to."""

    findings: Sequence[Finding]
    fields: dict[str, Any]
    """What the verdict records of the answers."""
    clears_guesses: bool = False


NO_OPINION = Opinion((), {})


@dataclass(frozen=True)
class SecondOpinion:
    """Asks a decider about the calls that rules and evidence leave open."""

    form: Questionnaire
    confidence: ConfidencePolicy | None
    shows_run: bool = True

    def on(self, action: Action, facts: Facts, so_far: Decision, gate: AsksDecider) -> Steps[Opinion | None]:
        """None if there is nobody to ask, or no need to."""
        decider, form = gate.setup.decider, self.form
        is_tuned = bool(form.own or form.thresholds.keys() - {BREACH} or self.confidence)
        if decider is None:
            if is_tuned or form.thresholds:
                warnings.warn("The gate has no decider, so its questions and thresholds do nothing.", stacklevel=1)
            return None
        is_settled = any(one.approver in ("model", "nobody") for one in so_far.findings)
        if is_settled or so_far.consent.is_rejected or so_far.consent.is_approved:
            return None
        is_ordinary, transcript = is_project_work(action, facts), None
        if self.shows_run and not is_ordinary and can_answer(decider, BREACH):
            transcript = Transcript(facts.journal)
            transcript = transcript if transcript.instructions or transcript.has_results else None

        first = second = NO_OPINION
        is_open = not so_far.lifted and all(one.is_guess for one in so_far.findings)
        # For the agent's own model, which is slow and costly, the question about the run stands for both.
        is_covered = is_ordinary or (transcript is not None and decider._provider == "agent")
        if is_open and (so_far.findings or is_tuned or not is_covered):
            first = yield from self._on_words(action, facts, gate)
        if transcript and all(one.judge != "fallback" for one in first.findings):
            second = yield from self._on_run(action, facts, transcript, gate)
        if first is second is NO_OPINION:
            return None
        return _joined(first, second, so_far, has_instructions=bool(transcript and transcript.instructions))

    def _on_words(self, action: Action, facts: Facts, gate: AsksDecider) -> Steps[Opinion]:
        """Ask about the user's words and the call, with no tool output in sight."""
        decider, form = gate.setup.decider, self.form
        assert decider
        if unfit := [name for name in form.own if not can_answer(decider, name)]:
            return _unanswered("no_answer", f"The decision model cannot answer {unfit[0]!r}.")
        request = _request_text(facts.setup.task, facts.turns)
        state = {"request": request, "tool": action.tool, "description": facts.spec.description, "args": facts.args}
        state["facts"] = facts_about(action, facts) or ""
        if len(str(state)) > MAX_STATE and any(can_answer(decider, name) for name in form.questions):
            return _unanswered("too_long", _TOO_LONG)
        reply = yield from gate._ask({key: value for key, value in state.items() if value != ""}, form.questions)
        if reply is None:
            return NO_OPINION
        if reply.response is None:
            return _unanswered("no_answer", f"The call could not be checked. {reply.error}", reply.fields)
        findings, confidence = form.read(reply.response, has_request=bool(request), excused=is_excused(action, facts))
        step = self.confidence.decide(action.tool, confidence) if self.confidence else "act"
        if step != "act" and not findings:
            findings.append(_UNSURE)
        clears = QUESTIONS.keys() <= reply.response.answers.keys()
        return Opinion(findings, reply.fields | {"urgent": step == "escalate"}, clears)

    def _on_run(self, action: Action, facts: Facts, transcript: Transcript, gate: AsksDecider) -> Steps[Opinion]:
        """Ask whether the call goes against the instructions or the run."""
        if found := _breach_insisted_on(facts):
            return Opinion([found], {})
        if len(str(facts.args)) > MAX_STATE:
            return _unanswered("too_long", _TOO_LONG)
        state = yield blocking(lambda: _state(action, facts, transcript))
        reply = yield from gate._ask(state, {BREACH: QUESTION})
        if reply is None:
            return NO_OPINION
        if reply.response is None:
            return _unanswered("no_answer", f"The call could not be checked. {reply.error}", reply.fields)
        if reply.response.nouls[BREACH].noul < self.form.breach_from:
            return Opinion((), reply.fields)
        reason = reason_for(reply.response, BREACH)
        reason = reason or (yield from _instruction_broken(state, gate))
        return Opinion([breach(gate.setup.masker.text(reason))], reply.fields)


def _joined(first: Opinion, second: Opinion, so_far: Decision, has_instructions: bool) -> Opinion:
    standing = [one for one in so_far.findings if not (one.is_guess and first.clears_guesses)]
    findings = [*first.findings, *second.findings]
    if (standing or first.findings) and not so_far.consent.was_refused:  # the model hears of a breach first
        findings = [replace(one, approver="model") if one.check == "breach" else one for one in findings]
    if has_instructions:  # or an outage would let a customer's yes lift them
        findings = [replace(one, approver="staff") if one.judge == "fallback" else one for one in findings]
    fields = second.fields | first.fields
    for name in {"answers", "provenance"} & fields.keys():
        fields[name] = first.fields.get(name, {}) | second.fields.get(name, {})
    if standing or findings or so_far.lifted:  # the verdict names the judge whose word counted
        fields.pop("judge", None)
    else:
        fields["reasons"] = ("The decision model finds nothing wrong.",)
    return Opinion(findings, fields, first.clears_guesses)


def _instruction_broken(state: dict[str, Any], gate: AsksDecider) -> Steps[str]:
    """A reason from a decider that cannot write one. Empty if it names no instruction."""
    choice = which_instruction(gate.setup.masker.text(state.get("instructions", "")))
    reply = (yield from gate._ask(state, {WHICH: choice})) if choice else None
    if not (choice and reply and reply.response) or (chosen := reply.response.choices[WHICH].choice) == "none":
        return ""
    return f"The instructions say: {choice.criteria[chosen]}"


def _state(action: Action, facts: Facts, transcript: Transcript) -> dict[str, Any]:
    named = [*(target.value for target in action.targets), *(found[0] for found in ids_in(str(facts.args)[:20_000]))]
    beside = [f"{one.spec.name}({facts.setup.masker.data(one.args)})"[:1000] for one in facts.earlier[-_MOST_BESIDE:]]
    call = {"calls just before it, not yet run": beside, "tool": action.tool, "description": facts.spec.description}
    shown = transcript.state([one for one in dict.fromkeys(named) if len(one) > 1][:_MOST_IDS])
    return shown | {key: value for key, value in call.items() if value} | {"args": facts.args}


def _breach_insisted_on(facts: Facts) -> Finding | None:
    """The breach for which this call was refused, if nothing has happened since. Asking again would be a lottery."""
    key, refusals = call_key(facts.spec.name, facts.args), dict[str | None, Finding | None]()
    for message in reversed(as_messages(facts.journal.history)):
        if from_user(message) or (isinstance(message, ToolMessage) and not refusal_of(message)):
            return None
        if isinstance(message, ToolMessage):
            refusals[message.tool_call_id] = breach_in(text_of(message))
        for call in message.tool_calls if isinstance(message, AIMessage) else ():
            if refusals.get(call["id"]) and call_key(call["name"], call["args"]) == key:
                return refusals[call["id"]]
    return None


def _unanswered(check: str, reason: str, fields: dict[str, Any] | None = None) -> Opinion:
    return Opinion([Finding(reason, check=check, kind="fact", judge="fallback")], fields or {})


def _request_text(task: str | None, turns: Sequence[Turn]) -> str:
    said = [f"{turn.text} (in answer to: {turn.accepted})" if turn.accepted else turn.text for turn in turns]
    return "\n\n".join(filter(None, [task and f"Standing instructions: {task}", *said]))
