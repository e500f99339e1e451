"""Passing logged runs through the guards, without a model and without running a tool."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from decision_guards.deciders.agent import needs_agent_model
from decision_guards.evidence.replies.form import is_cut_off
from decision_guards.formats.runs import LoggedRun
from decision_guards.guards.limits import LimitGuard
from decision_guards.guards.totals import Total
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.callbacks import guards_of
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.guard_set import Hook
from decision_guards.pipeline.messages import calls_of
from decision_guards.pipeline.results import examine
from decision_guards.pipeline.turn import after_reply, before_model
from decision_guards.policy.rules import Rule
from decision_guards.run.history import outcome_of, output_of
from decision_guards.run.journal import Journal
from decision_guards.run.view import Moment, Trial
from decision_guards.run.view import Run as View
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
WITH_LIMITS = {
    ("limits", "review"): "held a call over a total",
    ("limits", "block"): "blocked a call over the limit",
    ("limits", "nudge"): "warned of a limit",
    ("limits", "stop"): "ended the run at a limit",
}
_OF_OWN_GUARDS: dict[Hook, dict[str, str]] = {
    "before_model": {"nudge": "nudged the model", "stop": "ended the run"},
    "before_tool": {"review": "held a call for review", "block": "blocked a call"},
    "after_tool": {"advise": "added advice to a result", "mask": "changed a result", "withhold": "withheld a result"},
    "after_reply": {"revise": "sent a reply back"},
}
_ANY_MOMENT = Moment()
_CAUSES, _EXAMPLES_OF_A_CAUSE = 500, 10


@dataclass
class Tally:
    times: int = 0
    runs: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class RuleTally:
    """How often one rule fitted a call, and how often it sent one back for a look-up or could not be checked."""

    rule: Rule
    outcomes: Counter[str] = field(default_factory=Counter)
    runs: int = 0


class LoggedContext(dict[str, Any]):
    """A log does not say whether the context was a dict or an object, so this serves as both."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return LoggedContext(self[name]) if isinstance(self[name], dict) else self[name]


@dataclass
class _LoggedStep(StepContext):
    trial: Trial | None = None

    def view(self, moment: Moment = _ANY_MOMENT) -> View:
        return replace(super().view(moment), trial=self.trial)


