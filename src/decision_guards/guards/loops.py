"""LoopDetector: nudges a run that is going nowhere, and ends it if that does not help."""

from collections.abc import Sequence
from typing import Any

from langchain_core.decisions import BaseDecisionModel, Noul, Question, Score

from decision_guards.evidence.progress.waiting import times_asked_for
from decision_guards.guards.built_in import BuiltInGuard, timed
from decision_guards.policy.loop_limits import Loop
from decision_guards.policy.loops import is_suspect, loops_in, polishing
from decision_guards.run.history import CallRecord
from decision_guards.run.journal import Journal
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import LoopVerdict

QUESTIONS: dict[str, Question] = {
    "loops.repeating": Noul(instructions="Are the agent's latest calls the same attempt in different words?"),
    "loops.stuck": Noul(instructions="Is the agent stuck on one obstacle?"),
    "loops.progress": Score(
        instructions="How much closer to the user's request did the latest calls bring the agent?",
        criteria=["No closer", "Barely closer", "Somewhat closer", "Clearly closer", "Nearly finished"],
    ),
}
REPEATING, STUCK, PROGRESS = 0.7, 0.7, 1.5

STOPPED = "I stopped before finishing, because"

NUDGES = {
    "repeat": "Calling it again will not change that. Use what you have, try another way, or tell the user.",
    "cycle": "Going round again will not change that. Use what you have, try another way, or tell the user.",
    "error": "Read the error and deal with its cause, try another way, or tell the user what blocks you.",
    "refused": "Do not try it again or work round it. Do what the refusal says, or tell the user.",
    "waiting": "Wait longer between checks, or tell the user that it has not finished yet.",
    "stalled": "Step back and try another way, or tell the user what you found and what blocks you.",
    "resending": "It has arrived. Send another only if there is something new to say.",
    "rereading": "Reading them again will not help. Act on what you have read, or tell the user what you lack.",
    "planning": "Stop planning, and carry out the first step.",
    "polish": "Check the outcome that was agreed with the user, and finish if it is met.",
}


class LoopDetector(BuiltInGuard):
    """Looks at the calls and results since the user last wrote.

    With ``polish=True``, it also reminds a run that keeps adjusting spacing and corner radius of its goal.
    """

    name = "loops"

    def __init__(self, decider: BaseDecisionModel | str | None = None, *, polish: bool = False) -> None:
        super().__init__(decider)
        self.polish = polish

    def check(self, messages: Sequence[Any]) -> LoopVerdict:
        """Judge a history that ends with a tool's result."""
        return run(self.steps(Journal.of(messages)))

    async def acheck(self, messages: Sequence[Any]) -> LoopVerdict:
        """``check`` for async code."""
        return await arun(self.steps(Journal.of(messages)))

    def before_model(self, run: Run) -> Steps[LoopVerdict] | None:
        journal = run.journal
        if not (journal.messages and journal.messages[-1].type == "tool" and journal.recent_calls):
            return None
        return self.steps(journal) if self.polish or self.setup.decider or loops_in(journal.recent_calls) else None

    def steps(self, journal: Journal) -> Steps[LoopVerdict]:
        return timed(self._check(journal))

    def _check(self, journal: Journal) -> Steps[LoopVerdict]:
        calls = journal.recent_calls
        if not calls:
            return LoopVerdict(action="continue")
        loops = loops_in(calls)
        wanted = times_asked_for(journal.request or "") if loops else 0
        if sum(record.call == calls[-1].call for record in calls) <= wanted:
            return LoopVerdict(action="continue")
        for loop in loops:
            if loop.stop:
                return _verdict(loop, calls)
        for loop in [*loops[:1], *(polishing(calls) if self.polish else ())]:
            if loop.pattern not in journal.nudged:
                return _verdict(loop, calls)
        if self.setup.decider and not loops and "stalled" not in journal.nudged and is_suspect(calls):
            return (yield from self._consult(journal))
        return LoopVerdict(action="continue")

    def _consult(self, journal: Journal) -> Steps[LoopVerdict]:
        """A decider can add a nudge. Only counts end a run."""
        state = {
            "request": [turn.text for turn in journal.own_turns],
            "latest calls": [
                {"tool": s.tool, "arguments": s.args, "result": s.output} for s in journal.recent_calls[-8:]
            ],
        }
        reply = yield from self._ask(state, QUESTIONS)
        if reply is None or reply.response is None:
            return LoopVerdict(action="continue", **(reply.fields if reply else {}))
        yes = {name: answer.noul for name, answer in reply.response.nouls.items()}
        slow = any(answer.score <= PROGRESS for answer in reply.response.scores.values())
        if yes.get("loops.stuck", 0) >= STUCK and (yes.get("loops.repeating", 0) >= REPEATING or slow):
            loop = Loop("stalled", "The latest calls brought the task no closer.")
            return _verdict(loop, journal.recent_calls, **reply.fields)
        return LoopVerdict(action="continue", **reply.fields)


def _verdict(loop: Loop, calls: list[CallRecord], **fields: Any) -> LoopVerdict:
    fields |= {"pattern": loop.pattern, "reasons": (loop.seen,), "tool": calls[-1].tool}
    if loop.stop:
        advice = f"{STOPPED} I was making no progress. {loop.seen} How should I go on?"
        return LoopVerdict(action="stop", advice=advice, **fields)
    return LoopVerdict(action="nudge", advice=f"{loop.seen} {NUDGES[loop.pattern]}", **fields)
