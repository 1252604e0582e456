"""Converts Piko Piko events into arrays: the turns, their rolls and their starting positions."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from arena.games import Event, Faulted
from arena.games.pikopiko import Rules
from arena.games.pikopiko.events import Kept, Rolled, Took
from arena.house.expert.pikopiko.dice import FACES, START, Array, all_stages
from arena.house.expert.pikopiko.tables import FULL_GRILL, LOWEST_TILE, NO_TILE, Tables


class Turns(NamedTuple):
    """Every turn of several matches, in order, as parallel arrays indexed by turn."""

    match: Array
    number: Array
    result: Array
    """The index of the tile that the turn took, or `NO_TILE` if it took none."""
    forfeited: Array
    """A bit mask of the seats that had forfeited before the turn began."""


class Rolls(NamedTuple):
    """Every roll of several matches, in order, as parallel arrays with one row for each roll."""

    turn: Array
    """The roll's turn, as an index into `Turns`. The indices ascend."""
    stage: Array
    """The stage of the turn from which the roll was made."""
    counts: Array
    """[roll, face - 1]: how many dice show the face."""


@cache
def _counts(dice: tuple[int, ...]) -> bytes:
    return bytes(map(dice.count, FACES))


def read(matches: Sequence[Sequence[Event]]) -> tuple[Turns, Rolls]:
    """Convert the events of several matches into arrays of their turns and their rolls."""
    after = all_stages().after
    turns: list[tuple[int, int, int, int]] = []
    rolls: list[int] = []
    counts: list[bytes] = []
    for match, events in enumerate(matches):
        number, stage, forfeited, earlier = 0, START, 0, 0
        for event in events:
            if type(event) is Rolled:
                rolls += len(turns), stage
                counts.append(_counts(event.dice))
            elif type(event) is Kept:
                stage = after.item(stage, event.face - 1, counts[-1][event.face - 1])
            elif type(event) is Faulted:
                forfeited |= 1 << event.seat
            else:
                result = event.tile - LOWEST_TILE if type(event) is Took else NO_TILE
                turns.append((match, number, result, earlier))
                number, stage, earlier = number + 1, START, forfeited
        if rolls and rolls[-2] == len(turns):  # a forfeit cut the turn short, but its rolls count
            turns.append((match, number, NO_TILE, earlier))
    by_face = np.frombuffer(b"".join(counts), np.uint8).reshape(-1, len(FACES))
    return Turns(*np.array(turns).T), Rolls(np.array(rolls[::2]), np.array(rolls[1::2]), by_face)


def tables_before(turns: Turns, rules: Rules, players: int) -> Tables:
    """Return the position before each turn, by replaying the turns' results from a full grill."""
    count = len(turns.match)
    tables = Tables(
        np.full(count, FULL_GRILL),
        np.zeros((players, count), np.int64),
        np.zeros((players, count), np.int64),
        np.full(count, rules.max_turns),
        np.full(count, rules.flip_returned),
        np.full(count, rules.need_worm),
    )
    for number in range(1, turns.number.max() + 1):
        (now,) = (turns.number == number).nonzero()
        ahead = tables.select(now - 1).after(turns.result[now - 1])
        for field, values in zip(tables, ahead, strict=True):
            field[..., now] = values
    return tables
