"""Piko Piko positions between turns, held in arrays, and how the next turn's result changes them.

A set of tiles is a bit mask, with bit 0 for tile 21. Seats count from the player about to roll. The
last axis of every array runs over the tables (positions).
"""

from typing import NamedTuple

import numpy as np

from arena.games.pikopiko import View, worms
from arena.house.expert.pikopiko.dice import TOTALS, Array

LOWEST_TILE = 21
TILES = 16
FULL_GRILL = (1 << TILES) - 1
NO_TILE = TILES
"""The result of a turn that busts. Any other result is the index of the tile taken, from 0 for tile
21."""
BIT = np.array([1 << tile for tile in range(TILES)] + [0])


def _sum_by_mask(weights: list[int]) -> Array:
    """Return a lookup table from every bit mask to the sum of the `weights` of its set bits."""
    sums = np.zeros(1, np.int8)
    for weight in weights:
        sums = np.concatenate([sums, sums + np.int8(weight)])
    return sums


COUNT = _sum_by_mask([1] * TILES)
WORMS = _sum_by_mask([worms(LOWEST_TILE + tile) for tile in range(TILES)])
HIGHEST = np.repeat(np.array([NO_TILE, *range(TILES)], np.int8), [1, *BIT[:TILES]])
"""A lookup table from a set of tiles to its highest tile's index, or `NO_TILE` if it is empty."""
_OFFSETS = np.arange(TOTALS)[:, None] - LOWEST_TILE
_EXACTLY = np.where((_OFFSETS >= 0) & (_OFFSETS < TILES), 1 << _OFFSETS.clip(0), 0)
_UP_TO = (1 << (_OFFSETS + 1).clip(0, TILES)) - 1
_SCORE = WORMS + np.where(HIGHEST == NO_TILE, 0, HIGHEST + 1).astype(np.float32) / 32


class Tables(NamedTuple):
    """A batch of Piko Piko positions between turns: the grill, the stacks and the rules of each."""

    grill: Array
    held: Array
    """[seat, table]: the tiles in each stack, as a bit mask."""
    order: Array
    """[seat, table]: each stack's tiles in order, at four bits each, with the top tile in the
    lowest bits."""
    turns_left: Array
    flip_returned: Array
    need_worm: Array

    @classmethod
    def of(cls, view: View) -> "Tables":
        """Return a batch that holds only the position in `view`, with the viewer in seat 0."""
        stacks = view.stacks[view.seat :] + view.stacks[: view.seat]
        return cls(
            np.array([_mask(view.grill)]),
            np.array([[_mask(stack)] for stack in stacks]),
            np.array([[_order(stack)] for stack in stacks]),
            np.array([view.rules.max_turns - view.turn]),
            np.array([view.rules.flip_returned]),
            np.array([view.rules.need_worm]),
        )

    def select(self, which: Array) -> "Tables":
        """Return the positions at the indices `which`."""
        return Tables(*[field.take(which, axis=-1) for field in self])

    def over(self) -> Array:
        """Return whether each position's match has ended."""
        ended: Array = (self.grill == 0) | (self.turns_left <= 0)
        return ended

    def scores(self) -> Array:
        """Return the scores as [seat, table]: a seat's worms, plus up to half a worm for its
        highest tile, which breaks ties."""
        return _SCORE.take(self.held)

    def tile(self, depth: int | Array = 0) -> Array:
        """Return the bit mask of the tile `depth` below the top of each stack, or 0 if the stack is
        too short."""
        return np.where(COUNT.take(self.held) > depth, BIT.take(self.order >> 4 * depth & 15), 0)

    def results(self) -> Array:
        """Return the tile that each way of ending the turn takes, as [ending, table], with
        `NO_TILE` for a bust."""
        within_reach = self.grill & _UP_TO | self.tile()[1:].sum(axis=0) & _EXACTLY
        taken = HIGHEST[within_reach]
        return np.concatenate([np.where(self.need_worm, NO_TILE, taken), taken])

    def after(self, result: Array) -> "Tables":
        """Return the positions after seat 0's turn ends in `result`, which is a tile or a bust for
        each table. The seats shift, so that the next player is in seat 0."""
        taken, tops = BIT[result], self.tile()
        busted = result == NO_TILE
        lost = tops & taken
        lost[0] = returned = tops[0] * busted
        held = self.held ^ lost
        order = self.order >> 4 * (lost > 0)
        held[0] |= taken
        order[0] = np.where(busted, order[0], order[0] << 4 | result)

        grill = self.grill & ~taken | returned
        highest = BIT[HIGHEST[grill]]
        grill ^= highest * ((returned > 0) & (self.flip_returned | (highest != returned)))
        onwards = [*range(1, len(held)), 0]
        return Tables(grill, held[onwards], order[onwards], self.turns_left - 1, *self[4:])


def _mask(tiles: tuple[int, ...]) -> int:
    return sum([1 << tile - LOWEST_TILE for tile in tiles])


def _order(stack: tuple[int, ...]) -> int:
    return sum([tile - LOWEST_TILE << 4 * depth for depth, tile in enumerate(stack[::-1])])
