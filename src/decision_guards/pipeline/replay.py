"""Passing logged runs through the guards, without a model and without running a tool."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from decision_guards.formats.logs import Run
from decision_guards.pipeline.admission import screen
from decision_guards.pipeline.calls import Case
from decision_guards.pipeline.messages import calls_of
from decision_guards.pipeline.options import Lineup
from decision_guards.pipeline.results import classify, mask
from decision_guards.pipeline.turn_context import Context
from decision_guards.run.journal import Journal
from decision_guards.steps import Steps, run
from decision_guards.verdict import Verdict

# Each action that changes a run, in the order of a turn.
INTERVENTIONS = {
    ("repair", "repaired"): "mended a call",
    ("repair", "unrepairable"): "sent a broken call back",
    ("gate", "review"): "held a call for review",
    ("gate", "block"): "blocked a call",
    ("output", "mask"): "masked a credential",
    ("output", "withhold"): "withheld a result",
    ("failures", "retry"): "retried a read",
    ("failures", "advise"): "added advice to a failure",
    ("loops", "nudge"): "nudged the model",
    ("loops", "stop"): "ended the run",
    ("reflection", "revise"): "sent a reply back",
}


@dataclass
class Tally:
    times: int = 0
    runs: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)


class Replay:
    """Adds up what the guards would have done. Each step is judged on the log as it is, whatever came before."""

    def __init__(self, decider: str | None, examples: int, **options: Any) -> None:
        self.totals = Counter(dict.fromkeys(("runs", "calls", "untouched_runs", "runs_without_tools", "fallbacks"), 0))
        self.tallies: defaultdict[tuple[str, str], Tally] = defaultdict(Tally)
        self._examples = examples
        self._verdicts: list[Verdict] = []
        self._guards = Lineup(decider, {**options, "on_verdict": self._verdicts.append})

    def add(self, logged: Run) -> None:
        self._verdicts.clear()
        run(self._replay(logged))
        acts = [verdict for verdict in self._verdicts if (verdict.guard, verdict.action) in INTERVENTIONS]
        self.totals.update(
            runs=1,
            calls=sum(len(calls_of(message)) for message in logged.messages if isinstance(message, AIMessage)),
            untouched_runs=int(not acts),
            runs_without_tools=int(not logged.tools),
            fallbacks=sum(verdict.judge == "fallback" for verdict in self._verdicts),
        )
        seen = set()
        for verdict in acts:
            tally = self.tallies[kind := (verdict.guard, verdict.action)]
            tally.times += 1
            if kind not in seen:
                seen.add(kind)
                tally.runs += 1
                self._keep_example(tally, logged, verdict)

    def _keep_example(self, tally: Tally, logged: Run, verdict: Verdict) -> None:
        reasons = list(verdict.reasons)
        if len(tally.examples) < self._examples and all(reasons != kept["reasons"] for kept in tally.examples):
            where = self._guards.masker.text(logged.where)
            tally.examples.append({"run": where, "tool": verdict.tool, "args": verdict.args, "reasons": reasons})

    def _replay(self, logged: Run) -> Steps[None]:
        messages, journal, read = logged.messages, Journal(), 0
        context = Context(self._guards, tools=logged.tools)
        cases: dict[str | None, Case] = {}
        stopped_in = -1  # the user's turn in which the run would have ended, so that it counts once
        for index, message in enumerate([*messages, None]):
            if isinstance(message, ToolMessage):
                case = cases.get(message.tool_call_id) or Case({"name": message.name or "", "args": {}, "id": None})
                yield from classify(context, case, (yield from mask(context, case, message)))
            elif message is None or isinstance(message, AIMessage):
                journal, read = (
                    Journal.of(messages[read:index], journal.memo("-"), setup=self._guards.setup, tools=logged.tools),
                    index,
                )
                context = Context(self._guards, tools=logged.tools, _journal=journal)
                after_result = isinstance(messages[index - 1], ToolMessage)
                if after_result and stopped_in != journal.turn and (yield from self._would_stop(context)):
                    stopped_in = journal.turn
                if message is not None:
                    cases |= yield from self._judge_reply(context, message, messages[index + 1 : index + 2])

    def _would_stop(self, context: Context) -> Steps[bool]:
        assert self._guards.loops
        verdict = yield from self._guards.loops.steps(context.journal)
        context.record(verdict)
        if verdict.action == "nudge":
            context.journal.nudged = [*context.journal.nudged, str(verdict.pattern)]
        return verdict.action == "stop"

    def _judge_reply(
        self, context: Context, reply: AIMessage, following: list[BaseMessage]
    ) -> Steps[dict[str | None, Case]]:
        assert self._guards.reflection
        if calls := calls_of(reply):
            return dict(zip((call["id"] for call in calls), (yield from screen(context, calls)), strict=True))
        if not any(isinstance(message, AIMessage) for message in following):
            context.record((yield from self._guards.reflection.steps(context.journal, reply)))
        return {}
