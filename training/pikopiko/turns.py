"""Simulates many solved Piko Piko turns at once, with random dice and best play."""

import numpy as np

from arena.house.expert.pikopiko.dice import BUST, FACES, START, Array, all_stages

_FAIR_DIE = [1 / len(FACES)] * len(FACES)


def play(payoffs: Array, values: Array, times: int, rng: np.random.Generator) -> Array:
    """Play each solved turn `times` times with random dice, and return the endings reached as
    [time, turn].

    `payoffs` is [ending, turn], and `values` is the `best` array that `batch.solve` returns for it.
    """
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
