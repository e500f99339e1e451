"""The claims of benchmarks/tiers.py, on less traffic."""

from benchmarks.tiers import coverage, ever_promoted, lifecycle
from decision_guards.trust.promotion import Targets


def test_the_weighted_bound_holds_where_a_naive_one_does_not():
    ours, naive = coverage(200)
    assert naive < 0.8 < 0.95 <= ours


def test_repeated_trials_do_not_promote_a_bad_tier_by_luck():
    targets = Targets(miss_rate=0.05, agreement=0.8)
    assert ever_promoted(0.051, targets, rounds=150, windows=20, offers=80) <= 0.05
    assert ever_promoted(0.005, targets, rounds=50, windows=20, offers=80) > 0.9


def test_a_tier_saves_requests_until_it_degrades():
    windows = list(lifecycle(windows=5, calls=400, degrades_at=3, targets=Targets(miss_rate=0.02, budget=0.5)))
    assert [window.stage for window in windows] == ["shadow", "active", "active", "shadow", "shadow"]
    assert windows[0].top_requests == windows[4].top_requests == 400
    assert windows[1].top_requests < 260
    assert windows[1].bad_allowed == windows[4].bad_allowed == 0
