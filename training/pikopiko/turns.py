"""Many turns solved and played at once. The expert's own solver is built for one at a time."""

from functools import cache

import numpy as np

from arena.house.expert.pikopiko.dice import BUST, FACES, START, Array, all_stages

_CHUNK = 43  # turns solved together: more would not fit the processor's cache
_FAIR_DIE = [1 / len(FACES)] * len(FACES)


@cache
def _prefixes(aside: int, group: int) -> list[tuple[Array, Array]]:
    """The rolls as a tree, a face at each depth: each node's parent, and its count of the face.

    Rolls that agree on their first faces then share the work of choosing among those.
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


def _solve_chunk(payoffs: Array) -> Array:
    stages = all_stages()
    values = np.concatenate([payoffs[stages.ending], np.full_like(payoffs[:1], -np.inf)])
    values[START] = -np.inf  # nobody may stop before rolling
    for aside in reversed(range(len(FACES))):
        for number, group in enumerate(stages.groups[aside]):
            best, *others = values.take(group.options, axis=0)
            for options, (parent, count) in zip(others, _prefixes(aside, number), strict=True):
                best = best.take(parent, axis=0)
                np.maximum(best, options.take(count, axis=0), out=best)
            best[0] = payoffs[BUST]
            rolling = group.chances.astype(best.dtype) @ best.reshape(len(best), -1)
            values[group.stages] = np.maximum(values[group.stages], rolling.reshape(best.shape[1:]))
    return values


def solve(payoffs: Array) -> Array:
    """From [ending, turn] payoffs, the [stage, turn] values under best play."""
    starts = range(0, payoffs.shape[1], _CHUNK)
    return np.concatenate([_solve_chunk(payoffs[:, at : at + _CHUNK]) for at in starts], axis=1)


def play(payoffs: Array, values: Array, times: int, rng: np.random.Generator) -> Array:
    """[time, turn]: the endings reached by playing each solved turn several times."""
    stages, turns = all_stages(), payoffs.shape[1]
    endings = np.full(times * turns, BUST)
    going = np.arange(times * turns)
    stage = np.full_like(going, START)
    while len(going):
        turn = going % turns
        counts = rng.multinomial(stages.left[stage], _FAIR_DIE)
        options = stages.after[stage[:, None], np.arange(len(FACES)), counts]
        stage = options[np.arange(len(going)), values[options, turn[:, None]].argmax(axis=1)]
        alive = stage != stages.nowhere
        going, turn, stage = going[alive], turn[alive], stage[alive]
        stops = payoffs[stages.ending[stage], turn] >= values[stage, turn]
        endings[going[stops]] = stages.ending[stage[stops]]
        going, stage = going[~stops], stage[~stops]
    return endings.reshape(times, turns)
