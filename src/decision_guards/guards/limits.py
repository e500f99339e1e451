"""Limits: caps on what one run may use, and on what a thread may add up to."""

import math
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache
from langchain_core.messages import ToolCall

from decision_guards.evidence.values.sums import written
from decision_guards.guards.built_in import BuiltInGuard
from decision_guards.guards.loops import STOPPED
from decision_guards.run.stamps import digest
from decision_guards.run.usage import CALLS, TOKENS, Usage, amounts_in
from decision_guards.run.view import Run
from decision_guards.steps import Steps
from decision_guards.verdict import Verdict

_WARN_AT = 0.8
_FINISH = "Finish now, and tell the user what is left to do."


@dataclass(frozen=True)
class Limits:
    """What a run may use. The first three count from the user's last message, sub-agents included.

    Args:
        calls: Tool calls, refused ones too.
        tokens: The model's tokens in and out, as its replies report them.
        seconds: Time, which is checked before each call of the model.
        totals: By ``"tool.argument"``, the most that an argument may add up to over the whole thread.
    """

    calls: int | None = None
    tokens: int | None = None
    seconds: float | None = None
    totals: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("calls", "tokens", "seconds"):
            if (limit := getattr(self, name)) is not None and not (_is_amount(limit) and limit > 0):
                raise ValueError(f"The limit of {name} is a number above 0, not {limit!r:.80}.")
        for name, limit in self.totals.items() if isinstance(self.totals, Mapping) else [(self.totals, None)]:
            if not (isinstance(name, str) and "." in name.strip(".") and _is_amount(limit)):
                raise ValueError(
                    f'totals maps "tool.argument" to a number, as in "refund.amount". Correct {name!r:.80}.'
                )


class LimitGuard(BuiltInGuard):
    """Warns the model shortly before a limit, ends the run at it, and holds a call that would exceed a total."""

    name = "limits"

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.limits, self._lock = limits, threading.Lock()
        self._promised: LRUCache[tuple[str, str], dict[str, float]] = LRUCache(4096)

    def before_model(self, run: Run) -> Steps[Verdict | None]:
        yield from ()
        usage, turn, limits = run.journal.section(Usage), run.journal.turn, self.limits
        measures = [
            ("tool calls", usage.of(CALLS, turn), limits.calls),
            ("tokens", usage.of(TOKENS, turn), limits.tokens),
            ("seconds", usage.seconds, limits.seconds),
        ]
        measured = [(unit, used, limit) for unit, used, limit in measures if limit]
        for unit, used, limit in measured:
            if used > limit or (used == limit and unit != "tool calls"):  # after its last call, the model may answer
                return self._verdict("stop", f"{STOPPED} I reached my limit of {limit:,} {unit}.")
        for unit, used, limit in measured if self.name not in run.journal.nudged else ():
            if used and used + (unit == "tool calls") > limit * _WARN_AT:
                return self._verdict("nudge", f"You have used {used:,.0f} of your {limit:,} {unit}. {_FINISH}")
        return None

    def before_tool(self, call: ToolCall, run: Run) -> Steps[Verdict | None]:
        yield from ()
        most, used = self.limits.calls, run.journal.section(Usage).of(CALLS, run.journal.turn)
        if most and not run.moment.approved and used + len(run.moment.earlier) >= most:
            return self._verdict("block", f"The limit of {most:,} tool calls is reached.", tool=call["name"])
        reasons = [] if run.moment.approved else list(self._excesses(call, run))
        return self._verdict("review", *reasons, tool=call["name"], approver="staff") if reasons else None

    def after_fault(self, reason: str, *given: Any) -> Verdict | None:
        if len(given) == 1 or not self.limits.totals:
            return None
        return self._verdict("review", reason, tool=given[0]["name"], approver="staff", judge="fallback")

    def _excesses(self, call: ToolCall, run: Run) -> Iterator[str]:
        assert run.moment.attempt
        for name, amount in amounts_in(run.moment.attempt):
            limit, total = self.limits.totals[name], run.journal.section(Usage).of(name, run.journal.turn)
            for earlier in (dict(amounts_in(one)).get(name) or 0 for one in run.moment.earlier):
                total += earlier if round(total + earlier, 6) <= limit else 0  # if not, that call is held
            if amount is None:
                yield f"{name} has a limit, and this call gives no number for it."
            elif (total := round(self._with_other_agents(name, amount, total, call, run), 6)) > limit:
                yield f"With this call, {name} would come to {written(total)}, over its limit of {written(limit)}."

    def _with_other_agents(self, name: str, amount: float, total: float, call: ToolCall, run: Run) -> float:
        """The new total. Sub-agents that run side by side cannot see each other's journals, so they meet here."""
        top = run.journal
        while top.above:
            top = top.above
        if top is run.journal or top.step is None:
            return total + amount
        key = digest(run.journal.step, [turn.text for turn in run.journal.own_turns], call)
        with self._lock:
            promised = self._promised.setdefault((top.step, name), {})
            others = sum(value for other, value in promised.items() if other != key)
            total = max(total, top.section(Usage).of(name, top.turn) + others) + amount
            if round(total, 6) <= self.limits.totals[name]:
                promised[key] = amount
        return total

    def _verdict(self, action: str, *reasons: str, **fields: Any) -> Verdict:
        return Verdict(guard=self.name, action=action, reasons=reasons, **{"judge": "rule", **fields})


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf
