"""The worker task that measures how much the dice helped each bot in deals already played.

The stored moves are replayed, so no bot runs.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from arena.errors import ArenaError
from arena.games import Event, Game, IllegalMove, Rules
from arena.match import Fault, Table, replay
from arena.match.rows import DealLuck, MatchRow, decode_faults, decode_numbers
from arena.match.seeds import deal_key

_MATCHES_A_TASK = 256


class PlayedDeal(NamedTuple):
    """The finished matches played with one set of dice, and the key to recreate the dice."""

    dice: bytes
    rows: list[MatchRow]
    """The deal's matches, one for each rotation, in order."""


class Measurement(msgspec.Struct, frozen=True, tag=True):
    """A worker's task of measuring the luck of the dice in some finished deals."""

    table: Table
    deals: list[PlayedDeal]


class Measured(msgspec.Struct, tag=True):
    """A worker's report of how much each set of dice helped each bot, with the division's name."""

    table: str
    luck: list[DealLuck]


class _Transcript(NamedTuple):
    """The parts of a stored match that `replay` needs."""

    game: Game
    rules: Rules
    players: int
    key: bytes
    moves: list[int]
    faults: tuple[Fault, ...]


def measurements(table: Table, deals: Iterable[PlayedDeal]) -> Iterator[Measurement]:
    """Split finished matches into worker tasks that measure dice luck, about 256 to a task."""
    rest = iter(deals)
    while some := list(islice(rest, max(_MATCHES_A_TASK // table.players, 1))):
        yield Measurement(table, some)


def measure(task: Measurement) -> Measured:
    """Replay the task's matches, and return how much each set of dice helped each bot.

    A bot's luck is summed over the matches that share those dice, one for each seat.
    """
    import numpy as np  # imported here, since most workers never need it

    from arena.house.luck import measure_luck

    game, rules = task.table.game_and_rules()
    seats = task.table.players
    events = [each for deal in task.deals for each in _events(game, rules, deal)]
    luck = measure_luck(game, rules, seats, events)
    by_seat = luck.pairs.reshape(-1, seats, seats, seats), luck.wins.reshape(-1, seats, seats)
    # Reorder each rotation from seats to the line-up's order, and add the rotations up. Luck values
    # are rounded to a fixed grid, so these float sums are exact.
    pairs = sum(np.roll(by_seat[0][:, turn], turn, axis=(1, 2)) for turn in range(seats))
    wins = sum(np.roll(by_seat[1][:, turn], turn, axis=1) for turn in range(seats))
    upper = np.asarray(pairs)[:, *np.triu_indices(seats, 1)]
    packed = np.hstack([upper, np.asarray(wins)]).astype("<f4")
    found = zip(task.deals, packed, strict=True)
    return Measured(task.table.name, [DealLuck(*d.rows[0][:2], v.tobytes()) for d, v in found])


def _events(game: Game, rules: Rules, deal: PlayedDeal) -> Iterator[Sequence[Event]]:
    """Replay each match of a deal, and yield its full list of events."""
    for row in deal.rows:
        faults = decode_faults(row.faults) if row.faults else ()
        key, moves = deal_key(deal.dice, row.deal), decode_numbers(row.moves)
        try:
            steps = replay(_Transcript(game, rules, len(deal.rows), key, moves, faults))
            yield deque(steps, maxlen=1)[0][0].state.events
        except IllegalMove:
            raise ArenaError("A stored match is damaged. `arena verify` says which.") from None
