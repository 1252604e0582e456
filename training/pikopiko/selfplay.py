"""Plays the Piko Piko network against itself, to produce TD(lambda) targets to train it on."""

import numpy as np

from arena.house.expert.pikopiko.batch import solve
from arena.house.expert.pikopiko.dice import START, TOTALS, Array
from arena.house.expert.pikopiko.features import features
from arena.house.expert.pikopiko.network import Network, utility
from arena.house.expert.pikopiko.tables import FULL_GRILL, LOWEST_TILE, Tables
from training.pikopiko import turns

_TRACE = 0.7  # the lambda of TD(lambda)
# The share of turns that get a random result, so that the network also sees positions that only
# other players reach.
_WANDERING = 0.04
_SAMPLES = 6


def new_tables(players: int, count: int, rng: np.random.Generator) -> Tables:
    """Return `count` starting positions. Most have the standard rules, but each option comes up
    often enough for the network to learn it."""
    return Tables(
        np.full(count, FULL_GRILL),
        np.zeros((players, count), np.int64),
        np.zeros((players, count), np.int64),
        np.where(rng.random(count) < 0.1, rng.integers(1, 40, count), 1000),
        rng.random(count) < 0.2,
        rng.random(count) > 0.12,
    )


def look_ahead(prospects: Array, results: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Estimate each seat's prospects before a turn, from the `prospects` after each of its results.

    Returns the estimates as [prospect, seat, table], and one sampled result of each turn. The
    solver gives the mover's utility exactly. The other figures are means over a few plays of the
    turn, with the mover's luck as a control variate. With two seats, that removes all the noise.
    """
    table = np.arange(results.shape[1])
    utilities = utility(prospects)
    payoffs = utilities[results, table]
    values = solve(payoffs).best
    endings = turns.play(payoffs, values, 1 if prospects.shape[1] == 2 else _SAMPLES, rng)
    played = results[endings, table]
    luck = utilities[played, table].mean(axis=0) - values[START]

    usual = results[TOTALS + LOWEST_TILE - 3 : TOTALS + LOWEST_TILE + 12]
    spread = utilities[usual, table]
    spread -= spread.mean(axis=0)
    rises = prospects[:, :, usual, table]
    rises -= rises.mean(axis=2, keepdims=True)
    slopes = (rises * spread).sum(axis=2) / ((spread**2).sum(axis=0) + 1e-9)
    return prospects[:, :, played, table].mean(axis=2) - slopes.clip(-3, 3) * luck, played[0]


class SelfPlay:
    """A batch of self-play matches at one table size. A new match replaces each that ends."""

    def __init__(self, players: int, count: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._tables = new_tables(players, count, rng)

    def lessons(self, network: Network, length: int) -> tuple[Array, Array]:
        """Play `length` turns of each match, and return training data: the positions' features, and
        their TD(lambda) targets."""
        rng = self._rng
        players, count = self._tables.held.shape
        table = np.arange(count)
        seen, steps = [], []
        for _ in range(length):
            tables = self._tables
            results = tables.results()
            prospects = network.by_result(tables, results)
            expected, result = look_ahead(prospects, results, rng)
            wanders = rng.random(count) < _WANDERING
            stray = results[TOTALS + rng.integers(LOWEST_TILE - 6, TOTALS - 4, count), table]
            result = np.where(wanders, stray, result)
            after = tables.after(result)
            over = after.over()
            seen.append(features(tables))
            steps.append((expected, prospects[:, :, result, table], ~(over | wanders)))
            fresh = new_tables(players, count, rng)
            self._tables = Tables(
                *(np.where(over, *both) for both in zip(fresh, after, strict=True))
            )

        targets = [steps.pop()[0]]
        for expected, foreseen, follows in reversed(steps):
            surprise = np.roll(targets[-1], 1, axis=1) - foreseen
            targets.append(expected + np.float32(_TRACE) * follows * surprise)
        return np.concatenate(seen, axis=-1), np.concatenate(targets[::-1], axis=-1)
