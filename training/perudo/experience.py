"""A network's decisions at the training tables, recorded for learning."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.house.expert.perudo import network
from arena.house.expert.perudo.features import CALZA, CHALLENGE, Features
from arena.house.expert.perudo.odds import Array
from training.perudo.players import draw
from training.perudo.tables import SEATS, Endings, Tables


class Method(NamedTuple):
    """How a network learns."""

    exploration: float
    """How often it tries any move, so that it can also put a price on bad ones."""
    trace: float
    """The lambda of the returns."""
    belief_weight: float
    value_weight: float
    """These two weigh the errors of beliefs and of values against the policy's gain."""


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
    endings: Endings = field(init=False)
    returns: Array | None = None


def decide(
    weights: network.Weights, tables: Tables, rows: Array, seen: Features, method: Method
) -> Step:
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
    return Step(rows, seats, seen, right, chosen, chance, trace, hindsight, values.take(chosen))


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
