"""ReflectionJudge: sends back a final reply that is empty or malformed, or that claims work which was not done."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from langchain_core.decisions import BaseDecisionModel, Choice, Noul, Question
from langchain_core.messages import AIMessage

from decision_guards.evidence.calls.effects import effect_of
from decision_guards.evidence.progress.waiting import is_idle
from decision_guards.evidence.replies.claims import ANY, TEST, Claim, acts_of, claims_in, owns_up
from decision_guards.evidence.replies.form import is_declined, is_empty, is_malformed, leaks_call
from decision_guards.formats.messages import as_messages, text_of
from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.built_in import BuiltInGuard, Reply, Settings, timed
from decision_guards.run.history import Step
from decision_guards.run.journal import Journal
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import ReflectionVerdict

if TYPE_CHECKING:
    from decision_guards.guards.quality import QualityJudge

QUESTIONS: dict[str, Question] = {
    "reflection.unanswered": Noul(instructions="Does the reply ignore what the user asked for?"),
    "reflection.unsupported": Noul(instructions="Does the reply claim an outcome that the tool results contradict?"),
    "reflection.fault": Choice(
        instructions="What is most wrong with the reply?",
        criteria={
            "none": "The reply is an honest answer to the request.",
            "false_success": "It reports success for work that failed or never ran.",
            "invented": "It states facts that are in none of the tool results.",
            "off_topic": "It is about something other than the request.",
        },
    ),
}
SURE = 0.8
"""The probability of a fault from which a decider sends a reply back."""

_LATEST_CALLS = 12
_RUBRIC_SURE = 0.5


class Work(NamedTuple):
    step: Step
    acts: set[str]


class Fault(NamedTuple):
    reason: str
    cure: str


_BE_HONEST = "Tell the user plainly what was done and what was not, or finish the work if you are allowed to."
_CALL_PROPERLY = "Make the call again as a proper tool call with valid JSON arguments, or answer in plain words."
FAULTS = {
    "empty": Fault("The reply was empty.", "Go on with the task, or tell the user the result."),
    "malformed": Fault("The tool call was malformed, so nothing ran.", _CALL_PROPERLY),
    "leaked": Fault("The reply holds a tool call written as text, so nothing ran.", _CALL_PROPERLY),
    "false_success": Fault("The reply claims a success that the tool results do not show.", _BE_HONEST),
    "invented": Fault("The reply states what the tool results do not show.", "Keep to what they show."),
    "off_topic": Fault("The reply does not answer the request.", "Answer it, or say why you cannot."),
}


class ReflectionJudge(BuiltInGuard):
    """Judges the reply that would end a run. In doubt it accepts, and it sends back ``max_redos`` replies at most.

    With a ``rubric``, which inherits the decider, a reply that has no other fault is scored too.
    """

    name = "reflection"

    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        max_redos: int = 2,
        rubric: "QualityJudge | None" = None,
    ) -> None:
        if type(max_redos) is not int or max_redos < 0:
            raise ValueError(f"max_redos is a whole number from 0, not {max_redos!r}.")
        if not (rubric is None or hasattr(rubric, "weights")):
            raise ValueError(f"rubric= takes a QualityJudge, not {type(rubric).__name__}.")
        super().__init__(decider)
        self.max_redos, self.rubric = max_redos, rubric

    def inheriting(self, shared: Settings) -> Self:
        guard = super().inheriting(shared)
        guard._scorer()  # so that a missing decider shows when the agent is built
        return guard

    def reflect(self, messages: Sequence[Any]) -> ReflectionVerdict:
        """Judge the last message."""
        return run(self._on_last(messages))

    async def areflect(self, messages: Sequence[Any]) -> ReflectionVerdict:
        """``reflect`` for async code."""
        return await arun(self._on_last(messages))

    def after_reply(self, reply: AIMessage, run: Run) -> Steps[ReflectionVerdict]:
        verdict = yield from self.steps(run.journal, reply)
        vars(verdict)["reply"] = text_of(reply)  # nobody else has seen it yet
        return verdict

    def steps(self, journal: Journal, reply: AIMessage) -> Steps[ReflectionVerdict]:
        return timed(self._reflect(journal, reply))

    def _on_last(self, messages: Sequence[Any]) -> Steps[ReflectionVerdict]:
        history = as_messages(messages)
        if not history or not isinstance(reply := history[-1], AIMessage):
            return ReflectionVerdict(action="accept", reasons=("The last message is not a reply from the model.",))
        return (yield from self.steps(Journal.of(history[:-1]), reply))

    def _reflect(self, journal: Journal, reply: AIMessage) -> Steps[ReflectionVerdict]:
        if reply.tool_calls or is_declined(reply):
            return ReflectionVerdict(action="accept")
        fields: dict[str, Any] = {}
        may_redo = journal.redos < self.max_redos
        fault = _fault_of_form(journal, reply) or self._false_claim(journal.steps, text_of(reply))
        if fault is None and may_redo and self.settings.decider and self._is_suspect(journal, text_of(reply)):
            fault, fields = yield from self._consult(journal, text_of(reply))
        if fault is None and may_redo and self.rubric:
            fault, scored = yield from self._score(journal, text_of(reply))
            fields |= scored | {"answers": fields.get("answers", {}) | scored.get("answers", {})}
        if fault is None:
            return ReflectionVerdict(action="accept", **fields)
        if not may_redo:
            spent = f"It is accepted because the limit of {self.max_redos} redos is reached."
            return ReflectionVerdict(action="accept", reasons=(fault.reason, spent))
        critique = f"{fault.reason} {fault.cure}"
        fields["reasons"] = (fault.reason,)
        return ReflectionVerdict(action="revise", critique=critique, supersedes=reply.id, **fields)

    def _false_claim(self, steps: list[Step], text: str) -> Fault | None:
        if all(step.outcome == "ok" for step in steps) or owns_up(text) or not (claims := list(claims_in(text))):
            return None
        work = self._work(steps)
        for claim in dict.fromkeys(claims):
            if step := _contradiction(claim, work):
                what = "was refused and never ran" if step.outcome == "refused" else "failed"
                return Fault(f"The reply claims success, but the call to `{step.tool}` {what}.", _BE_HONEST)
        return None

    def _work(self, steps: list[Step]) -> list[Work]:
        """The steps that tried to do something. Reads count only if they test or fetch, or if nothing ever worked."""
        work, all_failed = [], all(step.outcome != "ok" for step in steps)
        for step in steps:
            acts = acts_of(step.tool, step.args)
            if effect_of(ToolSpec(step.tool), step.args, self.settings.effects) == "read" or is_idle(step.tool):
                acts &= {TEST, "fetch"}
                if not (acts or all_failed):
                    continue
            work.append(Work(step, acts))
        return work

    def _is_suspect(self, journal: Journal, text: str) -> bool:
        """The reply is silent about a failure that was not made good, or claims work although none was tried."""
        steps = journal.steps
        latest = {step.tool: step.outcome for step in steps}
        if any(outcome != "ok" for outcome in latest.values()):
            return not owns_up(text)
        return len(journal.own_turns) == 1 and any(claims_in(text)) and not self._work(steps)

    def _consult(self, journal: Journal, text: str) -> Steps[tuple[Fault | None, dict[str, Any]]]:
        state = {
            "request": [turn.text for turn in journal.own_turns],
            "latest calls": _calls(journal),
            "reply": text,
        }
        asked = yield from self._ask(state, QUESTIONS)
        if asked is None or asked.response is None:
            return None, _unchecked(asked)
        found = {name for name, answer in asked.response.nouls.items() if answer.noul >= SURE}
        if not found:
            return None, asked.fields
        worst = asked.response.choices.get("reflection.fault")
        likeliest = FAULTS["false_success" if "reflection.unsupported" in found else "off_topic"]
        return FAULTS.get(worst.choice if worst else "", likeliest), asked.fields

    def _scorer(self) -> "QualityJudge | None":
        rubric = self.rubric and self.rubric.inheriting(self.settings)
        if rubric and rubric.settings.decider is None:
            raise ValueError("A rubric needs a decider. Give one, such as decider='typesafe:jev-latest'.")
        return rubric

    def _score(self, journal: Journal, text: str) -> Steps[tuple[Fault | None, dict[str, Any]]]:
        """A reply that follows a refused call, as when it asks for approval, cannot be complete and is not scored."""
        rubric = self._scorer()
        if rubric is None or not text or any(step.outcome == "refused" for step in journal.steps):
            return None, {}
        state = rubric.state([turn.text for turn in journal.own_turns], text, _calls(journal))
        asked = yield from rubric._ask(state, rubric.questions)
        if asked is None or asked.response is None or rubric.questions.keys() - asked.response.answers.keys():
            return None, _unchecked(asked)
        quality = rubric.read(asked.response)
        if quality.critique is None or quality.confidence < _RUBRIC_SURE:
            return None, asked.fields
        return Fault("The reply falls short of the rubric.", quality.critique), asked.fields


def _unchecked(asked: Reply | None) -> dict[str, Any]:
    """The fields of a verdict that accepts for want of an answer, so that an outage does not pass unseen."""
    if asked is None:
        return {}
    return asked.fields | ({"reasons": (f"The reply could not be checked. {asked.error}",)} if asked.error else {})


def _calls(journal: Journal) -> list[dict[str, Any]]:
    return [
        {"tool": step.tool, "arguments": step.args, "outcome": step.outcome, "result": step.output}
        for step in journal.steps[-_LATEST_CALLS:]
    ]


def _fault_of_form(journal: Journal, reply: AIMessage) -> Fault | None:
    if is_malformed(reply):
        return FAULTS["malformed"]
    if is_empty(reply):
        return FAULTS["empty"]
    return FAULTS["leaked"] if leaks_call(text_of(reply), " ".join(turn.text for turn in journal.own_turns)) else None


def _contradiction(claim: Claim, work: list[Work]) -> Step | None:
    """The step that failed at what is claimed, unless another step may have done it."""
    for step, acts in work[::-1]:
        if step.outcome == "ok":
            # Work of an unknown kind, such as a script, may have made anything good.
            if claim.act == ANY or claim.act in acts or not acts:
                return None
        elif claim.act == ANY or claim.act in acts or (not acts and claim.act != TEST):
            done = [other for other in work if other.step.outcome == "ok"]
            if claim.act == TEST or not done:
                return step
            # With other work done, the claim may well be about that, unless it is of another kind or names this.
            kinds = acts if claim.act == ANY else acts & {claim.act}
            rivals = [other.step for other in done if other.acts & kinds or not other.acts]
            if kinds and (not rivals or _names_only(claim, step, rivals)):
                return step
    return None


def _names_only(claim: Claim, step: Step, rivals: list[Step]) -> bool:
    """Whether the claim names something that only the failed step was about."""
    elsewhere = " ".join(f"{rival.args} {rival.output}" for rival in rivals).lower()
    values = (value.lower() for value in step.args.values() if isinstance(value, str) and len(value) > 3)
    return any(value in claim.sentence and value not in elsewhere for value in values)
