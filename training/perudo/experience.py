"""Matches among copies of the network and sparring partners, recorded for learning."""

from dataclasses import dataclass

import numpy as np

from arena.house.expert.perudo import network
from arena.house.expert.perudo.features import CALZA, CHALLENGE, Features
from arena.house.expert.perudo.odds import Array
from training.perudo import population
from training.perudo.batch_features import batch_features
from training.perudo.tables import CALZA_MOVE, CHALLENGE_MOVE, SEATS, Endings, Tables

SELF_PLAY = 0.45
"""The chance that a seat other than the first is the network's."""
EXPLORATION = 0.025
"""How often the network tries any move, so that it can also put a price on bad ones."""
TRACE = 0.8
"""The lambda of the returns."""


@dataclass
class Step:
    """The network's decisions in one move at every table."""

    rows: Array
    seats: Array
    seen: Features
    right: Array
    """[slot, face, decision]: whether each move would have been right."""
    chosen: Array
    """An index into the flattened (slot, face, decision)."""
    chance: Array
    """How likely the chosen move was, exploration included."""
    trace: Array
    hindsight: Array
    """The policy's value, had it been known which moves were right."""
    chosen_hindsight: Array
    endings: Endings
    returns: Array | None = None


class Sparring:
    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self.rng, self.tables = rng, Tables(size, rng)
        self.learns = np.zeros((size, SEATS), bool)
        self.styles = np.zeros((size, SEATS, len(population.Style._fields)))
        self.duels = self.duels_won = 0
        """Two-player matches of the network against a sparring partner."""
        self._duelling = np.zeros(size, bool)
        self._start(self.tables.rows)

    def step(self, weights: network.Weights) -> Step:
        tables, rng = self.tables, self.rng
        quantity, face = np.zeros((2, len(tables.rows)), np.int64)
        learns = self.learns[tables.rows, tables.seat]
        rows = np.flatnonzero(~learns)
        styles = self.styles[rows, tables.seat[rows]]
        quantity[rows], face[rows] = population.choose(tables.spots(rows), styles, rng)

        rows = np.flatnonzero(learns)
        seats, seen = tables.seat[rows], batch_features(tables.spots(rows), np.float32)
        judged = network.judge(network.run(weights, seen).outputs, seen)
        anything = seen.legal / seen.legal.sum((0, 1), np.float32)
        chances = judged.policy + EXPLORATION * (anything - judged.policy)
        running = chances.reshape(-1, len(rows)).cumsum(0)
        move = (running < (1 - rng.random(len(rows), np.float32)) * running[-1]).sum(0)
        chosen = move * len(rows) + np.arange(len(rows))
        slot, face[rows] = np.divmod(move, 6)
        calls = [slot == CHALLENGE, slot == CALZA], [CHALLENGE_MOVE, CALZA_MOVE]
        quantity[rows] = np.select(*calls, seen.quantities.take(chosen))

        right = tables.matches[rows].T.copy() >= seen.quantities
        right[CALZA] = right[CHALLENGE] & ~right[CALZA]
        right[CHALLENGE] = ~right[CHALLENGE]
        values = judged.if_wrong + right * (judged.if_right - judged.if_wrong)
        chance, hindsight = chances.take(chosen), (judged.policy * values).sum((0, 1))
        trace = TRACE * np.minimum(judged.policy.take(chosen) / chance, 1)

        endings = tables.play(quantity, face)
        self._restart(endings.rows)
        return Step(
            rows, seats, seen, right, chosen, chance, trace, hindsight, values.take(chosen), endings
        )

    def _restart(self, rows: Array) -> None:
        tables = self.tables
        learning = (self.learns[rows] & (tables.counts[rows] > 0)).any(1)
        over = (tables.players[rows] < 2) | ~learning
        self.duels += int((over & self._duelling[rows]).sum())
        self.duels_won += int((over & learning & self._duelling[rows]).sum())
        self._start(rows[over])

    def _start(self, rows: Array) -> None:
        self.tables.start(rows)
        self.learns[rows] = self.rng.random((len(rows), SEATS)) < SELF_PLAY
        self.learns[rows, 0] = True
        styles = population.draw_styles(self.rng, len(rows) * SEATS)
        self.styles[rows] = styles.reshape(len(rows), *self.styles.shape[1:])
        self._duelling[rows] = (self.tables.players[rows] == 2) & ~self.learns[rows, 1]


def fill_returns(steps: list[Step], size: int) -> None:
    """Retrace returns (Munos et al., 2016), to the end of each round.

    Those of the last `SEATS` steps are not to be used yet: a seat may not have moved again.
    """
    ahead = np.full((size, SEATS), np.nan, np.float32)
    for step in reversed(steps):
        ahead[step.endings.rows] = step.endings.worth
        step.returns = ahead[step.rows, step.seats]
        surprise = np.nan_to_num(step.returns - step.chosen_hindsight)
        ahead[step.rows, step.seats] = step.hindsight + step.trace * surprise
