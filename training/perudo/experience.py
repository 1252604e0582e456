"""Samples a network's moves at the training tables, and computes the returns to learn from."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.house.expert.perudo import network
from arena.house.expert.perudo.features import CALZA, CHALLENGE, Features
from arena.house.expert.perudo.odds import Array
from training.perudo.players import draw
from training.perudo.tables import SEATS, FinishedRounds, Simulator


class Hyperparameters(NamedTuple):
    """The hyperparameters of actor-critic training."""

    exploration: float
    """The chance of playing a uniformly random legal move, so that bad moves get values too."""
    trace: float
    """The lambda of the Retrace returns."""
    belief_weight: float
    """The weight of the beliefs' error in the loss, relative to the policy's gain."""
    value_weight: float
    """The weight of the values' error in the loss, relative to the policy's gain."""


@dataclass
class DecisionBatch:
    """A learning network's decisions in one move at many tables, recorded for training."""

    rows: Array
    """The table at which each decision was made."""
    seats: Array
    seen: Features
    right: Array
    """[slot, face, decision]: whether each move would have been right."""
    chosen: Array
    """Each decision's move, as an index into the flattened [slot, face, decision] grid."""
    chance: Array
    """How likely the chosen move was, exploration included."""
    trace: Array
    """Each decision's Retrace coefficient: lambda times the importance ratio, truncated at 1."""
    hindsight: Array
    """The policy's expected value at each decision, given which moves were in fact right."""
    chosen_hindsight: Array
    """The chosen move's value, given whether it was in fact right."""
    endings: FinishedRounds = field(init=False)
    returns: Array | None = None


def decide(
    weights: network.Weights,
    tables: Simulator,
    rows: Array,
    seen: Features,
    method: Hyperparameters,
) -> DecisionBatch:
    """Sample the network's move, with exploration, at each of the tables `rows`, and return the
    record to learn from."""
    judged = network.judge(network.run(weights, seen).outputs, seen)
    anything = seen.legal / seen.legal.sum((0, 1), np.float32)
    chances = judged.policy + method.exploration * (anything - judged.policy)
    chosen = draw(chances, tables.rng)

    right = tables.matches[rows].T.copy() >= seen.quantities
    right[CALZA] = right[CHALLENGE] & ~right[CALZA]
    right[CHALLENGE] = ~right[CHALLENGE]
    values = judged.if_wrong + right * (judged.if_right - judged.if_wrong)
    chance, hindsight = chances.take(chosen), (judged.policy * values).sum((0, 1))
    trace = method.trace * np.minimum(judged.policy.take(chosen) / chance, 1)
    seats = tables.seat[rows]
    return DecisionBatch(
        rows, seats, seen, right, chosen, chance, trace, hindsight, values.take(chosen)
    )


def fill_returns(steps: list[DecisionBatch], size: int) -> None:
    """Set each step's `returns` by Retrace (Munos et al., 2016), up to the end of each round.

    `size` is the number of tables. Do not use the returns of the last `SEATS` steps yet, since a
    seat may not have moved again.
    """
    ahead = np.full((size, SEATS), np.nan, np.float32)
    for step in reversed(steps):
        ahead[step.endings.rows] = step.endings.worth
        step.returns = ahead[step.rows, step.seats]
        surprise = np.nan_to_num(step.returns - step.chosen_hindsight)
        ahead[step.rows, step.seats] = step.hindsight + step.trace * surprise
