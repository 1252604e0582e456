"""Trains the Perudo network of `expert@1` from random weights, against itself and rule-of-thumb
players."""

import numpy as np

from arena.house.expert.perudo.odds import Array
from training.perudo.batch_features import batch_features
from training.perudo.experience import Hyperparameters
from training.perudo.learning import Learner, first_weights
from training.perudo.players import Partners
from training.perudo.sparring import Sparring
from training.perudo.tables import SEATS, Simulator

TABLES = 768
SELF_PLAY = 0.45
"""The chance that the network also plays a seat other than seat 0, which it always plays."""
METHOD = Hyperparameters(exploration=0.025, trace=0.8, belief_weight=0.1, value_weight=2.0)
RATE = 5e-3
ENTROPY = (0.035, 0.008)
"""The weight of the entropy bonus at the start of training and at the end."""


def _seating(tables: Simulator, rows: Array) -> Array:
    return tables.rng.random((len(rows), SEATS)) >= SELF_PLAY


def learn(seed: int, updates: int) -> dict[str, Array]:
    """Train a new network for `updates` gradient steps, and return its weights."""
    tables = Simulator(TABLES, np.random.default_rng(seed))
    sparring = Sparring(tables, [Partners(TABLES)], _seating)
    seen = batch_features(tables.spots(tables.rows), np.float32)
    learner = Learner(first_weights(seen, tables.rng), METHOD)
    # The learner joins last. To reproduce the shipped weights, the generator must roll the first
    # dice before it draws the initial weights.
    sparring.players.insert(0, learner)
    for update in range(updates):
        for _ in range(learner.needs_steps()):
            sparring.step()
        done = update / updates
        rate = RATE * min(update / 50, 1, 1.4 * (1 - done))
        learner.update(rate, float(np.interp(done, (0, 0.8), ENTROPY)))
        if (update + 1) % max(updates // 10, 1) == 0:
            print(f"perudo: {done:4.0%} of the self-play done", flush=True)
    return learner.weights
