"""Encode Piko Piko's views as features and its moves as indices, for machine learning.

Trained bots depend on this encoding, so it must never change. A move's index is its position in the
game's actions: `2 * (face - 1) + stop`.
"""

from bisect import bisect_right
from functools import lru_cache

from arena.games.pikopiko.rules import DICE, FACES, TILES, WORM, View, points, total_of, worms

_MOST_TOTAL = DICE * points(WORM)
_MOST_WORMS = worms(TILES[-1])
_ALL_WORMS = sum(map(worms, TILES))
_CANNOT_KEEP = (0.0,) * 5


def move_indices(view: View) -> list[int]:
    """Return the index of each of `view.legal_actions`, in order."""
    return [2 * (move.face - 1) + move.stop for move in view.legal_actions]


def features(view: View) -> list[float]:
    """Encode a Piko Piko view as numbers from 0 to 1, in the blocks listed below with their sizes.

    Each number is a share of its maximum. Seats go round the table, starting with the player's.

    6 × 2       The dice of each face that are aside, and whether any is.
    2           The total aside, and the turns played.
    6 × 5       For each face that can be kept: its dice; the total with them; the chance that
                the next roll would bust; the worms that stopping would win; whether by a theft.
    16          The tiles on the grill.
    seats × 34  Its worms; those of its top tile; its top tile one-hot; and for each tile,
                1 / its depth in the stack.
    """
    kept, roll, rules = view.kept, view.roll, view.rules
    aside, total, faces_aside = _kept_features(kept)
    table, prizes = _tile_features(view.grill, view.stacks, view.seat)
    features = [*aside, total / _MOST_TOTAL, view.turn / rules.max_turns]
    may_stop = WORM in kept or not rules.need_worm
    for face in FACES:
        if face in kept or not (dice := roll.count(face)):
            features += _CANNOT_KEEP
            continue
        reached = total + dice * points(face)
        bust = (faces_aside + 1) ** (len(roll) - dice) / 6 ** (len(roll) - dice)
        features += (dice / DICE, reached / _MOST_TOTAL, bust)
        features += prizes[reached if may_stop or face == WORM else 0]
    features += table
    return features


@lru_cache(maxsize=1 << 12)
def _kept_features(kept: tuple[int, ...]) -> tuple[tuple[float, ...], int, int]:
    """Return the features of the dice set aside, their total, and how many faces they show."""
    shares = [share for face in FACES for share in (kept.count(face) / DICE, float(face in kept))]
    return tuple(shares), total_of(kept), len(set(kept))


@lru_cache(maxsize=256)  # the tiles stay the same for a whole turn
def _tile_features(
    grill: tuple[int, ...], stacks: tuple[tuple[int, ...], ...], seat: int
) -> tuple[list[float], list[tuple[float, float]]]:
    """Return the features of the grill and the stacks, and the prize for stopping on each total.

    A prize is two features: the worms won, and whether the tile is stolen.
    """
    features = [float(tile in grill) for tile in TILES]
    prizes = [(0.0, 0.0)] * (_MOST_TOTAL + 1)
    for total in range(grill[0] if grill else len(prizes), len(prizes)):
        prizes[total] = worms(grill[bisect_right(grill, total) - 1]) / _MOST_WORMS, 0.0
    for distance, stack in enumerate(stacks[seat:] + stacks[:seat]):
        top, depths = [0.0] * len(TILES), [0.0] * len(TILES)
        for depth, tile in enumerate(reversed(stack), 1):
            depths[tile - TILES[0]] = 1 / depth
        on_top = worms(stack[-1]) / _MOST_WORMS if stack else 0.0
        if stack:
            top[stack[-1] - TILES[0]] = 1.0
            if distance:
                prizes[stack[-1]] = on_top, 1.0
        features += (sum(map(worms, stack)) / _ALL_WORMS, on_top, *top, *depths)
    return features, prizes
