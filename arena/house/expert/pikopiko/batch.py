"""Solves many Piko Piko turns at once by dynamic programming, for training and for measuring luck.

`turn.Plan` solves the same problem, but is built for one turn at a time.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from arena.house.expert.pikopiko.dice import BUST, FACES, START, Array, all_stages

_CHUNK = 43  # turns solved together: more would not fit the processor's cache


class SolvedTurns(NamedTuple):
    """The expected payoff under best play from each state of many Piko Piko turns.

    Each array is [stage, turn].
    """

    best: Array
    """The expected payoff of the better of stopping and rolling on."""
    rolling: Array
    """The expected payoff of rolling on, or -inf at a stage that cannot roll."""


@cache
def _prefixes(aside: int, group: int) -> list[tuple[Array, Array]]:
    """Arrange a table of possible dice rolls as a prefix tree (trie), with one face at each depth.

    Returns two arrays for each depth after the first: each node's parent, and how many dice show
    that depth's face. Rolls that agree on their first faces then share the work of choosing among
    those faces.
    """
    rolls = all_stages().groups[aside][group].rolls
    steps = []
    parents = rolls[:, 0]
    for face in range(1, rolls.shape[1]):
        _, first, node = np.unique(
            rolls[:, : face + 1], axis=0, return_index=True, return_inverse=True
        )
        steps.append((parents[first], rolls[first, face]))
        parents = node.ravel()
    return steps


def _solve_chunk(payoffs: Array) -> SolvedTurns:
    stages = all_stages()
    values = np.concatenate([payoffs[stages.ending], np.full_like(payoffs[:1], -np.inf)])
    values[START] = -np.inf  # nobody may stop before rolling
    rolling = np.full_like(values, -np.inf)
    for aside in reversed(range(len(FACES))):
        for number, group in enumerate(stages.groups[aside]):
            best, *others = values.take(group.options, axis=0)
            for options, (parent, count) in zip(others, _prefixes(aside, number), strict=True):
                best = best.take(parent, axis=0)
                np.maximum(best, options.take(count, axis=0), out=best)
            best[0] = payoffs[BUST]
            means = group.chances.astype(best.dtype) @ best.reshape(len(best), -1)
            rolling[group.stages] = means = means.reshape(best.shape[1:])
            values[group.stages] = np.maximum(values[group.stages], means)
    return SolvedTurns(values, rolling)


def solve(payoffs: Array) -> SolvedTurns:
    """Solve many turns by backward induction, given the payoff of each way to end each turn as
    [ending, turn]."""
    starts = range(0, payoffs.shape[1], _CHUNK)
    chunks = [_solve_chunk(payoffs[:, at : at + _CHUNK]) for at in starts]
    return SolvedTurns(*[np.concatenate(part, axis=1) for part in zip(*chunks, strict=True)])
