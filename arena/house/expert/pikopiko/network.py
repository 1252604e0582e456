"""The Piko Piko expert's value network, which predicts a match's result from a position between
turns.

Every seat goes through the same small network, whose second layer also sees the mean over the
seats. So one set of weights serves several table sizes.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.house.expert.pikopiko.dice import Array
from arena.house.expert.pikopiko.features import features
from arena.house.expert.pikopiko.tables import NO_TILE, Tables

WIN, SHARE = 0, 1
"""The indices of the network's two predictions for a seat, called its prospects: the chance of
winning, and the expected share of rivals that the seat beats."""
_WIN_WEIGHT = 0.3


class Network(NamedTuple):
    """The weights of a small ReLU network that is applied to each seat, with mean pooling over the
    seats.

    Each layer is a matrix with a row for each of its units, and the bias in the last column.
    """

    first: Array
    pooled: Array
    second: Array
    third: Array
    last: Array

    def activations(self, inputs: Array) -> list[Array]:
        """Run the forward pass on [feature, seat, table] inputs, and return each layer's
        activations as [unit, seat, table], ending with the linear outputs."""
        first = _rectify(_apply(self.first, inputs))
        mean = first.sum(axis=1, keepdims=True) / first.shape[1]
        second = _rectify(_apply(self.second, first) + _apply(self.pooled, mean))
        third = _rectify(_apply(self.third, second))
        return [first, mean, second, third, _apply(self.last, third)]

    def layers(self, inputs: Array) -> list[Array]:
        """Return each layer's activations, with the linear outputs turned into probabilities.

        The chance of winning is a softmax over the seats, and the share of rivals beaten a sigmoid.
        """
        *hidden, outputs = self.activations(inputs)
        odds = np.exp(outputs.clip(-40, 40))
        odds[WIN] /= odds[WIN].sum(axis=0)
        odds[SHARE] /= 1 + odds[SHARE]
        return [*hidden, odds]

    def prospects(self, tables: Tables) -> Array:
        """Predict each seat's chance of winning and share of rivals beaten, as
        [prospect, seat, table]. A match that is over gets its actual result."""
        found = self.layers(features(tables))[-1]
        over = tables.over()
        if over.any():
            found[..., over] = _final_prospects(tables.scores()[:, over])
        return found

    def by_result(self, tables: Tables, results: Array) -> Array:
        """Predict each seat's prospects after each possible result of the next turn (a tile, or a
        bust), as [prospect, seat, result, table].

        `results` comes from `Tables.results`. Seat 0 is the player who takes that turn. Results
        that cannot happen get zeros.
        """
        players, count = tables.held.shape
        possible = np.zeros((NO_TILE + 1, count), bool)
        possible[results, np.arange(count)] = True
        result, table = possible.nonzero()
        ahead = self.prospects(tables.select(table).after(result))
        found = np.zeros((2, players, *possible.shape), ahead.dtype)
        found[:, :, result, table] = ahead[:, [-1, *range(players - 1)]]
        return found


def utility(prospects: Array) -> Array:
    """Return the number that the player in seat 0 maximises, from [prospect, seat, ...]
    predictions.

    With two players it is the chance of winning. With more it is mostly the share of rivals beaten:
    larger tables are usually rated by places, which a player who cared only to win would gamble
    away.
    """
    weight = 1 if prospects.shape[1] == 2 else _WIN_WEIGHT
    mixed: Array = weight * prospects[WIN, 0] + (1 - weight) * prospects[SHARE, 0]
    return mixed


def _apply(layer: Array, inputs: Array) -> Array:
    outputs: Array = layer[:, :-1] @ inputs.reshape(len(inputs), -1)
    outputs += layer[:, -1:]
    return outputs.reshape(-1, *inputs.shape[1:])


def _rectify(values: Array) -> Array:
    values *= values > 0
    return values


def _final_prospects(scores: Array) -> Array:
    """Return each seat's share of the win and share of rivals beaten, in finished matches.

    `scores` is [seat, table]. Ties are shared.
    """
    winners = scores == scores.max(axis=0)
    margin = np.sign(scores[:, None] - scores).sum(axis=1)
    return np.stack([winners / winners.sum(axis=0), 0.5 + margin / (2 * len(scores) - 2)])


def weights_file(players: int) -> Path:
    return Path(__file__).with_name("duel.npz" if players == 2 else "crowd.npz")


@cache
def shipped_network(players: int) -> Network:
    """Return the trained network that the expert uses for this number of players."""
    return load_network(weights_file(players))


def load_network(path: Path) -> Network:
    with np.load(path, allow_pickle=False) as stored:
        return Network(*[stored[name].astype(np.float64) for name in Network._fields])
