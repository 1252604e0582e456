"""Computes the Perudo network's inputs for many decisions at once.

This is a vectorised version of the expert's `features`, and a test checks that the two agree.
"""

from typing import Any

import numpy as np

from arena.house.expert.perudo.features import (
    BID_MARKS,
    CALZA,
    CHALLENGE,
    RECALL,
    SLOTS,
    WINDOW,
    Features,
)
from arena.house.expert.perudo.odds import Array, surplus
from training.perudo.spots import Spots, at_least

_FACE = np.arange(6)[:, None]
_NOT_JOKER = np.minimum(_FACE, 1)
_STEP = np.array([*range(WINDOW), 0, 1])[:, None, None]
_AGO = np.arange(RECALL)[:, None]
_ONE_HOT = np.eye(6)[:, :, None]


def _roles() -> Array:
    """Return a table of flags that say how recent a bid is and who made it, as
    [flag, bids ago, players still in].

    Four flags mark the four latest bids. The other four mark a bid by the mover, by the previous
    player, by the next player and by any rival.
    """
    turn = _AGO % np.maximum(np.arange(7), 1) - np.arange(7)
    latest = [np.broadcast_to(ago == _AGO, turn.shape) for ago in range(4)]
    return np.array([*latest, turn == -1, turn == -np.arange(7), turn == -2, turn != -1], float)


_ROLES = _roles()


def batch_features(spots: Spots, dtype: type[np.floating[Any]]) -> Features:
    """Encode a batch of decisions as the network's inputs, in floats of type `dtype`."""
    own, _, total, players, made, palifico, calza = spots.table[:7]
    wild = _NOT_JOKER * (1 - palifico)
    named = (spots.faces[:, None] == _FACE).astype(dtype)
    last_face = named[0]

    lowest = np.maximum(spots.least, np.minimum(total * (1 + wild) // 8 - 1, spots.most))
    quantities = lowest + _STEP
    quantities[WINDOW:] = spots.quantities[0] + _STEP[WINDOW:]
    legal = quantities <= spots.most
    legal[CHALLENGE] = last_face
    legal[CALZA] = last_face * calza
    odds = at_least(quantities - spots.held, total - own, wild).astype(dtype, copy=False)
    stands = odds[CHALLENGE].copy()
    odds[CALZA] = stands - odds[CALZA]
    odds[CHALLENGE] = 1 - stands

    heights = surplus(spots.quantities, total, (spots.faces > 0) * (1 - palifico))
    heights = (np.minimum(heights, 4) * (spots.faces >= 0)).astype(dtype, copy=False)
    history = np.einsum("mbd,bfd->mfd", _bid_marks(spots, heights, dtype), named)

    by_face = np.empty((len(history) + SLOTS + 14, *lowest.shape), dtype)
    by_face[:6] = _ONE_HOT
    by_face[6] = spots.held * 0.5
    by_face[7] = surplus(spots.held, own, wild)
    by_face[8] = spots.held == 0
    by_face[9] = np.minimum(surplus(lowest, total, wild), 4)
    by_face[10] = 1 / lowest
    by_face[11] = lowest & 1
    by_face[12:14] = legal[:2]
    by_face[14 : 14 + SLOTS] = 2 * odds * legal
    by_face[14 + SLOTS :] = history

    cups = np.concatenate((spots.table[:4], spots.cups[:1]))
    shared = np.concatenate(
        (
            np.log(cups) - 1.2,
            2 / cups,
            spots.table[5:],
            made > _AGO[:5] - 1,
            (players == 2)[None],
            heights[:3],
            2 * (odds[CHALLENGE] * last_face).sum(0, keepdims=True),
            0.5 * spots.held[:1],
            spots.habits,
        ),
        dtype=dtype,
    )
    return Features(by_face, shared, last_face, quantities, legal, odds)


def _bid_marks(spots: Spots, heights: Array, dtype: type[np.floating[Any]]) -> Array:
    """Return the features of each recent bid, as [mark, bid, decision]: who made the bid, and how
    much it says about the bidder's cup."""
    players, made = spots.table[3:5]
    marks = np.empty((BID_MARKS, *heights.shape), dtype)
    marks[:8] = _ROLES.take(players, axis=2)
    picked, rise = np.ones_like(heights), heights.copy()
    picked[:-1] = spots.faces[:-1] != spots.faces[1:]
    rise[:-1] -= heights[1:]
    marks[8:11] = marks[4:7] * heights
    marks[11] = marks[4] * picked
    weight = marks[12] = marks[7] * np.sqrt(0.2 * spots.cups)
    marks[13] = weight * picked
    marks[14] = weight * rise
    marks[15] = weight * spots.honesty
    marks[16] = marks[15] * picked
    marks[17] = weight * (made == _AGO + 1)
    return marks
