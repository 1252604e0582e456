"""Simulated leagues and heats, to compare the forecast odds with how often bots go through.

The bots here have normal noise and styles, which the forecast's own model does not assume.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena.rating import Forecast, HeatRules, rate
from tests.rating.fields import NOISE, Field
from tests.rating.leagues import results_of

EXTRA_DEALS = 10
BANDS = (0.5, 0.65, 0.75, 0.85, 0.95, 1.01)


@dataclass(frozen=True)
class World:
    """`seat_luck` is the share of the noise's variance that a seat has in every rotation."""

    seats: int = 2
    spread: float = 100
    cycle: float = 0
    seat_luck: float = 0.4
    matches_per_bot: int = 300
    deals: int = 5
    bots: int = 16

    def places(self, field, tables, rng):
        shape = len(tables), self.seats, self.seats
        by_seat = rng.normal(size=(len(tables), self.seats))
        by_bot = np.stack([np.roll(by_seat, turn, axis=1) for turn in range(self.seats)], axis=1)
        noise = self.seat_luck**0.5 * by_bot + (1 - self.seat_luck) ** 0.5 * rng.normal(size=shape)
        performance = field._skill(tables)[:, None] + NOISE * noise
        return 1 + sum(performance[:, :, [bot]] > performance for bot in range(self.seats))

    def league(self, field, rng):
        deals = self.matches_per_bot * self.bots // self.seats**2
        if self.seats == 2:
            pairs = list(combinations(range(self.bots), 2))
            tables = np.repeat(pairs, max(deals // len(pairs), 1), axis=0)
        else:
            tables = np.argsort(rng.random((deals, self.bots)))[:, : self.seats]
        return results_of(self.bots, tables, self.places(field, tables, rng))

    def through(self, field, table, rng, times):
        """How often each of a table's bots goes through, when its heat is played many times."""
        tables, half = np.tile(table, (times, 1)), self.seats // 2
        points = np.zeros(tables.shape)
        for deal in range(self.deals + EXTRA_DEALS):
            ranked = np.sort(-points)
            plays = (deal < self.deals) | (ranked[:, half - 1] == ranked[:, half])
            points[plays] += (self.seats - self.places(field, tables[plays], rng)).sum(axis=1)
        return (np.argsort(np.argsort(-points, kind="stable")) < half).mean(axis=0)

    def forecasts(self, leagues, seed, heats=8):
        """Pairs of (odds, how often that bot went through), for random heats of many leagues."""
        rng, found = np.random.default_rng(seed), []
        for _ in range(leagues):
            field = Field(tuple(rng.normal(0, self.spread, self.bots)), self.seats, self.cycle)
            results = self.league(field, rng)
            forecast = Forecast(results, ratings := rate(results))
            for _ in range(heats):
                table = rng.choice(self.bots, self.seats, replace=False).tolist()
                table.sort(key=lambda bot: ratings.bots[bot].rank)
                odds = forecast.chances(table, HeatRules(self.seats // 2, self.deals, EXTRA_DEALS))
                found += zip(odds, self.through(field, table, rng, 100), strict=True)
        return found


def by_band(forecasts):
    """For each band of favourites: their mean odds, how often they went through, and how many."""
    odds, went = np.array(forecasts).T
    bands = np.digitize(odds, BANDS)
    chosen = [bands == band for band in range(1, len(BANDS))]
    return [(odds[x].mean(), went[x].mean(), x.sum()) if x.any() else None for x in chosen]
