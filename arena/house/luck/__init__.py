"""Measures how much the dice helped each seat in a match, so that ratings can subtract that luck.

A roll's luck is the position's estimated value after the roll, less the exact mean of that value
over all possible rolls (MIVAT: White and Bowling, 2009). So luck has a mean of zero whatever the
bots do, and a poor estimate of value costs precision but adds no bias.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, UsageError
from arena.games import Event, Game, Rules

GRID = 2.0**-16
"""The step to which luck is rounded, so that every batch and machine stores the same figure.

It is far coarser than their differences in arithmetic. Should such a difference ever cross a
rounding boundary, the figure moves by one step.
"""
VERSIONS = {"pikopiko": 1, "perudo": 1}
"""The version of each built-in game's measure of luck. Raise a game's number whenever a change
would give the same events different luck."""
_MOST_SEATS_THAT_GAIN = {"pikopiko": 7, "perudo": 2}  # see "Measured gain" in docs/statistics.md
_BATCH = 64  # matches measured together, which bounds the memory
_WORTH_TELLING = 0.05


class Luck(NamedTuple):
    """How much the dice helped each seat, in each of several matches."""

    pairs: NDArray[np.float32]
    """[match, i, j]: what the dice added to seat i's score against seat j. It is antisymmetric."""
    wins: NDArray[np.float32]
    """[match, i]: what the dice added to seat i's chance of first place."""


def is_worth_adjusting(game: Game, players: int) -> bool:
    """Return whether subtracting luck is known to narrow the intervals at such a table."""
    return players <= _MOST_SEATS_THAT_GAIN.get(game.name, 0)


def luck_version(game: Game) -> int:
    """Return the version of the game's measure of luck, which is stored beside the figures.

    Raises UsageError if the game has no measure of luck.
    """
    if version := game.luck_version or VERSIONS.get(game.name):
        return version
    raise UsageError(
        f"{game.title} has no measure of luck, so its results cannot be adjusted. "
        "Use `luck: raw`, or give the game `luck` and `luck_version`."
    )


def measure_luck(
    game: Game, rules: Rules, players: int, matches: Sequence[Sequence[Event]]
) -> Luck:
    """Measure each seat's luck in finished matches.

    Each match is given as all its events, including private events and faults.
    """
    luck_version(game)
    measure = game.luck if game.luck_version else import_module(f"{__name__}.{game.name}").luck
    pairs = np.empty((len(matches), players, players))
    wins = np.empty((len(matches), players))
    for start in range(0, len(matches), _BATCH):
        batch = slice(start, start + _BATCH)
        found = measure(rules, players, matches[batch])
        for target, part in zip((pairs[batch], wins[batch]), found, strict=True):
            if np.shape(part) != target.shape or not np.isfinite(part).all():
                raise ArenaError(
                    f"{game.title}'s luck() must return finite numbers, "
                    "as [match][seat][seat] and [match][seat]."
                )
            target[:] = part
    opposites = pairs.transpose(0, 2, 1)
    if np.abs(pairs + opposites).max(initial=0) > GRID:
        raise ArenaError(f"{game.title}'s luck() must return opposite values at [i][j] and [j][i].")
    return Luck(_on_grid((pairs - opposites) / 2), _on_grid(wins))


def _on_grid(values: NDArray[np.float64]) -> NDArray[np.float32]:
    return (np.rint(values / GRID) * GRID + 0.0).astype(np.float32)  # adding 0.0 clears a -0.0


def describe_luck(pairs: NDArray[np.float32], names: Sequence[str]) -> str:
    """Return a sentence that says whom the dice favoured in one match.

    `pairs` is that match's part of `Luck.pairs`, and `names` has a name for each seat.
    """
    each = pairs.sum(axis=1) / (len(names) - 1)
    most, least = int(each.argmax()), int(each.argmin())
    if np.abs(each).max() < _WORTH_TELLING:
        return "The dice favoured nobody much."
    if len(names) == 2:
        return f"The dice favoured {names[most]}, by about {each[most]:.2f} of a win."
    gained, lost = pairs[most].sum(), -pairs[least].sum()
    return (
        f"The dice favoured {names[most]} most, by about {gained:.1f} of a place, "
        f"and cost {names[least]} about {lost:.1f}."
    )
