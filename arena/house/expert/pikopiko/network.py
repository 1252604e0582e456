"""The learnt estimate of how a match will end, from the table between two turns.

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
"""The two prospects of a seat: its chance of winning, and the share of rivals it should beat."""
_WIN_WEIGHT = 0.3


class Network(NamedTuple):
    """Each layer has a row for each of its units, with the bias in the last column."""

    first: Array
    pooled: Array
    second: Array
    third: Array
    last: Array

    def activations(self, inputs: Array) -> list[Array]:
        """Each layer's activations as [unit, seat, table], ending with the linear outputs."""
        first = _rectify(_apply(self.first, inputs))
        mean = first.sum(axis=1, keepdims=True) / first.shape[1]
        second = _rectify(_apply(self.second, first) + _apply(self.pooled, mean))
        third = _rectify(_apply(self.third, second))
        return [first, mean, second, third, _apply(self.last, third)]

    def layers(self, inputs: Array) -> list[Array]:
        """The same, ending with the prospects."""
        *hidden, outputs = self.activations(inputs)
        odds = np.exp(outputs.clip(-40, 40))
        odds[WIN] /= odds[WIN].sum(axis=0)
        odds[SHARE] /= 1 + odds[SHARE]
        return [*hidden, odds]

    def prospects(self, tables: Tables) -> Array:
        """[prospect, seat, table]. For a match that is over they are its result."""
        found = self.layers(features(tables))[-1]
        over = tables.over()
        if over.any():
            found[..., over] = _final_prospects(tables.scores()[:, over])
        return found

    def by_result(self, tables: Tables, results: Array) -> Array:
        """[prospect, seat, result, table]: the prospects after each result that can happen."""
        players, count = tables.held.shape
        possible = np.zeros((NO_TILE + 1, count), bool)
        possible[results, np.arange(count)] = True
        result, table = possible.nonzero()
        ahead = self.prospects(tables.select(table).after(result))
        found = np.zeros((2, players, *possible.shape), ahead.dtype)
        found[:, :, result, table] = ahead[:, [-1, *range(players - 1)]]
        return found


def utility(prospects: Array) -> Array:
    """What the player in seat 0 plays for.

    Between two players that is the win. A larger table is usually rated by places, which a
    player who cared only to win would gamble away.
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
    winners = scores == scores.max(axis=0)
    margin = np.sign(scores[:, None] - scores).sum(axis=1)
    return np.stack([winners / winners.sum(axis=0), 0.5 + margin / (2 * len(scores) - 2)])


def weights_file(players: int) -> Path:
    return Path(__file__).with_name("duel.npz" if players == 2 else "crowd.npz")


@cache
def shipped_network(players: int) -> Network:
    return load_network(weights_file(players))


def load_network(path: Path) -> Network:
    with np.load(path, allow_pickle=False) as stored:
        return Network(*[stored[name].astype(np.float64) for name in Network._fields])
