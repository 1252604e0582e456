"""The steps of an adaptive league, and the weights that undo its uneven play."""

import itertools
import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.stats import chisquare

from arena.rating import field_weights, head_to_head, next_step, rate, settling
from tests.rating.adaptive_leagues import joined, judge, no_results, play_adaptive, play_even
from tests.rating.fields import Field
from tests.rating.leagues import duels, round_robin

pytestmark = pytest.mark.filterwarnings("error")

PLENTY = 100_000
CLOSE_TOP = (*np.linspace(-300, 100, 8), 300, 305)


def centred_elos(results):
    elos = np.array([line.elo for line in rate(results).bots])
    return elos - elos.mean()


@pytest.mark.parametrize("seats", [2, 3, 7])
def test_the_first_step_is_even_and_seats_nobody_twice(seats):
    step = next_step(no_results(9, seats), matches_per_bot=1000)
    assert (step.stop, step.contenders) == (None, tuple(range(9)))
    assert len(set(np.bincount(step.tables[:, 0]))) == 1
    assert all(len(set(table)) == seats for table in step.tables.tolist())


def test_every_table_is_as_likely_as_any_other():
    steps = (next_step(no_results(5, 3), matches_per_bot=1000, seed=seed) for seed in range(60))
    counts = np.unique(np.concatenate([step.tables for step in steps]), axis=0, return_counts=True)
    assert len(counts[1]) == math.perm(5, 3)
    assert chisquare(counts[1]).pvalue > 0.01


def test_the_first_step_grows_with_the_field_and_not_with_its_square():
    small, large = (next_step(no_results(bots, 2), matches_per_bot=1000) for bots in (50, 500))
    assert len(large.tables) == 10 * len(small.tables)


def test_a_step_depends_on_the_results_and_the_seed_but_not_on_their_order():
    rng, field = np.random.default_rng(0), Field(CLOSE_TOP)
    first = next_step(no_results(10, 2), matches_per_bot=1000)
    results = field.play_tables(first.tables, rng)
    order = rng.permutation(results.deals)
    shuffled = replace(results, tables=results.tables[order], places=results.places[order])
    one, same, other = (
        next_step(each, matches_per_bot=1000, seed=seed).tables
        for each, seed in ((results, 1), (shuffled, 1), (results, 2))
    )
    assert np.array_equal(one, same)
    assert np.array_equal(one[:, 0], other[:, 0])
    assert not np.array_equal(one, other)


def test_only_the_contenders_play_on():
    results, steps = play_adaptive(
        Field(CLOSE_TOP), np.random.default_rng(0), matches_per_bot=PLENTY
    )
    assert (steps[-1].stop, steps[-1].contenders, len(steps[-1].tables)) == ("settled", (), 0)
    assert all(set(step.tables[:, 0]) <= set(step.contenders) for step in steps)
    assert np.isin(results.tables[:, 0], [8, 9]).mean() > 0.8


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("budget", [16, 100, 777])
def test_the_budget_is_spent_and_never_passed(seats, budget):
    field, rng = Field((0,) * 6, seats), np.random.default_rng(0)
    results, steps = play_adaptive(field, rng, matches_per_bot=budget, margin=1)
    assert steps[-1].stop == "budget"
    assert budget - seats**2 / 6 < results.deals * seats**2 / 6 <= budget
    assert len(steps) < 10


@pytest.mark.parametrize("score", ["places", "wins"])
@pytest.mark.parametrize(("bots", "seats"), [(2, 2), (3, 2), (4, 4), (8, 7)])
def test_a_ladder_of_sweeps_ends_in_the_right_order(bots, seats, score):
    field = Field(tuple(-3000.0 * np.arange(bots)), seats, dice=0.5, score=score)
    results, _ = play_adaptive(field, np.random.default_rng(0), matches_per_bot=2000, prizes=20)
    assert rate(results).parts[0][0] == 0
    assert all(line.rank for line in rate(results).bots)


