"""Prints what a contestant gains by training against each version of the Perudo expert.

Run it from the project's root: python -m tests.benchmarks.best_response

It first plays the two versions against each other.

Each response starts as a copy of its target, in a network of the same size for both, and has the
same budget. It then plays new matches, at two seats under the default rules. The tables are those
of training, which tests/house/perudo/test_training.py holds to the referee and to the shipped bots.
"""

import argparse
from itertools import product
from math import sqrt

import numpy as np

from arena.house.expert.perudo.network import HARDENED_FILE, WEIGHTS_FILE, shipped_weights
from tests.benchmarks.strength import header, row
from training.perudo import response
from training.perudo.players import Frozen
from training.perudo.sparring import share_won
from training.perudo.tables import DEFAULT_DUEL, Simulator

EXPERTS = {"expert@1": WEIGHTS_FILE, "expert@2": HARDENED_FILE}
TABLES, MATCHES_EACH = 2000, 10


def response_wins(file, seed, updates):
    weights = shipped_weights(file)
    target = Frozen(weights)
    trained = Frozen(response.respond(target, weights, seed, updates))
    tables = Simulator(TABLES, np.random.default_rng((seed, 1)), DEFAULT_DUEL)
    return share_won(tables, trained, target, MATCHES_EACH)


def cells(won, matches):
    margin = 1.96 * sqrt(won * (1 - won) / matches)
    return f"{matches:,}", f"{won:.1%}", f"{won - margin:.1%} to {won + margin:.1%}"


def head_to_head(seats):
    old, new = (Frozen(shipped_weights(file)) for file in EXPERTS.values())
    header(
        "expert@2, with expert@1 in every other seat", "Seats", "Matches", "Wins", "95% interval"
    )
    for players in seats:
        variety = DEFAULT_DUEL._replace(players={players: 1.0})
        tables = Simulator(TABLES, np.random.default_rng(players), variety)
        row(players, *cells(share_won(tables, new, old, MATCHES_EACH), TABLES * MATCHES_EACH))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--updates", type=int, default=3000, help=f"each is a move at {response.TABLES} tables")
    add("--seeds", type=int, nargs="*", default=[100, 101], help="one response for each")
    add("--seats", type=int, nargs="*", default=[2, 4], help="where the two experts meet")
    options = parser.parse_args()

    head_to_head(options.seats)
    title = f"A response trained for {options.updates * response.TABLES:,} moves"
    header(title, "Against", "Seed", "Matches", "Response wins", "95% interval")
    for seed, (name, file) in product(options.seeds, EXPERTS.items()):
        row(name, seed, *cells(response_wins(file, seed, options.updates), TABLES * MATCHES_EACH))


if __name__ == "__main__":
    main()
