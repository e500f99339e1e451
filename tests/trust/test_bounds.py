import math
from fractions import Fraction

import pytest

from decision_guards.trust.bounds import Stratum, at_most, hits_allowed, interval, trials_needed, upper_bound, weighted


def exactly(hits, trials, chance):
    return math.comb(trials, hits) * chance**hits * (1 - chance) ** (trials - hits)


@pytest.mark.parametrize("chance", [Fraction(1, 1000), Fraction(1, 20), Fraction(1, 2), Fraction(97, 100)])
def test_the_distribution_matches_exact_fractions(chance):
    total = 0
    for hits in range(121):
        total += exactly(hits, 120, chance)
        assert at_most(hits, 120, float(chance)) == pytest.approx(float(total), rel=1e-9, abs=1e-14)


def test_known_values():
    assert interval(5, 10)[1:] == pytest.approx((0.187086, 0.812914), abs=1e-6)
    assert upper_bound(0, 10**7, 0.05) == pytest.approx(1 - 0.05**1e-7, rel=1e-4)
    assert interval(0, 0) == (None, 0, 1)
    assert [trials_needed(rate, 0.05) for rate in (0.1, 0.05, 0.01)] == [29, 59, 299]
    assert [hits_allowed(n, 0.05, 0.05) for n in (0, 58, 59, 92, 93)] == [-1, -1, 0, 0, 1]


def test_the_upper_bound_covers_every_rate():
    bounds = [upper_bound(hits, 40, 0.05) for hits in range(41)]
    for rate in (n / 200 for n in range(1, 200)):
        assert sum(exactly(hits, 40, rate) for hits in range(41) if bounds[hits] < rate) <= 0.05


def test_weights_move_the_estimate_and_add_no_evidence():
    assert weighted([Stratum(1, 100, 100, 0), Stratum(0.1, 1000, 100, 11)], 0.05).value == pytest.approx(0.1)
    assert weighted([Stratum(0.01, 1000, 10, 0)], 0.05).high == pytest.approx(upper_bound(0, 10, 0.05))
    assert weighted([Stratum(1, 500, 500, 0), Stratum(0.001, 500, 0, 0)], 0.05).high > 0.5
    assert weighted([], 0.05) == (None, 0, 1)
