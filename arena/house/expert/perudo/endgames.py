"""The solved endgames: two players, with three dice or fewer between them."""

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
"""Moves, and how often each is played."""


def position_key(rules: Rules, cup: Sequence[int], total: int, bids: Iterable[Action]) -> int:
    """Bids only rise, so the set of them gives their order too."""
    game = 4 * total + 2 * (rules.raises == "free") + (rules.jokers == "high")
    hand = sum(face * 7**place for place, face in enumerate(sorted(cup)))
    return (game * 49 + hand) << len(MOVES) | sum(1 << NUMBERS[bid] for bid in bids)


@cache
def _table() -> tuple[Array, Array, Array]:
    with np.load(ENDGAMES_FILE) as stored:
        return stored["keys"], stored["moves"], stored["weights"]


def _mix(view: View, bids: Sequence[Bid]) -> Mix:
    keys, moves, weights = _table()
    key = position_key(view.rules, view.dice, view.total_dice, bids)
    rows = slice(*keys.searchsorted((key, key + 1)))
    shares = weights[rows].tolist()
    mix = {MOVES[m]: share / sum(shares) for m, share in zip(moves[rows], shares, strict=True)}
    return mix or {Challenge(): 1.0}  # the commonest answer is not stored


def solved_mix(view: View) -> Mix | None:
    """None outside the endgames, and after a bid of this seat's that the solution never makes."""
    counts = view.dice_counts
    if view.total_dice > MOST_DICE or len(counts) - counts.count(0) > 2 or view.palifico:
        return None
    bids = [bid for _, bid in view.bids]
    if any(bids[own] not in _mix(view, bids[:own]) for own in range(len(bids) % 2, len(bids), 2)):
        return None
    return _mix(view, bids)
