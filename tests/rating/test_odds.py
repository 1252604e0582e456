"""A heat's odds: against exact chances, and against how often simulated favourites go through."""

from itertools import product
from math import comb

import numpy as np
import pytest

from arena.rating import Forecast, HeatRules, rate
from tests.rating.heats import World, by_band
from tests.rating.leagues import results_of


def forecast_of(deals, bots=2):
    """A forecast from two-seat deals, each given as (pair, the first bot's place in each match)."""
    places = [[(place, 3 - place) for place in own] for _, own in deals]
    results = results_of(bots, [pair for pair, _ in deals], places)
    return Forecast(results, rate(results))


def test_a_well_known_pair_gets_the_binomial_chance():
    """The first bot wins 60% of independent matches. A level heat goes on until a deal is swept."""
    matches = [1, 1, 1, 2, 2]
    forecast = forecast_of([((0, 1), deal) for deal in product(matches, repeat=2)] * 2000)
    wins = [comb(10, won) * 0.6**won * 0.4 ** (10 - won) for won in range(11)]
    exact = sum(wins[6:]) + wins[5] * 0.36 / (0.36 + 0.16)
    assert forecast.chances([0, 1], HeatRules(1, 5, 10)) == pytest.approx(
        [exact, 1 - exact], abs=0.02
    )
    assert forecast.chances([1, 0], HeatRules(1, 1, 0))[0] == pytest.approx(0.64, abs=0.02)


def test_the_better_seed_of_two_twins_is_sure_and_strangers_get_no_odds():
    others = [((2, 3), deal) for deal in product((1, 2), repeat=2)] * 50
    forecast = forecast_of([((0, 1), (1, 2))] * 30 + others, bots=4)
    assert forecast.chances([1, 0], HeatRules(1, 5, 10))[0] > 0.98
    assert forecast.chances([2, 3], HeatRules(1, 5, 10))[0] == pytest.approx(0.5, abs=0.04)
    assert forecast.chances([0, 2], HeatRules(1, 5, 10)) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "world", [World(), World(matches_per_bot=60), World(cycle=150), World(seats=4)]
)
def test_favourites_given_70_percent_win_about_70_percent(world):
    forecasts = world.forecasts(leagues=60 // world.seats, seed=1)
    bands = np.array(by_band(forecasts))
    assert bands[1, 2] >= 20 and bands[1, 1] == pytest.approx(0.7, abs=0.07)
    assert np.average(bands[:, 1] - bands[:, 0], weights=bands[:, 2]) == pytest.approx(0, abs=0.03)
