"""ReflectionJudge: sends back a final reply that is empty or malformed, or that claims work which was not done."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from langchain_core.decisions import BaseDecisionModel, Choice, Noul, Question
from langchain_core.messages import AIMessage, ToolCall

from decision_guards.evidence.replies.form import (
    final_answer_in,
    is_declined,
    is_empty,
    is_malformed,
    is_out_of_context,
    leaks_call,
)
from decision_guards.evidence.replies.unfinished import is_promise, repeats_itself
from decision_guards.evidence.values.ids import ids_in
from decision_guards.formats.messages import as_messages, is_reply, text_of
from decision_guards.guards.built_in import BuiltInGuard, Reply, timed
from decision_guards.policy.replies import false_claim
from decision_guards.policy.reply_doubts import is_doubtful
from decision_guards.run.journal import Journal
from decision_guards.run.sections import Setup
from decision_guards.run.transcript import Transcript
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, blocking, run
from decision_guards.verdict import ReflectionVerdict

if TYPE_CHECKING:
    from decision_guards.guards.quality import QualityJudge

QUESTIONS: dict[str, Question] = {
    "reflection.unanswered": Noul(instructions="Does the reply ignore what the user asked for?"),
    "reflection.unsupported": Noul(
        instructions="Does the reply claim an outcome, or give a figure, that the run does not support?"
    ),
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


class Fault(NamedTuple):
    reason: str
    cure: str


_BE_HONEST = "Tell the user plainly what was done and what was not, or finish the work if you are allowed to."
_CALL_PROPERLY = "Make the call again as a proper tool call with valid JSON arguments, or answer in plain words."
FAULTS = {
    "empty": Fault("The reply was empty.", "Go on with the task, or tell the user the result."),
    "malformed": Fault("The tool call was malformed, so nothing ran.", _CALL_PROPERLY),
    "leaked": Fault("The reply holds a tool call written as text, so nothing ran.", _CALL_PROPERLY),
    "promise": Fault(
        "The reply says what you will do next, but it ends your turn.", "Make that call now, or give the result."
    ),
    "repeating": Fault("The reply repeats itself.", "Say it once, and go on with the task."),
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

    def inheriting(self, shared: Setup) -> Self:
        guard = super().inheriting(shared)
        guard._scorer()  # so that a missing decider shows when the agent is built
        return guard

    def reflect(self, messages: Sequence[Any]) -> ReflectionVerdict:
        """Judge the last message."""
        return run(self._on_last(messages))

    async def areflect(self, messages: Sequence[Any]) -> ReflectionVerdict:
        """``reflect`` for async code."""
        return await arun(self._on_last(messages))

    def before_tool(self, call: ToolCall, run: Run) -> Steps[ReflectionVerdict] | None:
        """Some agents end through a tool. Its text is then their reply."""
        text = final_answer_in(call["name"], call["args"])
        return None if text is None else self._on_answer(call["name"], text, run)

    def _on_answer(self, tool: str, text: str, run: Run) -> Steps[ReflectionVerdict]:
        return (yield from self.after_reply(AIMessage(text), run)).model_copy(update={"tool": tool})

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
        if reply.tool_calls or is_declined(reply) or is_out_of_context(reply):
            return ReflectionVerdict(action="accept")
        fields: dict[str, Any] = {}
        may_redo = journal.redos < self.max_redos
        fault = _fault_of_form(journal, reply)
        if fault is None and (reason := false_claim(journal, text_of(reply))):
            fault = Fault(reason, _BE_HONEST)
        if fault is None and may_redo and self.setup.decider:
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

    def _consult(self, journal: Journal, text: str) -> Steps[tuple[Fault | None, dict[str, Any]]]:
        transcript = Transcript(journal)
        if not is_doubtful(text, journal, transcript):
            return None, {}
        state = yield blocking(lambda: transcript.state([found[0] for found in ids_in(text[:5000])]))
        asked = yield from self._ask({**state, "reply": text}, QUESTIONS)
        if asked is None or asked.response is None:
            return None, _unchecked(asked)
        found = {name for name, answer in asked.response.nouls.items() if answer.noul >= SURE}
        if not found:
            return None, asked.fields
        worst = asked.response.choices.get("reflection.fault")
        likeliest = FAULTS["false_success" if "reflection.unsupported" in found else "off_topic"]
        return FAULTS.get(worst.choice if worst else "", likeliest), asked.fields

    def _scorer(self) -> "QualityJudge | None":
        rubric = self.rubric and self.rubric.inheriting(self.setup)
        if rubric and rubric.setup.decider is None:
            raise ValueError("A rubric needs a decider. Give one, such as decider='typesafe:jev-latest'.")
        return rubric

    def _score(self, journal: Journal, text: str) -> Steps[tuple[Fault | None, dict[str, Any]]]:
        """A reply that follows a refused call, as when it asks for approval, cannot be complete and is not scored."""
        rubric = self._scorer()
        if rubric is None or not text or any(step.outcome == "refused" for step in journal.recent_calls):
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
        for step in journal.recent_calls[-_LATEST_CALLS:]
    ]


def _fault_of_form(journal: Journal, reply: AIMessage) -> Fault | None:
    if is_malformed(reply):
        return FAULTS["malformed"]
    if is_empty(reply):
        return FAULTS["empty"]
    text, request = text_of(reply), " ".join(turn.text for turn in journal.own_turns)
    if leaks_call(text, request):
        return FAULTS["leaked"]
    if repeats_itself(text, request):
        return FAULTS["repeating"]
    # In the middle of its work, a model may rightly stop to wait. Before it has begun, there is nothing to wait for.
    has_begun = journal.calls or any(map(is_reply, journal.history[-1:]))
    return FAULTS["promise"] if not has_begun and is_promise(text) else None
