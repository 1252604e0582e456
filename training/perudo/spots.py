"""Holds a batch of Perudo decisions, called spots, as arrays whose last axis runs over the
decisions."""

from typing import NamedTuple

import numpy as np

from arena.games.perudo import Calza, View
from arena.house.expert.perudo.features import FACES, RECALL, raise_ranges, seats_before
from arena.house.expert.perudo.habits import Habits, matching
from arena.house.expert.perudo.odds import Array, tails


class Spots(NamedTuple):
    """What the player to move knows, in each of many Perudo decisions.

    Faces count from 0, and bids count backwards from the latest.
    """

    table: Array
    """Nine rows: the player's dice, the next player's dice, all dice, players still in, bids made,
    and the flags for palifico, calza allowed, free raises and high jokers."""
    held: Array
    """For each face, the player's own dice that count for a bid on the face."""
    least: Array
    """For each face, the lowest legal quantity to bid, or 1 if there is none."""
    most: Array
    """For each face, the highest legal quantity to bid, or 0 if there is none."""
    quantities: Array
    """For each recent bid, its quantity, or 0 if the round has not had that many bids."""
    faces: Array
    """For each recent bid, its face, or -1 if the round has not had that many bids."""
    cups: Array
    """For each recent bid, the bidder's number of dice."""
    honesty: Array
    """For each recent bid, the bidder's honesty, as `Habits.honesty` measures it."""
    habits: Array
    """The previous player's habits, then the next player's."""


def at_least(needed: Array, unseen: Array, wild: Array) -> Array:
    """Return the binomial chance that `needed` or more of `unseen` dice match, elementwise.

    This is the expert's `chance`, for arrays.
    """
    _, rows, columns = tails().shape
    start = (wild * rows + unseen) * columns
    odds: Array = tails().take(start + np.minimum(np.maximum(needed, 0), columns - 1))
    return odds


def spot(view: View, habits: Habits) -> Spots:
    """Convert one view, with the players' habits, into a `Spots` that holds a single decision."""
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
