"""The weights of `expert@2`: those of `expert@1`, trained on against a pool of best responses.

In each generation a response learns at the same tables as the expert, and then joins the pool.
The response must go on learning, and the pool's share must stay small: against responses that
stand still, the expert learns to prey on them, and the next response preys on that.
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
from training.perudo.tables import SEATS, Tables, Variety

TABLES = 1536
VARIETY = Variety({2: 0.93, 3: 0.02, 4: 0.035, 5: 0.003, 6: 0.012}, (0.7, 0.11, 0.13, 0.06), 0.93)
ITSELF, RESPONSE, PARTNERS, FIRST_EXPERT, POOL = range(5)
TABLE_SHARES = (0.35, 0, 0.4, 0.25, 0)
"""How often each of those five takes another seat, at three seats or more."""
POOL_TURN = 100
"""The pool's members take turns of this many updates, since few large batches are quickest."""
RESPONSE_ENTROPY = 0.01


class Generation(NamedTuple):
    updates: int
    rate: tuple[float, float]
    response_rate: tuple[float, float]
    """These two are at the start and at the end."""
    entropy: float
    duel_shares: tuple[float, ...]
    """As `TABLE_SHARES`, at two seats."""
    afresh: bool
    """Whether the response starts again as a copy of the expert, to look for other weaknesses."""
    head_start: int = 0
    """The updates that the response has first, while the expert stands still."""


def _plans() -> list[Generation]:
    """First the expert learns quickly. Then it learns slowly, so that a response can keep up."""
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
    """Train a copy of `first` through all the generations."""
    expert, pool = first, list[Weights]()
    for plan in GENERATIONS:
        expert, response = next_generation(first, expert, pool, plan, seed)
        pool.append(response)
        print(f"perudo: generation {len(pool)} of {len(GENERATIONS)}", flush=True)
    return expert


def next_generation(
    first: Weights, expert: Weights, pool: Sequence[Weights], plan: Generation, seed: int
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The expert after one more generation, and the pool's new member."""
    rng = np.random.default_rng((seed, len(pool)))
    learner = Learner(grown(expert, rng), METHOD)
    start = expert if plan.afresh else pool[-1]
    if plan.head_start:
        start = respond(Frozen(expert), start, int(rng.integers(1 << 32)), plan.head_start)
    response = Learner(grown(start, rng), METHOD)
    member = POOL if pool else RESPONSE

    def seating(tables: Tables, rows: Array) -> Array:
        duel, table = (
            rng.choice(POOL + 1, (len(rows), SEATS), p=shares)
            for shares in (plan.duel_shares, TABLE_SHARES)
        )
        seated = np.where(tables.players[rows, None] == 2, duel, table)
        return np.where(seated == POOL, member, seated)

    players = [learner, response, Partners(TABLES), *map(Frozen, (first, *pool))]
    sparring = Sparring(Tables(TABLES, rng, VARIETY), players, seating)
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
