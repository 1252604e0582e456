"""Looks up solved strategies for Perudo endgames: two players, with at most three dice in all."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from arena.games.perudo import Action, Bid, Challenge, Rules, View
from arena.house.expert.perudo.odds import Array

ENDGAMES_FILE = Path(__file__).with_name("endgames.npz")
MOST_DICE = 3
MOVES: tuple[Action, ...] = (
    *(Bid(quantity, face) for quantity in range(1, MOST_DICE + 1) for face in range(1, 7)),
    Challenge(),
)
NUMBERS = {move: number for number, move in enumerate(MOVES)}
Mix = dict[Action, float]
"""A mixed strategy: the chance of playing each move."""


def position_key(rules: Rules, cup: Sequence[int], total: int, bids: Iterable[Action]) -> int:
    """Pack an endgame position into the integer that is its key in the stored table.

    `total` is the number of dice in play. The bids are stored as a bit set, which loses nothing:
    bids only rise, so the set fixes their order.
    """
    game = 4 * total + 2 * (rules.raises == "free") + (rules.jokers == "high")
    hand = sum(face * 7**place for place, face in enumerate(sorted(cup)))
    return (game * 49 + hand) << len(MOVES) | sum(1 << NUMBERS[bid] for bid in bids)


@cache
def _table() -> tuple[Array, Array, Array]:
    """Load the endgame table as three parallel arrays: sorted position keys, move numbers and the
    moves' weights."""
    with np.load(ENDGAMES_FILE) as stored:
        return stored["keys"], stored["moves"], stored["weights"]


def _mix(view: View, bids: Sequence[Bid]) -> Mix:
    """Return the stored strategy for this view's cup after `bids`."""
    keys, moves, weights = _table()
    key = position_key(view.rules, view.dice, view.total_dice, bids)
    rows = slice(*keys.searchsorted((key, key + 1)))
    shares = weights[rows].tolist()
    mix = {MOVES[m]: share / sum(shares) for m, share in zip(moves[rows], shares, strict=True)}
    return mix or {Challenge(): 1.0}  # to save space, a certain challenge is not stored


def solved_mix(view: View) -> Mix | None:
    """Return the solved mixed strategy for an endgame position, or None if there is none.

    There is none outside the endgames, or once this seat has made a bid that the solution never
    makes.
    """
    counts = view.dice_counts
    if view.total_dice > MOST_DICE or len(counts) - counts.count(0) > 2 or view.palifico:
        return None
    bids = [bid for _, bid in view.bids]
    if any(bids[own] not in _mix(view, bids[:own]) for own in range(len(bids) % 2, len(bids), 2)):
        return None
    return _mix(view, bids)