def test_too_few_bots_for_a_table_play_nothing():
    assert next_step(no_results(3, 4), matches_per_bot=100).stop == "settled"


@pytest.mark.parametrize("settings", [{"prizes": 0}, {"margin": 0}, {"margin": math.nan}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        next_step(no_results(3, 2), matches_per_bot=100, **settings)


@pytest.mark.parametrize("seats", [2, 3])
def test_weights_rate_against_the_whole_field_whoever_played_most(seats):
    rng, field = np.random.default_rng(0), Field((0,) * 6, seats, cycle=400)
    firsts = np.repeat(range(6), [30_000, 3000, 3000, 3000, 3000, 3000])
    rivals = (firsts[:, None] + 1 + rng.random((len(firsts), 5)).argsort(axis=1)) % 6
    tables = np.column_stack([firsts, rivals[:, : seats - 1]])
    results = joined(no_results(6, seats), field.play_tables(tables, rng))
    truth = field.true_elos() - field.true_elos().mean()
    assert centred_elos(results) == pytest.approx(truth, abs=8)
    assert centred_elos(replace(results, weights=None)) != pytest.approx(truth, abs=20)


def test_only_the_ratios_of_weights_matter_and_real_points_stay_real():
    field = Field(CLOSE_TOP, dice=0.9)
    results, _ = play_adaptive(field, np.random.default_rng(0), matches_per_bot=500)
    assert np.array_equal(results.weights, field_weights(results.tables))
    lines = rate(results).bots
    for one, other in zip(
        lines, rate(replace(results, weights=results.weights / 50)).bots, strict=True
    ):
        assert astuple(one) == pytest.approx(astuple(other), abs=1e-3)
    assert head_to_head(results).points.sum() == 2 * results.deals
    assert settling(results)[-1].elo == pytest.approx([line.elo for line in lines])


@pytest.mark.slow
def test_the_interval_of_whoever_leads_ten_level_bots_allows_for_its_luck():
    rng, field = np.random.default_rng(0), Field((0,) * 10, schedule=round_robin(10, 2, 20))
    held = {False: 0, True: 0}
    for results, curse in itertools.product([field.play(rng) for _ in range(200)], held):
        ratings = rate(results, winners_curse=curse)
        held[curse] += ratings.bots[ratings.parts[0][0]].low < 1500
    assert held[False] < 0.85 * 200
    assert held[True] > 0.9 * 200


def test_passing_a_rival_lowers_no_bound_and_a_clear_leader_pays_nothing():
    def low(wins, **settings):
        records = {(1, 0): (wins, 400 - wins), (2, 0): (240, 160), (3, 0): (241, 159)}
        return rate(duels(4, records), anchor=0, **settings).bots[1].low

    assert (np.diff([low(wins, winners_curse=True) for wins in range(220, 260)]) > 0).all()
    assert low(330, winners_curse=True) == pytest.approx(low(330))


@pytest.mark.parametrize(("cycle", "dice"), [(0, None), (150, 0.95)])
def test_the_top_3_of_60_are_settled_cheaply_rightly_and_with_honest_intervals(cycle, dice):
    """A short run of the benchmark. The bounds allow for the noise of so few leagues."""
    rng, settings = np.random.default_rng(0), {"prizes": 3, "margin": 20}
    field = Field(tuple(rng.normal(0, 150, 60)), cycle=cycle, dice=dice)
    leagues = [play_adaptive(field, rng, matches_per_bot=PLENTY, **settings) for _ in range(8)]
    outcomes = [judge(field, results, **settings) for results, _ in leagues]
    even = play_even(field, rng, matches_per_bot=PLENTY, **settings)
    assert 2 * even.deals > 4 * np.mean([outcome.matches for outcome in outcomes])
    assert not any(outcome.wrong_prize for outcome in outcomes)
    assert 0.92 <= np.mean([outcome.held for outcome in outcomes]) <= 0.98
    assert max(len(steps) for _, steps in leagues) <= 15
