"""Piko Piko's events as arrays: the turns, their rolls, and the table before each."""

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
    """Every turn of some matches, match by match."""

    match: Array
    number: Array
    result: Array
    forfeited: Array
    """A bit for each seat that had forfeited before the turn began."""


class Rolls(NamedTuple):
    turn: Array
    """An index into `Turns`, ascending."""
    stage: Array
    counts: Array
    """[roll, face - 1]: how many dice show it."""


@cache
def _counts(dice: tuple[int, ...]) -> bytes:
    return bytes(map(dice.count, FACES))


def read(matches: Sequence[Sequence[Event]]) -> tuple[Turns, Rolls]:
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
