"""Limits: caps on what one run may use, and on what a thread may add up to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.messages import ToolCall

from decision_guards.guards.built_in import BuiltInGuard
from decision_guards.guards.loops import STOPPED
from decision_guards.guards.totals import Charge, SharedTotals, Total, is_amount
from decision_guards.run.journal import Journal
from decision_guards.run.sections import Attempt
from decision_guards.run.usage import CALLS, TOKENS, Usage, amounts_in
from decision_guards.run.view import Run
from decision_guards.steps import Steps, blocking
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
        totals: By ``"tool.argument"``, the most that an argument may add up to over the whole thread. To count
            across threads, give a ledger and ``{"max": 500, "per": "context.customer", "within": "24h"}``.
    """

    calls: int | None = None
    tokens: int | None = None
    seconds: float | None = None
    totals: Mapping[str, float | Mapping[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("calls", "tokens", "seconds"):
            if (limit := getattr(self, name)) is not None and not (is_amount(limit) and limit > 0):
                raise ValueError(f"The limit of {name} is a number above 0, not {limit!r:.80}.")
        for name, given in self.totals.items() if isinstance(self.totals, Mapping) else [(self.totals, None)]:
            Total.of(name, given)


class LimitGuard(BuiltInGuard):
    """Warns the model shortly before a limit, ends the run at it, and holds a call that would exceed a total."""

    name = "limits"

    def __init__(self, limits: Limits, ledger: SharedTotals | None = None) -> None:
        super().__init__()
        self.limits, self._ledger = limits, ledger
        self.totals = {name: Total.of(name, given) for name, given in limits.totals.items()}
        self.shared = [name for name, total in self.totals.items() if total.is_shared]
        if self.shared and ledger is None:
            raise ValueError(
                f'The total {self.shared[0]!r} has "per" or "within", so it counts across threads and needs a ledger. '
                'Pass ledger="guards.db", or the URL of a PostgreSQL database that all workers share.'
            )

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
        most, used = self.limits.calls, run.journal.section(Usage).of(CALLS, run.journal.turn)
        if most and not run.moment.approved and used + len(run.moment.earlier) >= most:
            return self._verdict("block", f"The limit of {most:,} tool calls is reached.", tool=call["name"])
        if run.moment.approved or not (attempt := run.moment.attempt):
            return None
        reasons = self.thread_excesses(attempt, run) + (yield from self._shared_excesses(attempt, run))
        return self.hold(call["name"], reasons) if reasons else None

    def after_fault(self, reason: str, *given: Any) -> Verdict | None:
        if len(given) == 1 or not self.limits.totals:
            return None
        return self._verdict("review", reason, tool=given[0]["name"], approver="staff", judge="fallback")

    def thread_excesses(self, attempt: Attempt, run: Run) -> list[str]:
        """Why the call would pass a total of its own thread, or cannot be counted."""
        reasons = []
        for name, amount in amounts_in(attempt):
            total = self.totals[name]
            if amount is None:
                reasons.append(f"{name} has a limit, and this call gives no number for it.")
            elif not total.is_shared:
                used = attempt.book.totals.get(name) if attempt.book else None
                used = shown_total(name, run.journal) if used is None else used
                reasons += total.excess(used, [_amount(one, name) for one in run.moment.earlier], amount)
            elif total.account(attempt.args, run.context) is None:
                reasons.append(f"{name} has a limit for each {total.per}, and this call has none.")
        return reasons

    def charges(self, attempt: Attempt, run: Run) -> list[Charge]:
        """What the call adds to the totals that threads share."""
        shared = ((self.totals[name], amount) for name, amount in amounts_in(attempt) if self.totals[name].is_shared)
        accounts = ((total, total.account(attempt.args, run.context), amount) for total, amount in shared)
        return [Charge(total, account, amount) for total, account, amount in accounts if account and amount]

    def reserve(
        self, attempt: Attempt, run: Run, call: str, token: str, is_approved: bool, omitted: Collection[str] = ()
    ) -> Steps[list[str]]:
        """Add the call to the shared totals, unless it would pass one. Returns the reasons if it would."""
        if not ((ledger := self._ledger) and (charges := self.charges(attempt, run))):
            return []
        now = run.now.timestamp()
        return (yield blocking(lambda: ledger.reserve(charges, now, call, token, None if is_approved else omitted)))  # type: ignore[no-any-return]

    def release(self, attempt: Attempt, run: Run, token: str) -> Steps[None]:
        """Take back what was reserved for a call that took no effect."""
        if (ledger := self._ledger) and self.charges(attempt, run):
            yield blocking(partial(ledger.release, token))

    def hold(self, tool: str, reasons: Sequence[str]) -> Verdict:
        return self._verdict("review", *reasons, tool=tool, approver="staff")

    def _shared_excesses(self, attempt: Attempt, run: Run) -> Steps[list[str]]:
        reasons, omitted = [], attempt.book.omitted if attempt.book else ()
        for charge in self.charges(attempt, run):
            assert self._ledger
            used = yield blocking(partial(self._ledger.used, charge, run.now.timestamp(), omitted))
            beside = (other for one in run.moment.earlier for other in self.charges(one, run))
            earlier = [other.amount for other in beside if other.account == charge.account]
            reasons += charge.total.excess(used, earlier, charge.amount)
        return reasons

    def _verdict(self, action: str, *reasons: str, **fields: Any) -> Verdict:
        return Verdict(guard=self.name, action=action, reasons=reasons, **{"judge": "rule", **fields})


def shown_total(name: str, journal: Journal) -> float:
    """What the messages show of a total. Receipts count on from there."""
    return journal.section(Usage).total(name, journal.top.history)


def _amount(attempt: Attempt, name: str) -> float:
    return dict(amounts_in(attempt)).get(name) or 0.0
