"""Trains a best response: a Perudo network that aims only to beat one fixed expert at two seats."""

import numpy as np

from arena.house.expert.perudo.network import Weights
from training.perudo.experience import Hyperparameters
from training.perudo.growth import grown
from training.perudo.learning import Learner
from training.perudo.players import Frozen
from training.perudo.sparring import Sparring, one_against_the_rest
from training.perudo.tables import DEFAULT_DUEL, Simulator

TABLES = 1024
METHOD = Hyperparameters(exploration=0.015, trace=0.5, belief_weight=0.25, value_weight=0.6)
RATE = 8e-3
ENTROPY = (0.014, 0.003)
"""The weight of the entropy bonus at the start of training and at the end."""


def respond(target: Frozen, start: Weights, seed: int, updates: int) -> Weights:
    """Train a copy of the network `start` to beat `target`, and return its weights.

    Each of the `updates` learns from one move at every table.
    """
    rng = np.random.default_rng(seed)
    learner = Learner(grown(start, rng), METHOD)
    sparring = Sparring(
        Simulator(TABLES, rng, DEFAULT_DUEL), [learner, target], one_against_the_rest
    )
    for update in range(updates):
        for _ in range(learner.needs_steps()):
            sparring.step()
        done = update / updates
        rate = RATE * min(update / 50, 1, 1.4 * (1 - done))
        learner.update(rate, float(np.interp(done, (0, 0.9), ENTROPY)))
    return learner.weights
