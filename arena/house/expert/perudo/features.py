"""Encodes a Perudo view as the network's inputs, and lays out the moves that it chooses among.

Moves form a [slot, face] grid. Each face has a column of slots: a window of quantities to bid, then
Challenge and Calza, which are legal only in the column of the last bid's face. A move is *right* if
its claim is true.
"""

from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from arena.games.perudo import JOKER, Action, Bid, Calza, View
from arena.house.expert.perudo.habits import Habits, matching
from arena.house.expert.perudo.odds import Array, chance, surplus

RECALL = 8
"""How many of a round's latest bids the network reads."""
WINDOW = 5
"""How many consecutive quantities of each face the network can bid."""
CHALLENGE, CALZA, SLOTS = WINDOW, WINDOW + 1, WINDOW + 2
BID_MARKS = 18
"""How many of a face's features describe the round's bids on that face."""
FACES = range(1, 7)


class Features(NamedTuple):
    """The Perudo network's inputs, and the moves open to it, for a batch of decisions.

    Each array's last axis runs over the decisions: one in play, many in training.
    """

    by_face: Array
    """[feature, face, decision]: the inputs that differ from face to face."""
    shared: Array
    """[feature, decision]: the inputs that all faces share."""
    last_face: Array
    """[face, decision]: 1 for the last bid's face."""
    quantities: Array
    """[slot, face, decision]: the quantity that the move bids or calls. Calza's slot holds the last
    bid's quantity plus one."""
    legal: Array
    """[slot, face, decision]: whether the move is legal."""
    odds: Array
    """[slot, face, decision]: the chance that the move is right, going by own dice alone."""


def seats_before(view: View) -> list[int]:
    """Return the seats still in, going backwards round the table from the player to move.

    The list starts with the previous player, and ends with the next player and then the mover.
    """
    counts = view.dice_counts
    return [
        s % len(counts) for s in range(view.seat - 1, view.seat - 1 - len(counts), -1) if counts[s]
    ]


def raise_ranges(legal: tuple[Action, ...]) -> list[tuple[int, int]]:
    """Return each face's lowest and highest legal quantity to bid, or (1, 0) if it has none."""
    least, most = [0] * 6, [0] * 6
    for move in legal:
        if type(move) is Bid:
            face = move.face - 1
            least[face] = least[face] or move.quantity
            most[face] = move.quantity
    return [(low or 1, high) for low, high in zip(least, most, strict=True)]


def features(view: View, habits: Habits) -> Features:
    """Encode one view, and the rivals' habits, as the network's inputs for a single decision."""
    rules, counts, palifico, last = view.rules, view.dice_counts, view.palifico, view.last_bid
    own, total, legal, ring = len(view.dice), sum(counts), view.legal_actions, seats_before(view)
    calza = type(legal[-1]) is Calza
    columns = []
    for face, span in zip(FACES, raise_ranges(legal), strict=True):
        standing = last.quantity if last and last.face == face else 0
        held = matching(view.dice, face, palifico)
        columns.append(_column(face, held, own, total, palifico, span, standing, calza))
    table = np.frombuffer(bytearray().join(columns)).reshape(6, -1).T[:, :, None].copy()
    quantities, allowed, odds = (
        table[:SLOTS],
        table[SLOTS : 2 * SLOTS],
        table[2 * SLOTS : 3 * SLOTS],
    )
    by_face = table[3 * SLOTS :]

    latest = view.bids[: -RECALL - 1 : -1]
    heights = [
        min(surplus(bid.quantity, total, bid.face != JOKER and not palifico), 4)
        for _, bid in latest
    ] + [0.0] * 3
    for ago, (seat, bid) in enumerate(latest):
        height, rise = heights[ago], heights[ago] - heights[ago + 1]
        picked = ago + 1 == len(latest) or latest[ago + 1][1].face != bid.face
        mine, previous, following = seat == view.seat, seat == ring[0], seat == ring[-2]
        weight = 0.0 if mine else sqrt(0.2 * counts[seat])
        trust = weight * habits.honesty(seat)
        by_face[-BID_MARKS:, bid.face - 1, 0] += (
            *(ago == 0, ago == 1, ago == 2, ago == 3),
            *(mine, previous, following, not mine),
            *(mine * height, previous * height, following * height, mine * picked),
            *(weight, weight * picked, weight * rise, trust, trust * picked),
            weight * (ago + 1 == len(view.bids)),
        )

    sizes = own, counts[ring[-2]], total, len(ring), counts[ring[0]]
    shared = [
        *[log(size) - 1.2 for size in sizes],
        *[2 / size for size in sizes],
        *(palifico, calza, rules.raises == "free", rules.jokers == "high"),
        *[len(view.bids) >= made for made in range(5)],  # the first, always 1, is the bias input
        len(ring) == 2,
        *heights[:3],
        2 * odds.item(CHALLENGE, last.face - 1, 0) if last else 0.0,
        0.5 * view.dice.count(JOKER),
        *habits.of(ring[0]),
        *habits.of(ring[-2]),
    ]
    column = np.array(shared, float)[:, None]
    return Features(by_face, column, allowed[CHALLENGE], quantities, allowed > 0, odds)


@lru_cache(maxsize=1 << 15)
def _column(
    face: int,
    held: int,
    own: int,
    total: int,
    palifico: bool,
    span: tuple[int, int],
    standing: int,
    calza: bool,
) -> bytes:
    """Return the Perudo network's inputs for the moves on one die face, packed as float64 bytes.

    In order: the moves' quantities, legality and odds, then the face's features, ending in zeros
    that the caller fills in from the bids. `held` is the own dice that count for the face, and
    `span` its legal quantities. `standing` is the last bid's quantity if that bid names this face,
    or else 0.
    """
    (least, most), wild = span, face != JOKER and not palifico
    # Bids far below the expected count waste a turn, so the window starts nearer to it.
    lowest = max(least, min(total * (1 + wild) // 8 - 1, most))
    quantities = [*range(lowest, lowest + WINDOW), standing, standing + 1]
    legal = [quantity <= most for quantity in quantities[:WINDOW]]
    legal += standing > 0, standing > 0 and calza
    odds = [chance(quantity - held, total - own, wild) for quantity in quantities]
    odds[CHALLENGE:] = 1 - odds[CHALLENGE], odds[CHALLENGE] - odds[CALZA]
    inputs = [
        *(face == other for other in FACES),
        *(0.5 * held, surplus(held, own, wild), held == 0),
        *(min(surplus(lowest, total, wild), 4), 1 / lowest),
        lowest % 2,  # halving for jokers rounds up
        *legal[:2],
        *(2 * right * allowed for right, allowed in zip(odds, legal, strict=True)),
    ]
    return np.array([*quantities, *legal, *odds, *inputs, *[0] * BID_MARKS], float).tobytes()
