"""Leagues that grew and shrank in steps, scheduled by the real format."""

import numpy as np

from tests.league.schedules import schedule

CLASS = [f"bot{number:02}" for number in range(24)]
HISTORIES = {
    "Grown from 8 bots to 16, four seats": (4, [(range(n), 200) for n in (8, 9, 12, 13, 16)]),
    "Shrunk from 20 bots to 12, four seats": (
        4,
        [(range(20), 200), (range(2, 19), 200), (range(5, 17), 200)],
    ),
    "Grown, shrunk and raised, six seats": (
        6,
        [(range(9), 150), (range(12), 150), (range(3, 12), 150), (range(3, 14), 300)],
    ),
}


def grown_schedule(name):
    """The number of bots at the end, and the schedule for a `League`. A line-up is a cluster."""
    seats, steps = HISTORIES[name]
    deals = {}
    for numbers, matches in steps:
        names = [CLASS[number] for number in numbers]
        kept = {bots: count for bots, count in deals.items() if set(bots) <= set(names)}
        deals = schedule(names, seats, matches, kept)
    counts = list(deals.values())
    tables = np.repeat([[names.index(bot) for bot in bots] for bots in deals], counts, axis=0)
    return len(names), lambda _: (tables, np.repeat(np.arange(len(deals)), counts))
