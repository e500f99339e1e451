"""How a lower tier earns, keeps and loses its place for one question and tool. Pure functions of counts.

A trial is a fixed number of spot checks, 368 or more at first. Trial n may pass wrongly with 1/(n(n+1)) of the risk
that the confidence allows, so a bad tier cannot pass by trying again and again. An active tier is checked enough to
show the targets again in each window, and a stable one in four. The checks at each share get their own exact binomial
bound, since a check at a share of 1/4 stands for four answers but is one piece of evidence.
"""

import hashlib
import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from decision_guards.trust.bounds import Rate, Stratum, check_share, trials_needed, weighted

Stage: TypeAlias = Literal["shadow", "active", "stable"]

_NEXT: dict[Stage, Stage] = {"shadow": "active", "active": "stable"}
_STABLE_WINDOWS = 4
_LEAST_SHARE = 1 / 128


class TierScope(NamedTuple):
    """What a tier is promoted for: one question about one tool."""

    tier: str
    question: str
    tool: str


class TierVersion(NamedTuple):
    """What trust was earned with. When any part changes, it must be earned again."""

    model: str
    top_model: str
    wording: str
    """A digest of the question, its must-catch answers and how sure a tier must be."""


class OfferCounts(NamedTuple):
    """A tier's offers that each had the probability ``share`` of being checked by the top tier."""

    share: float
    offers: int = 0
    checked: int = 0
    disagreements: int = 0
    misses: int = 0


class Targets(NamedTuple):
    """What a lower tier must show to be promoted, and how much of its work is checked afterwards."""

    miss_rate: float = 0.01
    """Of a tier's offers, the most that the top tier would have answered with a must-catch."""
    agreement: float = 0.95
    confidence: float = 0.95
    budget: float = 0.25
    """The largest share of a tier's answers that is checked again."""

    def check(self) -> Self:
        for name, value in self._asdict().items():
            if (name, value) != ("budget", 1):
                check_share(name.replace("_", " "), value)
        return self

    def is_stricter_than(self, other: "Targets") -> bool:
        return (
            self.miss_rate < other.miss_rate or self.agreement > other.agreement or self.confidence > other.confidence
        )

    def risk(self, trial: int) -> float:
        """A bad tier that is tried often enough passes by luck. These shares add up to the risk that is allowed."""
        return (1 - self.confidence) / (trial * (trial + 1))

    def checks_needed(self, trial: int) -> int:
        return trials_needed(min(self.miss_rate, 1 - self.agreement), self.risk(trial))


class TierStatus(BaseModel):
    """Where a tier stands for one question and tool, and on what evidence."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    scope: TierScope = Field(validation_alias="slice")
    version: TierVersion
    stage: Stage = "shadow"
    proposed: Stage | None = None
    """A promotion that waits for approval."""
    reason: str = ""
    approved_by: str | None = None
    earned: int = 0
    """The number of the snapshot in which it left shadow."""
    share: float = 1.0
    """π: the share of its settlements that is checked again."""
    traffic: int = 0
    """Its offers in the latest window that had any."""
    trial: int = 1
    """Counts its tries for promotion."""
    tallies: tuple[OfferCounts, ...] = ()
    spent: bool = False
    """The tallies have decided something, so the next window starts new ones."""

    @property
    def key(self) -> str:
        """Names it to ``approve``. A new version or a new trial gets a new key, so a stale approval finds nothing."""
        return hashlib.sha256(ascii((*self.scope, *self.version, self.stage, self.trial)).encode()).hexdigest()[:8]

    def miss_rate(self, risk: float) -> Rate:
        return weighted((Stratum(t.share, t.offers, t.checked, t.misses) for t in self.tallies), risk)

    def agreement(self, risk: float) -> Rate:
        strata = (Stratum(t.share, t.offers, t.checked, t.disagreements) for t in self.tallies)
        return weighted(strata, risk).complement()

    def after(self, window: Iterable[OfferCounts], targets: Targets) -> Self:
        """The status once a window's tallies are added. It may propose a promotion, and never makes one."""
        window = list(window)
        tallies = added([*(() if self.spent else self.tallies), *window])
        now = self._with(tallies=tallies, spent=False, traffic=sum(tally.offers for tally in window))
        return now._judged(targets).with_share(targets)

    def promoted(self, number: int, by: str | None, targets: Targets) -> Self:
        earned = number if self.stage == "shadow" else self.earned
        changes = {"stage": self.proposed, "earned": earned, "approved_by": by}
        return self._ended("It met the targets in its trial.", **changes).with_share(targets)

    def declined(self) -> Self:
        return self._ended("A person declined its promotion.")

    def demoted(self, reason: str) -> Self:
        return self._ended(reason, stage="shadow", share=1.0, approved_by=None)

    def with_share(self, targets: Targets) -> Self:
        """Check enough to show the targets anew in one window, or in four once stable, as far as the budget goes."""
        if self.stage == "shadow":
            return self
        windows = _STABLE_WINDOWS if self.stage == "stable" else 1
        wanted = targets.checks_needed(self.trial) / max(1, self.traffic * windows)
        # Rounding up to a power of two keeps the strata few, and so the bounds tight.
        return self._with(share=min(targets.budget, max(_LEAST_SHARE, 2.0 ** math.ceil(math.log2(wanted)))))

    def _judged(self, targets: Targets) -> Self:
        risk = targets.risk(self.trial)
        agreement, missed = self.agreement(risk), any(tally.misses for tally in self.tallies)
        # A trial ends by its size alone. Ending it when the figures look good would void the bounds.
        spotless = weighted((Stratum(t.share, t.offers, t.checked, 0) for t in self.tallies), risk)
        complete = spotless.high <= min(targets.miss_rate, 1 - targets.agreement)
        if self.stage != "shadow" and missed:
            return self.demoted("A check found a miss.")
        if self.stage != "shadow" and ((agreement.value or 0) if complete else agreement.high) < targets.agreement:
            return self.demoted("It agreed too seldom with the top tier.")
        if not complete:
            needed = targets.checks_needed(self.trial)
            return self if self.proposed else self._with(reason=f"Its trial goes on, to {needed:,} checks or more.")
        if self.stage == "stable":
            return self._with(spent=True, reason="Its checks found no miss.")
        if self.miss_rate(risk).high > targets.miss_rate:
            return self._ended("Its trial did not show the target miss rate.")
        if agreement.low < targets.agreement:
            return self._ended("Its trial did not show the target agreement.")
        return self._with(proposed=_NEXT[self.stage], reason="It met the targets, and waits for approval.")

    def _ended(self, reason: str, **changes: Any) -> Self:
        return self._with(reason=reason, proposed=None, spent=True, trial=self.trial + 1, **changes)

    def _with(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def added(tallies: Iterable[OfferCounts]) -> tuple[OfferCounts, ...]:
    """One tally for each share."""
    sums: dict[float, list[int]] = {}
    for tally in tallies:
        sums[tally.share] = [a + b for a, b in zip(sums.get(tally.share, [0] * 4), tally[1:], strict=True)]
    return tuple(OfferCounts(share, *counts) for share, counts in sorted(sums.items()))
