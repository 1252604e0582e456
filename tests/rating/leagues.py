"""Made-up results: written out in a line, or played by bots whose true strengths are known."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from arena.rating import Results

ELO = 400 / math.log(10)
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# Draws the table and the cluster of every deal.
Schedule = Callable[[Generator], tuple[Ints, Ints]]


def results_of(
    bots: int, tables: ArrayLike, places: ArrayLike, clusters: ArrayLike | None = None
) -> Results:
    seated = np.asarray(tables, dtype=np.int32)
    numbers = np.arange(len(seated)) if clusters is None else clusters
    return Results(bots, seated, np.asarray(places, np.int8), np.asarray(numbers, np.int32))


def duels(bots: int, records: dict[tuple[int, int], tuple[int, int]]) -> Results:
    """Independent two-seat matches, from each pair's wins and losses."""
    tables, places = [], []
    for pair, (wins, losses) in records.items():
        tables += [pair] * (wins + losses)
        places += [(1, 2)] * wins + [(2, 1)] * losses
    return results_of(bots, np.reshape(tables, (-1, 2)), np.reshape(places, (-1, 1, 2)))


def fixed(deals: dict[tuple[int, ...], int]) -> Schedule:
    tables = np.repeat(list(deals), list(deals.values()), axis=0)
    return lambda _: (tables, np.arange(len(tables)))


def round_robin(bots: int, seats: int, deals: int) -> Schedule:
    return fixed(dict.fromkeys(itertools.combinations(range(bots), seats), deals))


def cyclic(bots: int, seats: int, bases: int, deals: int) -> Schedule:
    """Random base line-ups, each shifted over all the bots. A line-up is a cluster."""

    def draw(rng: Generator) -> tuple[Ints, Ints]:
        chosen = rng.random((bases, bots)).argsort(axis=1)[:, None, :seats]
        line_ups = ((chosen + np.arange(bots)[:, None]) % bots).reshape(-1, seats)
        return np.repeat(line_ups, deals, axis=0), np.repeat(np.arange(len(line_ups)), deals)

    return draw


def gauntlet(opponents: int, challengers: int, seats: int, deals: int) -> Schedule:
    """Each challenger meets every line-up of the first `opponents` bots, on the same dice."""
    panels = list(itertools.combinations(range(opponents), seats - 1))
    line_ups = [(opponents + bot, *panel) for bot in range(challengers) for panel in panels]
    tables = np.repeat(line_ups, deals, axis=0)
    return lambda _: (tables, np.tile(np.arange(len(panels) * deals), challengers))


@dataclass(frozen=True)
class League:
    """Places follow strength plus Gumbel luck, under which Bradley-Terry is exactly true.

    Attributes:
        shared_luck: The share of matches whose luck comes from the cluster's dice.
        luck_follows: Whether that luck stays with the seat, as mirroring assumes, or the bot.
        tie_width: Performances in one band of this width tie.
        neighbour_effect: How much a bot gains from following a weaker one, per unit of strength.
    """

    elos: ArrayLike
    schedule: Schedule
    shared_luck: float = 0.0
    luck_follows: Literal["seat", "bot"] = "seat"
    tie_width: float = 0.0
    neighbour_effect: float = 0.0
    score: Literal["places", "wins"] = "places"
    anchor: int | None = None

    def play(self, rng: Generator) -> Results:
        tables, clusters = self.schedule(rng)
        deals, seats = tables.shape
        strengths = np.asarray(self.elos) / ELO
        skill = strengths[tables] - self.neighbour_effect * strengths[np.roll(tables, 1, axis=1)]
        turn = np.arange(seats)[:, None] * (self.luck_follows == "seat")
        dice = rng.gumbel(size=(clusters.max() + 1, seats))[clusters]
        luck = np.where(
            rng.random((deals, seats, 1)) < self.shared_luck,
            dice[:, (np.arange(seats) + turn) % seats],
            rng.gumbel(size=(deals, seats, seats)),
        )
        performance = skill[:, None] + luck
        if self.tie_width:
            performance = np.floor(performance / self.tie_width + rng.random((deals, seats, 1)))
        places = 1 + (performance[:, :, None, :] > performance[:, :, :, None]).sum(axis=3)
        return replace(results_of(len(strengths), tables, places, clusters), score=self.score)

    def true_elos(self, rng: Generator) -> Floats:
        """Ties and neighbours bend the model; the truth is then what endless play would give."""
        if not self.tie_width and not self.neighbour_effect:
            return np.asarray(self.elos, dtype=np.float64)
        return zermelo(np.sum([pairwise_points(self.play(rng)) for _ in range(300)], axis=0))


def pairwise_points(results: Results) -> Floats:
    points = np.zeros((results.bots, results.bots))
    for one, other in itertools.permutations(range(results.seats), 2):
        mine, theirs = results.places[:, :, one], results.places[:, :, other]
        scores = (mine < theirs) + (mine == theirs) / 2
        if results.score == "wins":
            scores *= (mine == 1) | (theirs == 1)
        np.add.at(points, (results.tables[:, one], results.tables[:, other]), scores.sum(axis=1))
    return points


def zermelo(points: Floats) -> Floats:
    """Bradley-Terry Elo by fixed-point iteration, which shares no code with the package."""
    powers = np.ones(len(points))
    for _ in range(3000):
        powers = points.sum(axis=1) / ((points + points.T) / np.add.outer(powers, powers)).sum(1)
    return ELO * np.log(powers)
