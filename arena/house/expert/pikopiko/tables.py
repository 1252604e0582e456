"""Many tables between turns at once, and what each way of ending the next turn does to them.

A set of tiles is a bit mask, with bit 0 for tile 21. Seats count from the player about to roll.
The last axis of every array runs over the tables.
"""

from typing import NamedTuple

import numpy as np

from arena.games.pikopiko import View, worms
from arena.house.expert.pikopiko.dice import TOTALS, Array

LOWEST_TILE = 21
TILES = 16
FULL_GRILL = (1 << TILES) - 1
NO_TILE = TILES
"""A turn's result is the tile that it takes, or this for a bust."""
BIT = np.array([1 << tile for tile in range(TILES)] + [0])


def _sum_by_mask(weights: list[int]) -> Array:
    sums = np.zeros(1, np.int8)
    for weight in weights:
        sums = np.concatenate([sums, sums + np.int8(weight)])
    return sums


COUNT = _sum_by_mask([1] * TILES)
WORMS = _sum_by_mask([worms(LOWEST_TILE + tile) for tile in range(TILES)])
HIGHEST = np.repeat(np.array([NO_TILE, *range(TILES)], np.int8), [1, *BIT[:TILES]])
_OFFSETS = np.arange(TOTALS)[:, None] - LOWEST_TILE
_EXACTLY = np.where((_OFFSETS >= 0) & (_OFFSETS < TILES), 1 << _OFFSETS.clip(0), 0)
_UP_TO = (1 << (_OFFSETS + 1).clip(0, TILES)) - 1
_SCORE = WORMS + np.where(HIGHEST == NO_TILE, 0, HIGHEST + 1).astype(np.float32) / 32


class Tables(NamedTuple):
    grill: Array
    held: Array
    """[seat, table]: the tiles in each stack."""
    order: Array
    """[seat, table]: the same tiles at four bits each, with the top one lowest."""
    turns_left: Array
    flip_returned: Array
    need_worm: Array

    @classmethod
    def of(cls, view: View) -> "Tables":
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
        return Tables(*[field.take(which, axis=-1) for field in self])

    def over(self) -> Array:
        ended: Array = (self.grill == 0) | (self.turns_left <= 0)
        return ended

    def scores(self) -> Array:
        """Each seat's worms, and up to half a worm for its highest tile, which breaks ties."""
        return _SCORE.take(self.held)

    def tile(self, depth: int | Array = 0) -> Array:
        """The mask of the tile that lies `depth` below the top of each stack, if there is one."""
        return np.where(COUNT.take(self.held) > depth, BIT.take(self.order >> 4 * depth & 15), 0)

    def results(self) -> Array:
        """[ending, table]: the result of ending the turn that way."""
        within_reach = self.grill & _UP_TO | self.tile()[1:].sum(axis=0) & _EXACTLY
        taken = HIGHEST[within_reach]
        return np.concatenate([np.where(self.need_worm, NO_TILE, taken), taken])

    def after(self, result: Array) -> "Tables":
        """The tables once each has had its result, with the next player in seat 0."""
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
