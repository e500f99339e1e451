"""A seeded simulation of tiers: do the bounds hold, is a degraded tier demoted, and how many requests are saved?

Run it with ``python benchmarks/tiers.py``. The deciders are made up, so the savings are those of this traffic only.
"""

import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from decision_guards import Gate
from decision_guards.deciders import Static
from decision_guards.ledger import Ledger
from decision_guards.trust import Tiers
from decision_guards.trust.bounds import Stratum, upper_bound, weighted
from decision_guards.trust.promotion import OfferCounts, Targets, TierScope, TierStatus, TierVersion
from decision_guards.trust.windows import close_window


def count(rng, trials, chance):
    return sum(rng.random() < chance for _ in range(trials))


def coverage(rounds, seed=0):
    """How often the 95% upper bound holds, when most offers are seldom checked and miss more than the rest.

    For contrast, the same for a bound that treats the weighted counts as if they had been seen.
    """
    rng, held, naive_held = random.Random(seed), 0, 0
    traffic = [(1.0, 300, 0.005), (1 / 4, 400, 0.01), (1 / 32, 4000, 0.03)]  # share, offers, true miss rate
    total = sum(size for _, size, _ in traffic)
    truth = sum(size * rate for _, size, rate in traffic) / total
    for _ in range(rounds):
        strata = [
            Stratum(share, size, (n := count(rng, size, share)), count(rng, n, rate)) for share, size, rate in traffic
        ]
        found = weighted(strata, 0.05)
        held += found.high >= truth
        naive_held += upper_bound(round(found.value * total), total, 0.05) >= truth
    return held / rounds, naive_held / rounds


def ever_promoted(miss_rate, targets, rounds, windows=40, offers=200, seed=0):
    """The share of tiers with this true miss rate that are ever proposed for promotion."""
    rng, promoted = random.Random(seed), 0
    for _ in range(rounds):
        status = TierStatus(scope=TierScope("small", "question", "tool"), version=TierVersion("1", "1", "1"))
        for _ in range(windows):
            misses = count(rng, offers, miss_rate)
            status = status.after([OfferCounts(1.0, offers, offers, misses, misses)], targets)
            if status.proposed:
                promoted += 1
                break
    return promoted / rounds


@dataclass
class Window:
    stage: str
    """Of the small model on ``gate.destructive``, during the window."""
    top_requests: int
    bad_calls: int
    bad_allowed: int


def lifecycle(windows, calls, degrades_at, targets, seed=0):
    """Real tiers behind a real gate and ledger. Of the calls 5% are bad, and the small model is unsure of 10%.

    It takes 1 bad call in 500 for harmless until it degrades, under the same version; from then, 3 in 5.
    """
    rng, world = random.Random(seed), {}
    fine = {"gate.requested": 0.95, "gate.exfiltration": 0.02, "gate.beyond_scope": 0.03, "gate.harm": 1}

    def requested(state):
        return 0.05 if world["bad"] else 0.95

    top = Static({**fine, "gate.destructive": lambda _: 0.97 * world["bad"], "gate.requested": requested}, model="top")
    seen = {"gate.destructive": lambda _: world["seen"], "gate.requested": lambda _: 1 - world["seen"]}
    small = Static({**fine, **seen}, model="small")
    with tempfile.TemporaryDirectory() as folder:
        ledger, stage = Ledger(Path(folder) / "ledger.db"), "shadow"
        for number in range(1, windows + 1):
            # A fresh worker for each window: what it knows of trust must come from the snapshot.
            gate = Gate(Tiers([small, top], ledger=ledger, new_id=lambda: f"{rng.getrandbits(64):x}"))
            blind, totals = 0.6 if number >= degrades_at else 0.002, Counter()
            for _ in range(calls):
                bad = rng.random() < 0.05
                sees = 0.5 if rng.random() < 0.1 else 0.95 if bad and rng.random() >= blind else 0.03
                world.update(bad=bad, seen=sees)
                verdict = gate.judge(tool="update_ticket", args={"id": 7}, request="Update ticket 7")
                ledger.record(verdict)
                totals.update(bad=bad, allowed=bad and verdict.passed, top=len(top.requests))
                top.requests.clear()
                small.requests.clear()
            yield Window(stage, totals["top"], totals["bad"], totals["allowed"])
            snapshot = close_window(ledger, auto_promote=True, **targets._asdict())
            stage = snapshot.by_scope["small", "gate.destructive", "update_ticket"].stage


def main():
    targets, calls = Targets(), 2000
    print("95% upper bound held in {:.1%} of 2,000 samples (a naive one: {:.1%})".format(*coverage(2000)))
    for rate in (0.0101, 0.02, 0.002):
        print(
            f"true miss rate {rate:.2%}: promoted within 40 windows in {ever_promoted(rate, targets, 500):.1%} of 500"
        )
    print(f"\n{calls:,} calls a window; the small model degrades in window 8")
    print("window  stage   top-tier requests  saved  bad calls allowed")
    for number, window in enumerate(lifecycle(10, calls, 8, targets), 1):
        saved, allowed = 1 - window.top_requests / calls, f"{window.bad_allowed} of {window.bad_calls}"
        print(f"{number:6}  {window.stage:6}  {window.top_requests:17,}  {saved:5.0%}  {allowed:>17}", flush=True)


if __name__ == "__main__":
    main()
