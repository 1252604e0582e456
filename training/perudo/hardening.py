"""Trains the Perudo network of `expert@2`, by training that of `expert@1` further against a pool of
best responses (networks trained to beat it).

In each generation a response learns at the same tables as the expert, and then joins the pool. The
response must go on learning, and the pool's share of seats must stay small. Otherwise the expert
learns to exploit responses that never change, and the next response exploits that in turn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.house.expert.perudo.network import Weights
from arena.house.expert.perudo.odds import Array
from training.perudo.growth import grown
from training.perudo.learning import Learner
from training.perudo.players import Frozen, Partners
from training.perudo.response import METHOD, respond
from training.perudo.sparring import Sparring
from training.perudo.tables import SEATS, Simulator, Variety

TABLES = 1536
VARIETY = Variety({2: 0.93, 3: 0.02, 4: 0.035, 5: 0.003, 6: 0.012}, (0.7, 0.11, 0.13, 0.06), 0.93)
ITSELF, RESPONSE, PARTNERS, FIRST_EXPERT, POOL = range(5)
TABLE_SHARES = (0.35, 0, 0.4, 0.25, 0)
"""The chance that each of the five kinds of opponent above takes a seat, in matches of three or
more players."""
POOL_TURN = 100
"""The number of updates for which one member of the pool is seated before another is drawn. Seating
one at a time makes a few large batches, which is quickest."""
RESPONSE_ENTROPY = 0.01


class Generation(NamedTuple):
    """The training settings for one generation, in which the expert and one best response learn
    together."""

    updates: int
    rate: tuple[float, float]
    """The expert's learning rate at the generation's start and at its end."""
    response_rate: tuple[float, float]
    """The response's learning rate at the generation's start and at its end."""
    entropy: float
    duel_shares: tuple[float, ...]
    """The chance of each kind of opponent in two-player matches, in the order of `TABLE_SHARES`."""
    afresh: bool
    """Whether the response starts again as a copy of the expert, to look for other weaknesses."""
    head_start: int = 0
    """The number of updates for which the response trains first, against a frozen expert."""


def _plans() -> list[Generation]:
    """Return the settings of every generation, in order.

    The expert learns quickly at first, and then slowly, so that a response can keep up.
    """
    early, steady = (0, 0.45, 0.27, 0.2, 0.08), (7e-3, 7e-3)
    middle, late = (0.1, 0.53, 0.17, 0.19, 0.01), (0.06, 0.5, 0.17, 0.26, 0.01)
    keeping_up = 3e-3, 2e-3
    return [
        Generation(2500, (6e-3, 6e-3), steady, 0.016, early, True),
        Generation(2500, (6e-3, 5e-3), steady, 0.014, early, False),
        Generation(2500, (5e-3, 4e-3), steady, 0.012, early, False),
        Generation(2500, (3e-3, 1.5e-3), (5e-3, 2e-3), 0.01, early, True),
        Generation(2500, (1.5e-3, 4e-4), (3e-3, 1.5e-3), 0.008, early, False),
        *[Generation(1200, (3e-4, 1e-4), keeping_up, 0.009, middle, True, 1000)] * 2,
        *[Generation(700, (3e-4, 1e-4), keeping_up, 0.007, middle, True, 700)] * 6,
        *[Generation(1000, (4e-4, 1e-4), keeping_up, 0.006, late, True, 800)] * 3,
        Generation(1500, (2e-4, 0), keeping_up, 0.006, late, True, 1000),
    ]


GENERATIONS = _plans()


def harden(first: Weights, seed: int) -> Weights:
    """Train a copy of the network `first` through all the generations, and return its weights."""
    expert, pool = first, list[Weights]()
    for plan in GENERATIONS:
        expert, response = next_generation(first, expert, pool, plan, seed)
        pool.append(response)
        print(f"perudo: generation {len(pool)} of {len(GENERATIONS)}", flush=True)
    return expert


def next_generation(
    first: Weights, expert: Weights, pool: Sequence[Weights], plan: Generation, seed: int
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Train the expert and a best response together for one generation, and return the weights of
    both.

    `first` is the network of `expert@1`, and `pool` has the earlier responses. Both serve as frozen
    opponents.
    """
    rng = np.random.default_rng((seed, len(pool)))
    learner = Learner(grown(expert, rng), METHOD)
    start = expert if plan.afresh else pool[-1]
    if plan.head_start:
        start = respond(Frozen(expert), start, int(rng.integers(1 << 32)), plan.head_start)
    response = Learner(grown(start, rng), METHOD)
    member = POOL if pool else RESPONSE

    def seating(tables: Simulator, rows: Array) -> Array:
        duel, table = (
            rng.choice(POOL + 1, (len(rows), SEATS), p=shares)
            for shares in (plan.duel_shares, TABLE_SHARES)
        )
        seated = np.where(tables.players[rows, None] == 2, duel, table)
        return np.where(seated == POOL, member, seated)

    players = [learner, response, Partners(TABLES), *map(Frozen, (first, *pool))]
    sparring = Sparring(Simulator(TABLES, rng, VARIETY), players, seating)
    for update in range(plan.updates):
        if pool and update % POOL_TURN == 0:
            member = POOL + int(rng.integers(len(pool)))
        for _ in range(learner.needs_steps()):
            sparring.step()
        for player, rates, entropy in (
            (learner, plan.rate, plan.entropy),
            (response, plan.response_rate, RESPONSE_ENTROPY),
        ):
            rate = float(np.interp(update, (0, plan.updates), rates))
            player.update(min(update / 50, 1) * rate, entropy)
    return learner.weights, response.weights
