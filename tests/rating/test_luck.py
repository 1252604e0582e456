"""Ratings and comparisons with the dice's luck taken out."""

import math
import re
from dataclasses import astuple, replace

import numpy as np
import pytest

from arena.rating import SequentialTest, cycles, deal_luck, head_to_head, overall, rate, settling
from tests.rating.leagues import ELO, duels, round_robin
from tests.rating.scenarios import ADJUSTED, LUCKY, LUCKY_FOUR
from tests.rating.simulation import coverage, lucky_comparisons

pytestmark = pytest.mark.filterwarnings("error")


def with_luck(results, luck):
    return replace(results, luck=np.full((results.deals, 1), luck, dtype=np.float32))


def widths(results):
    return np.array([line.high - line.low for line in rate(results).bots])


def test_a_duel_is_rated_by_its_points_less_their_luck():
    # The dice gave a quarter of a point in every win, and took as much in every loss.
    results = duels(2, {(0, 1): (600, 400)})
    luck = np.where(results.places[:, :, 0] == 1, 0.25, -0.25).astype(np.float32)
    gap = rate(replace(results, luck=luck)).difference(0, 1)
    assert gap.elo == pytest.approx(ELO * math.log(550.5 / 450.5))


def test_luck_that_explains_nothing_widens_no_interval():
    rng = np.random.default_rng(0)
    results = LUCKY.play(rng)
    shuffled = replace(results, luck=rng.permutation(results.luck))
    assert widths(shuffled) == pytest.approx(widths(replace(results, luck=None)), rel=0.03)


@pytest.mark.parametrize("score", ["places", "wins"])
def test_luck_of_zero_changes_nothing(score):
    results = replace(LUCKY_FOUR, score=score).play(np.random.default_rng(0))
    assert rate(replace(results, luck=0 * results.luck)) == rate(replace(results, luck=None))


def test_at_two_seats_both_scores_take_out_the_same_luck():
    results = LUCKY.play(np.random.default_rng(0))
    by_wins = replace(results, score="wins", luck=results.luck * np.float32([1, -1]))
    assert widths(by_wins) == pytest.approx(widths(results))


@pytest.mark.parametrize("score", ["places", "wins"])
def test_luck_narrows_the_intervals_about_the_same_truth(score):
    field = replace(LUCKY_FOUR, score=score, schedule=round_robin(6, 4, 400))
    results, truth = field.play(np.random.default_rng(1)), field.true_elos()
    ratios = widths(results) / widths(replace(results, luck=None))
    assert ratios.max() < 1
    assert ratios.mean() < 0.8
    elos = np.array([line.elo for line in rate(results).bots])
    assert (np.abs(elos - 1500 - truth + truth.mean()) < widths(results)).all()


def test_settling_and_the_overall_score_are_adjusted_but_head_to_head_is_not():
    results = LUCKY.play(np.random.default_rng(2))
    raw = replace(results, luck=None)
    assert settling(results)[-1].elo == pytest.approx([line.elo for line in rate(results).bots])
    narrow, wide = (overall([(rate(each), range(6))], 6)[2] for each in (results, raw))
    assert narrow.high - narrow.low < 0.65 * (wide.high - wide.low)
    assert np.array_equal(head_to_head(results).points, head_to_head(raw).points)
    assert cycles(results) == cycles(raw)


@pytest.mark.parametrize("luck", [-0.4, 0.4])
def test_a_sweep_stays_a_sweep_whatever_the_luck(luck):
    sweep = duels(2, {(0, 1): (40, 0)})
    assert rate(with_luck(sweep, luck)) == rate(sweep)


@pytest.mark.parametrize("luck", [-50, -1, 1, 50])
@pytest.mark.parametrize("losses", [1, 3, 8, 50])
def test_luck_beyond_all_the_points_leaves_every_figure_finite(losses, luck):
    gap = rate(with_luck(duels(2, {(0, 1): (100 - losses, losses)}), luck)).difference(0, 1)
    assert np.isfinite(astuple(gap)).all()
    assert gap.low < gap.elo < gap.high


@pytest.mark.parametrize("name", ["Two seats", "Four seats", "A hopeless bot"])
def test_adjusted_intervals_are_neither_too_narrow_nor_too_wide(name):
    assert 0.92 <= coverage(ADJUSTED[name], runs=120).elo <= 0.985


def test_luck_is_packed_by_pair_and_summed_over_rotations():
    match = [[0, 1, 2], [-1, 0, 4], [-2, -4, 0]]
    assert deal_luck([[match, match]]).tolist() == [[2, 4, 8]]
    assert deal_luck([[[1, 2, -3], [1, 0, -1]]]).tolist() == [[2, 2, -4]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"luck": np.zeros((2, 2))}, "luck must be (2, 1)"),
        ({"luck": np.zeros((2, 1)), "score": "wins"}, "luck must be (2, 2)"),
        ({"luck": np.full((2, 1), np.nan)}, "luck must be finite"),
        ({"weights": np.ones(3)}, "weights must be (2,)"),
        ({"weights": np.zeros(2)}, "weights must be positive"),
    ],
)
def test_malformed_luck_and_weights_are_refused(change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        replace(duels(2, {(0, 1): (1, 1)}), **change)


@pytest.mark.slow
def test_a_comparison_needs_far_fewer_deals_and_stays_valid():
    raw, level, ahead = (
        lucky_comparisons(elo, dice, runs=100, margin=20)
        for elo, dice in ((0, None), (0, 0.95), (20, 0.95))
    )
    assert level.mean_deals < raw.mean_deals / 3
    assert min(level.verdicts["equal"], ahead.verdicts["better"], level.held, ahead.held) >= 0.92


def test_luck_that_explains_nothing_costs_a_comparison_little():
    rng = np.random.default_rng(0)
    raw, adjusted = SequentialTest(), SequentialTest(adjusted=True)
    while not (raw.done and adjusted.done):
        score = rng.binomial(2, 0.55) / 2
        raw.add(score)
        adjusted.add(score, rng.normal(0, 0.5))
    assert raw.verdict == adjusted.verdict == "better"
    assert adjusted.deals < 1.3 * raw.deals


@pytest.mark.parametrize("score", [0.0, 0.5, 1.0])
def test_huge_luck_leaves_a_comparison_finite(score):
    test = SequentialTest(adjusted=True)
    for luck in np.random.default_rng(0).normal(0, 20, 300).tolist():
        test.add(score, luck)
    assert all(math.isfinite(figure) for figure in astuple(test.estimate()) if figure is not None)


def test_a_comparison_refuses_luck_that_it_cannot_use():
    with pytest.raises(ValueError, match="adjusted=True"):
        SequentialTest().add(1, 0.1)
    with pytest.raises(ValueError, match="finite"):
        SequentialTest(adjusted=True).add(1, math.nan)
