"""Encode Perudo's views as features and its moves as indices, for machine learning.

Trained bots depend on this encoding, so it must never change.

Index 0 is Challenge and 1 is Calza. A bid is `2 + 6 * extra + face - 1`, where `extra` is how far
its quantity lies above the lowest legal one for its face. So 2 to 7 are always the smallest raises,
and what a model learns about them carries over from low bids to high ones.
"""

from functools import cache, lru_cache
from math import comb

from arena.games.perudo.bidding import ACTIONS, FACES, JOKER, Action, Bid
from arena.games.perudo.rules import View

_CALLS = 2
_NO_BID = (0.0,) * 10
_ONE_HOT = {face: tuple(float(face == each) for each in FACES) for face in FACES}
_layout_cache: dict[int, tuple[tuple[Action, ...], dict[int, int], tuple[int, ...]]] = {}
_LAYOUT_CACHE_SIZE = 1 << 14


def index_count(view: View) -> int:
    """Return the number of move indices at this table, which is the length of the action mask."""
    return _CALLS + len(FACES) * view.rules.dice * len(view.dice_counts)


def move_indices(view: View) -> tuple[int, ...]:
    """Return the index of each of `view.legal_actions`, in order."""
    return _layout(view.legal_actions)[1]


def features(view: View) -> list[float]:
    """Encode a Perudo view as numbers from 0 to 1, in the blocks listed below with their sizes.

    A quantity is a share of the dice in play. Seats go round the table, starting with the player's.

    6                 The player's dice of each face, as a share of a full cup.
    6                 The same, with wild jokers counted in.
    2                 The dice in play, as a share of all; and whether it is a palifico round.
    10                The last bid: 1, its quantity, its face one-hot, and the chances that it is
                      true and that it is exact, by the player's own cup alone.
    6 × 2             Each face's lowest raise: its quantity, and the chance that it is true.
    seats × 8         Its dice; whether it has had its palifico; its last quantity on each face.
    seats × dice × 6  1 for each bid of this round, by quantity and then face.
    """
    counts, full, palifico, seat = view.dice_counts, view.rules.dice, view.palifico, view.seat
    seats, total = len(counts), sum(counts)
    unseen = total - counts[seat]
    held, shares = _cup(view.dice, full, palifico)
    features = [*shares, total / (full * seats), float(palifico)]

    if view.bids:
        last = view.bids[-1][1]
        odds = _odds(last.quantity - held[last.face], unseen, last.face != JOKER and not palifico)
        features += (1.0, last.quantity / total, *_ONE_HOT[last.face], *odds)
    else:
        features += _NO_BID

    raises = len(features)
    by_seat = raises + 2 * len(FACES)
    history = by_seat + 8 * seats
    features += [0.0] * (history - raises + len(FACES) * full * seats)
    for face, quantity in _layout(view.legal_actions)[0].items():
        at = raises + 2 * (face - 1)
        features[at] = quantity / total
        features[at + 1] = _odds(quantity - held[face], unseen, face != JOKER and not palifico)[0]
    for other, count in enumerate(counts):
        features[by_seat + 8 * ((other - seat) % seats)] = count / full
    for other in view.had_palifico:
        features[by_seat + 8 * ((other - seat) % seats) + 1] = 1.0
    for other, bid in view.bids:
        features[by_seat + 8 * ((other - seat) % seats) + 1 + bid.face] = bid.quantity / total
        features[history + len(FACES) * (bid.quantity - 1) + bid.face - 1] = 1.0
    return features


def _layout(legal: tuple[Action, ...]) -> tuple[dict[int, int], tuple[int, ...]]:
    """Return the lowest legal quantity for each face, and the index of each legal move."""
    # Cached by id, since moves are slow to hash. The cache keeps the tuple, so no id is reused.
    if (known := _layout_cache.get(id(legal))) is None:
        lowest: dict[int, int] = {}
        indices = tuple(
            _CALLS
            + len(FACES) * (move.quantity - lowest.setdefault(move.face, move.quantity))
            + (move.face - 1)
            if isinstance(move, Bid)
            else ACTIONS.index(move)
            for move in legal
        )
        if len(_layout_cache) >= _LAYOUT_CACHE_SIZE:
            _layout_cache.clear()
        known = _layout_cache[id(legal)] = legal, lowest, indices
    return known[1:]


@lru_cache(maxsize=1 << 12)
def _cup(
    dice: tuple[int, ...], full: int, palifico: bool
) -> tuple[dict[int, int], tuple[float, ...]]:
    """Return how many dice in the cup count towards each face, and the cup's 12 features."""
    wild = 0 if palifico else dice.count(JOKER)
    held = {face: dice.count(face) + wild * (face != JOKER) for face in FACES}
    return held, tuple(count / full for count in (*map(dice.count, FACES), *held.values()))


@cache
def _odds(wanted: int, dice: int, wild: bool) -> tuple[float, float]:
    """Return the chances that at least, and that exactly, `wanted` of `dice` unseen dice match.

    With `wild`, a joker matches too.
    """
    hits = 2 if wild else 1  # whole numbers until the last step, so that every machine agrees
    ways = [comb(dice, n) * hits**n * (6 - hits) ** (dice - n) for n in range(dice + 1)]
    exactly = ways[wanted] if 0 <= wanted <= dice else 0
    return sum(ways[max(wanted, 0) :]) / 6**dice, exactly / 6**dice
