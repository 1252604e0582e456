"""Encodes Piko Piko positions as the network's inputs, with a feature vector for each seat."""

import numpy as np

from arena.house.expert.pikopiko.dice import Array
from arena.house.expert.pikopiko.tables import COUNT, HIGHEST, TILES, WORMS, Tables

_MOST_SEATS = 7
_SHIFTS = np.arange(TILES, dtype=np.uint16)[:, None, None]
_LEADS = np.array([-8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8], np.float32)[:, None, None]
_GRILL_SIZES = np.array([1, 2, 3, 4, 6], np.int8)[:, None, None]
_STACK_SIZES = np.array([0, 1, 2, 3], np.int8)[:, None, None]
_SEATS = np.arange(_MOST_SEATS)[:, None, None]
_DEPTHS = np.arange(3)[:, None, None]
FEATURES = 112


def features(tables: Tables) -> Array:
    """Return the network's inputs as [feature, seat, table], each scaled to about 1."""
    players, grill = len(tables.held), tables.grill
    seat = np.arange(players)[:, None]
    top, second, _ = uppermost = tables.tile(_DEPTHS)
    top_worms, second_worms, third_worms = WORMS.take(uppermost) / 2
    scores = tables.scores()
    *_, runner_up, leader = np.sort(scores, axis=0)
    lead = scores - np.where(scores == leader, runner_up, leader)
    above_mean = scores - scores.sum(axis=0) / players
    on_grill = WORMS[grill]
    decided = 1 / np.sqrt(on_grill + np.float32(4))
    own_turns = (tables.turns_left - seat + (players - 1)) // players

    masks = np.empty((4, 1, *top.shape), np.uint16)
    masks[0], masks[1], masks[2], masks[3] = grill, top, second, top.sum(axis=0) - top
    blocks = [
        (masks >> _SHIFTS & 1).reshape(4 * TILES, *top.shape),
        lead > _LEADS,
        COUNT[grill] > _GRILL_SIZES,
        COUNT[tables.held] > _STACK_SIZES,
        seat == _SEATS,
    ]
    singles = [
        lead / 8,
        lead * decided / 2,
        above_mean / 4,
        above_mean * decided,
        scores % 1 * 2,
        top_worms,
        second_worms,
        third_worms,
        top > grill,  # it would be the highest on the grill, so a bust would flip nothing
        top * 2 > tables.held,  # losing it would weaken the tie-break
        on_grill / 20,
        HIGHEST[grill & -grill] / 8,
        HIGHEST[grill] / 8,
        own_turns == 0,
        np.maximum(2 / (1 + own_turns) - 0.04, 0),
        tables.flip_returned,
        ~tables.need_worm,
        players / 4,
        2 / players,
    ]
    found = np.empty((FEATURES, *top.shape), np.float32)
    row = 0
    for block in blocks:
        found[row : row + len(block)] = block
        row += len(block)
    for at, single in zip(range(row, FEATURES), singles, strict=True):
        found[at] = single
    return found
