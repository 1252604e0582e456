import itertools
import math

import numpy as np
import pytest

from arena.rating import Estimate, SequentialTest
from tests.rating.simulation import comparisons, holds


def finished(scores, **settings):
    test, endless = SequentialTest(**settings), itertools.cycle(scores)
    while not test.done:
        test.add(next(endless))
    return test


@pytest.mark.parametrize("margin", [1, 10, 100, 2000])
def test_a_bot_against_itself_is_equal(margin):
    test = finished([0.5], margin=margin)
    estimate = test.estimate()
    assert (test.verdict, estimate.elo) == ("equal", 0)
    assert -margin <= estimate.low == -estimate.high < 0


def test_a_clean_sweep_is_better_by_a_gap_with_no_upper_bound():
    test = finished([1])
    estimate = test.estimate()
    assert (test.verdict, estimate.high) == ("better", None)
    assert 0 < estimate.low < estimate.elo < math.inf


def test_before_any_deal_nothing_is_known():
    test = SequentialTest()
    assert (test.verdict, test.done, test.deals) == ("undecided", False, 0)
    assert test.estimate() == Estimate(0, None, None)


def test_it_stops_undecided_at_the_limit_and_ignores_later_deals():
    test = finished([0, 1], max_deals=50)
    before = test.estimate()
    test.add(1)
    assert (test.verdict, test.deals, test.estimate()) == ("undecided", 50, before)


@pytest.mark.parametrize("seed", range(25))
def test_the_interval_agrees_with_the_verdict_and_swapping_the_bots_mirrors_both(seed):
    rng = np.random.default_rng(seed)
    margin, rotations = rng.choice([20, 60, 400]), rng.choice([2, 4, 16])
    scores = rng.binomial(rotations, rng.choice([0.1, 0.48, 0.5, 0.52, 0.7]), 3000) / rotations
    test, swapped = (finished(each.tolist(), margin=margin) for each in (scores, 1 - scores))
    estimate, mirror = test.estimate(), swapped.estimate()
    assert (test.verdict, swapped.verdict) in {
        ("better", "worse"),
        ("worse", "better"),
        ("equal",) * 2,
    }
    assert (estimate.elo, estimate.low) == pytest.approx(
        (-mirror.elo, mirror.high and -mirror.high)
    )
    assert holds(estimate.low, estimate.elo, estimate.high)
    if test.verdict == "equal":
        assert -margin <= estimate.low < estimate.high <= margin
    else:
        assert (estimate if test.verdict == "better" else mirror).low >= 0


def test_equal_bots_are_seldom_called_better_or_worse():
    found = comparisons(elo=0, decisive=0.2, runs=400, margin=40)
    assert max(found.verdicts["better"], found.verdicts["worse"]) <= 0.05
    assert found.verdicts["undecided"] == 0
    assert found.held >= 0.94


def test_a_gain_as_large_as_the_margin_is_seldom_missed():
    found = comparisons(elo=40, decisive=0.2, runs=400, margin=40)
    assert found.verdicts["better"] >= 0.95
    assert found.held >= 0.94


def test_the_interval_holds_though_it_is_looked_at_again_and_again():
    rng = np.random.default_rng(0)
    ever_missed = 0
    for _ in range(40):
        test, held = SequentialTest(margin=5), []
        for scores in rng.binomial(2, 0.5, (10, 30)) / 2:
            for score in scores.tolist():
                test.add(score)
            estimate = test.estimate()
            held.append(holds(estimate.low, 0, estimate.high))
        ever_missed += not all(held)
    assert ever_missed <= 2


@pytest.mark.parametrize(
    "settings", [{"margin": 0}, {"margin": math.nan}, {"margin": math.inf}, {"max_deals": 0}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        SequentialTest(**settings)


@pytest.mark.parametrize("score", [-0.1, 1.1, math.nan])
def test_a_score_outside_0_to_1_is_refused(score):
    with pytest.raises(ValueError, match="from 0 to 1"):
        SequentialTest().add(score)
