"""Many solved turns played at once."""

import numpy as np

from arena.house.expert.pikopiko.dice import BUST, FACES, START, Array, all_stages

_FAIR_DIE = [1 / len(FACES)] * len(FACES)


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
