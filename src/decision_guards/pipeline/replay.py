"""Passing logged runs through the guards, without a model and without running a tool."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from decision_guards.evidence.replies.form import is_cut_off
from decision_guards.formats.logs import Run
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.pipeline.messages import calls_of
from decision_guards.pipeline.results import examine
from decision_guards.pipeline.turn import after_reply, before_model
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
    ("output", "cut"): "cut a long result",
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
        self._guards = GuardSet(decider, {**options, "on_verdict": self._verdicts.append})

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
        guards, messages, read = self._guards, logged.messages, 0
        context = StepContext(guards, tools=logged.tools)
        calls: dict[str | None, GuardedCall] = {}
        stopped_in = -1  # the user's turn in which the run would have ended, so that it counts once
        for index, message in enumerate([*messages, None]):
            if isinstance(message, ToolMessage):
                unknown = GuardedCall({"name": message.name or "", "args": {}, "id": None})
                yield from examine(context, calls.get(message.tool_call_id, unknown), message)
            elif message is None or isinstance(message, AIMessage):
                journal = Journal(context.journal.memo("", masked=False), guards.setup)
                context = StepContext(guards, tools=logged.tools, _journal=journal)
                journal.read(messages[read:index], logged.tools)
                read = index
                if stopped_in != journal.turn and (message or isinstance(messages[-1], ToolMessage)):
                    check = yield from before_model(context)
                    journal.nudged += check.patterns
                    stopped_in = journal.turn if check.stop else stopped_in
                if message is not None:
                    calls |= yield from _judge_reply(context, message, messages[index + 1 : index + 2])


def _judge_reply(
    context: StepContext, reply: AIMessage, following: list[BaseMessage]
) -> Steps[dict[str | None, GuardedCall]]:
    made = calls_of(reply)
    calls = list(map(GuardedCall, made))
    if calls:
        yield from admit(context, calls, from_model=True, cut_off=is_cut_off(reply))
    elif not any(isinstance(message, AIMessage) for message in following):
        yield from after_reply(context, reply)
    return {call["id"]: one for call, one in zip(made, calls, strict=True)}