class Replay:
    """Adds up what the guards would have done. Each step is judged on the log as it is, whatever came before.

    ``context`` is laid over each run's own. ``now`` is the time of the runs whose log gives none.
    """

    def __init__(
        self,
        examples: int,
        options: Mapping[str, Any],
        context: Mapping[str, Any] | None = None,
        now: datetime | None = None,
    ) -> None:
        self.totals = Counter(dict.fromkeys(("runs", "calls", "untouched_runs", "runs_without_tools", "fallbacks"), 0))
        self.tallies: defaultdict[tuple[str, ...], Tally] = defaultdict(Tally)
        """By guard and action."""
        self.causes: defaultdict[tuple[str, ...], Tally] = defaultdict(Tally)
        """By guard, action and cause."""
        self.interventions = INTERVENTIONS | (WITH_LIMITS if options.get("limits") else {})
        self._examples, self._context, self._now = examples, context or {}, now
        self._fired: list[tuple[int, str]] = []
        self._verdicts: list[Verdict] = []
        limits = options.get("limits")
        shares = limits and any(Total.of(*entry).is_shared for entry in limits.totals.items())
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True) if shares else None
        """For a ledger that adds up the totals across runs."""
        self._guards = guards_of(None, {**options, "ledger": self._folder and Path(self._folder.name, "totals.db")})
        self._guards.listeners = [self._verdicts.append]
        if self._guards.gate and needs_agent_model(self._guards.gate.setup.decider):
            raise ValueError('A log has no model for decider "agent" to ask. Name it: --decider chat:PROVIDER:MODEL.')
        self.rules = list(map(RuleTally, self._guards.gate.rules if self._guards.gate else ()))
        self.interventions |= {
            (name, action): meaning
            for name in self._guards.own
            for hook, meanings in _OF_OWN_GUARDS.items()
            for action, meaning in meanings.items()
            if name in self._guards.with_hook[hook]
        }

    def add(self, logged: LoggedRun) -> list[Verdict]:
        """Replay one run. Returns the verdicts that would have changed it."""
        self._verdicts.clear()
        self._fired.clear()
        run(self._replay(logged))
        for place, outcome in self._fired:
            self.rules[place].outcomes[outcome] += 1
        for place in dict(self._fired):
            self.rules[place].runs += 1
        acts = [verdict for verdict in self._verdicts if (verdict.guard, verdict.action) in self.interventions]
        self.totals.update(
            runs=1,
            calls=sum(len(calls_of(message)) for message in logged.messages if isinstance(message, AIMessage)),
            untouched_runs=int(not acts),
            runs_without_tools=int(not logged.tools),
            runs_without_times=int(not (self._now or any(logged.times))),
            fallbacks=sum(verdict.judge == "fallback" for verdict in self._verdicts),
        )
        seen = set()
        for verdict in acts:
            kind = verdict.guard, verdict.action
            cause = (*kind, _cause_of(verdict))
            cause = cause if cause in self.causes or len(self.causes) < _CAUSES else (*kind, "other")
            for key, tally, most in (
                (kind, self.tallies[kind], self._examples),
                (cause, self.causes[cause], _EXAMPLES_OF_A_CAUSE),
            ):
                tally.times += 1
                if key not in seen:
                    seen.add(key)
                    tally.runs += 1
                    if len(tally.examples) < most and all(
                        list(verdict.reasons) != kept["reasons"] for kept in tally.examples
                    ):
                        tally.examples.append(self.example(logged, verdict))
        return acts

    def example(self, logged: LoggedRun, verdict: Verdict) -> dict[str, Any]:
        where = self._guards.masker.text(logged.where)
        return {"run": where, "tool": verdict.tool, "args": verdict.args, "reasons": list(verdict.reasons)}

    def _replay(self, logged: LoggedRun) -> Steps[None]:
        guards, messages, read = self._guards, logged.messages, 0
        times, given = logged.times, {**(logged.context or {}), **self._context}
        context = _LoggedStep(guards, tools=logged.tools, _journal=Journal(setup=guards.setup))
        context.thread_id, context.runtime_context = f"run {self.totals['runs']}", LoggedContext(given) or None
        calls: dict[str | None, GuardedCall] = {}
        stopped_in = -1  # the user's turn in which the run would have ended, so that it counts once
        for index, message in enumerate([*messages, None]):
            if isinstance(message, ToolMessage):
                unknown = GuardedCall({"name": message.name or "", "args": {}, "id": None})
                yield from examine(context, one := calls.get(message.tool_call_id, unknown), message)
                if self._folder and outcome_of(message, output_of(message)) == "ok":
                    yield from _add_to_totals(context, one, f"{context.thread_id} {index}")
            elif message is None or isinstance(message, AIMessage):
                journal = Journal(context.journal.memo("", masked=False), guards.setup)
                trial = Trial(self._fired, times[min(index, len(times) - 1)] or self._now)
                context = replace(context, step=f"{context.thread_id} {index}", trial=trial, _journal=journal)
                journal.read(messages[read:index], logged.tools)
                journal.history, read = messages[:index], index
                if stopped_in != journal.turn and (message or isinstance(messages[-1], ToolMessage)):
                    check = yield from before_model(context)
                    journal.nudged += check.patterns
                    stopped_in = journal.turn if check.stop else stopped_in
                if message is not None:
                    calls |= yield from _judge_reply(context, message, messages[index + 1 : index + 2])


def _add_to_totals(context: StepContext, one: GuardedCall, key: str) -> Steps[None]:
    """The call ran, so it counts, even if it would have been held."""
    limits = cast(LimitGuard, context.guards.all["limits"])
    if isinstance(one.call["args"], dict):
        yield from limits.reserve(context.attempt(one.call), context.view(), key, key, is_approved=True)


def _cause_of(verdict: Verdict) -> str:
    fields = dict(verdict)
    if named := ", ".join(fields.get("flagged", ())) or fields.get("pattern"):
        return f"{named} in {verdict.tool}".replace("_", " ", named.count("_"))
    return verdict.tool or re.sub(r"[:`\d].*", "…", " ".join(verdict.reasons[:1]))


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
