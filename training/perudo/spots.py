"""Many decisions as arrays. The last axis runs over the decisions."""

from typing import NamedTuple

import numpy as np

from arena.games.perudo import Calza, View
from arena.house.expert.perudo.features import FACES, RECALL, raise_ranges, seats_before
from arena.house.expert.perudo.habits import Habits, matching
from arena.house.expert.perudo.odds import Array, tails


class Spots(NamedTuple):
    """What the player to move knows. Faces count from 0, and bids from the latest."""

    table: Array
    """Rows: own dice, the next player's, all dice, players in, bids made, and four flags:
    palifico, calza allowed, free raises and high jokers."""
    held: Array
    """By face: the player's own dice that count for it."""
    least: Array
    """By face: the lowest legal quantity, or 1 if there is none."""
    most: Array
    """By face: the highest legal quantity, or 0 if there is none."""
    quantities: Array
    """By bid: its quantity, or 0 if the round is not so long."""
    faces: Array
    """By bid: its face, or -1."""
    cups: Array
    """By bid: the number of dice of the player whose turn it was."""
    honesty: Array
    """By bid: that player's honesty."""
    habits: Array
    """The previous player's habits, then the next player's."""


def at_least(needed: Array, unseen: Array, wild: Array) -> Array:
    """The expert's `chance`, for arrays."""
    _, rows, columns = tails().shape
    start = (wild * rows + unseen) * columns
    odds: Array = tails().take(start + np.minimum(np.maximum(needed, 0), columns - 1))
    return odds


def spot(view: View, habits: Habits) -> Spots:
    counts, rules, legal = view.dice_counts, view.rules, view.legal_actions
    least, most = zip(*raise_ranges(legal), strict=True)
    ring = seats_before(view)
    bidders = (ring * RECALL)[:RECALL]
    latest = [bid for _, bid in view.bids[: -RECALL - 1 : -1]]
    unmade = RECALL - len(latest)
    flags = view.palifico, type(legal[-1]) is Calza, rules.raises == "free", rules.jokers == "high"
    whole = (
        [len(view.dice), counts[ring[-2]], sum(counts), len(ring), len(view.bids), *flags],
        [matching(view.dice, face, view.palifico) for face in FACES],
        least,
        most,
        [bid.quantity for bid in latest] + [0] * unmade,
        [bid.face - 1 for bid in latest] + [-1] * unmade,
        [counts[seat] for seat in bidders],
    )
    real = [habits.honesty(seat) for seat in bidders], habits.of(ring[0]) + habits.of(ring[-2])
    return Spots(*(np.array(column)[:, None] for column in (*whole, *real)))
