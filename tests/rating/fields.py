"""Simulated bots whose dice are on record, and who need not be transitive."""

import itertools
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.special import ndtr

from arena.rating import deal_luck
from tests.rating.leagues import ELO, results_of, zermelo

# With normal noise of this spread, a gap in strength is worth about what it is in log-odds.
NOISE = 1.15
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(24)


@dataclass(frozen=True)
class Field:
    """Places follow strength, plus style against those at the table, plus normal noise.

    Attributes:
        cycle: Each bot has a style on a circle, and is up to this many Elo better against a bot a
            quarter turn on. The circle is crowded on one side, so whom one meets matters.
        dice: The share of the noise's variance that the luck knows of; None for raw results.
        blind: Whether the luck takes all bots as equal, like a value function, or knows them.
        anchor, schedule: As in `League`, for `coverage`.
    """

    elos: tuple[float, ...]
    seats: int = 2
    cycle: float = 0.0
    dice: float | None = None
    blind: bool = True
    score: str = "places"
    anchor: int | None = None
    schedule: object = None

    def play(self, rng):
        tables, clusters = self.schedule(rng)
        return replace(self.play_tables(tables, rng), clusters=clusters)

    def play_tables(self, tables, rng):
        skill = self._skill(tables)[:, None]
        share, shape = self.dice or 0, (len(tables), self.seats, self.seats)
        dice = NOISE * share**0.5 * rng.normal(size=shape) if share else 0
        performance = skill + dice + NOISE * (1 - share) ** 0.5 * rng.normal(size=shape)
        places = 1 + sum(performance[:, :, [seat]] > performance for seat in range(self.seats))
        results = replace(results_of(len(self.elos), tables, places), score=self.score)
        if self.dice is None:
            return results
        known = np.zeros((1, 1, self.seats)) if self.blind else skill
        value = _first_place_chances if self.score == "wins" else _pair_chances
        luck = value(known + dice, NOISE * (1 - share) ** 0.5) - value(known, NOISE)
        return replace(results, luck=deal_luck(luck))

    def true_elos(self, _rng=None):
        """What endless even play would give, from exact chances at every table."""
        return self._truth

    @cached_property
    def _truth(self):
        bots = len(self.elos)
        tables = _every_table(bots, self.seats)
        skill, points = self._skill(tables), np.zeros((bots, bots))
        firsts = _first_place_chances(skill, NOISE) if self.score == "wins" else None
        for one, other in itertools.combinations(range(self.seats), 2):
            ahead = ndtr((skill[:, one] - skill[:, other]) / NOISE / 2**0.5)
            won, lost = (ahead, 1 - ahead) if firsts is None else firsts.T[[one, other]]
            cells = tables[:, one] * bots + tables[:, other]
            points += np.bincount(cells, won, bots**2).reshape(bots, bots)
            points += np.bincount(cells, lost, bots**2).reshape(bots, bots).T
        return zermelo(points)

    def _skill(self, tables):
        skill = np.asarray(self.elos)[tables]
        if self.cycle:
            styles = 2 * np.pi * (np.arange(len(self.elos)) * 0.618034 % 1) ** 1.5
            turns = np.exp(1j * styles)[tables]
            edges = (turns.sum(axis=1, keepdims=True) * turns.conj()).imag
            skill = skill + self.cycle * edges / self.seats
        return skill / ELO


@cache
def _every_table(bots, seats):
    return np.array(list(itertools.combinations(range(bots), seats)))


def _pair_chances(means, spread):
    return ndtr((means[..., :, None] - means[..., None, :]) / (spread * 2**0.5))


def _first_place_chances(means, spread):
    leads = (means[..., :, None] - means[..., None, :]) / spread
    chances = (
        weight * ndtr(leads + node).prod(axis=-1) / ndtr(node)
        for node, weight in zip(_NODES, _NODE_WEIGHTS, strict=True)
    )
    return sum(chances) / _NODE_WEIGHTS.sum()
