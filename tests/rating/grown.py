"""Leagues that grew and shrank in steps, scheduled by the real format."""

import numpy as np

from tests.league.schedules import schedule
from tests.rating.leagues import League


def grown(seats, *steps):
    """Each step is the bots that are present, and `matches_per_bot`. A line-up is a cluster."""
    deals = {}
    for numbers, matches in steps:
        names = [f"bot{number:02}" for number in numbers]
        kept = {bots: count for bots, count in deals.items() if set(bots) <= set(names)}
        deals = schedule(names, seats, matches, kept)
    counts = list(deals.values())
    tables = np.repeat([[names.index(bot) for bot in bots] for bots in deals], counts, axis=0)
    clusters = np.repeat(np.arange(len(deals)), counts)
    elos = np.linspace(-150, 150, len(names))  # the later a bot came, the stronger it is
    return League(elos, lambda _: (tables, clusters), shared_luck=0.5)


GROWN = {
    "Grown from 8 bots to 16, four seats": grown(4, *((range(n), 500) for n in (8, 9, 12, 13, 16))),
    "Shrunk from 20 bots to 12, four seats": grown(
        4, (range(20), 500), (range(2, 19), 500), (range(5, 17), 500)
    ),
    "Grown, shrunk and raised, six seats": grown(
        6, (range(9), 300), (range(12), 300), (range(3, 12), 300), (range(3, 14), 500)
    ),
}
