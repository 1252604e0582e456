"""A unit of work is plain data, and one function plays it, wherever the worker is."""

import gc
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, compress
from typing import NamedTuple

import msgspec

from arena.hosting.pool import Conditions, HostPool
from arena.match import Strikes, Table
from arena.match.rows import MatchRow, row_of, seated
from arena.match.seeds import deal_key
from arena.plugins.entrant import Entrant
from arena.runner.referee import Faults, Referee
from arena.runner.seating import HostedMatch, HostedSeat, HostQueue

_REFEREE_SECONDS_A_MOVE = 4e-6
_SPARE_HOSTS = 48  # a small league plays on with its qualifiers' hosts, and a large one would not


class Deals(msgspec.Struct, frozen=True, array_like=True):
    """Some deals of one line-up."""

    lineup: int
    bots: tuple[str, ...]
    dice: bytes
    numbers: list[int]
    hosts: str | None = None
    """Line-ups that share dice must differ in this, so that no host meets those dice twice."""


class Unit(msgspec.Struct, frozen=True, tag=True):
    table: Table
    entrants: tuple[Entrant, ...]
    conditions: Conditions
    deals: list[Deals]
    by_rotation: int = 0
    """If not 0, one rotation is played at a time, with at most this many matches in flight."""
    memory: int = 0
    """Roughly what the hosts of one rotation take, if it is played so."""
    scheduled: bool = False
    """It is part of a schedule, so later units are likely to want its hosts."""
    only_rotation: int | None = None
    """For matches that are not rated. Each entrant then needs a single host."""


class Pace(msgspec.Struct, frozen=True, array_like=True):
    """What one entrant's seat costs."""

    seconds: float
    """For each match, the referee's share included."""
    memory: int
    startup: float = 0.0
    """The seconds that a new host takes, with whatever it loads on its first move."""


class Played(msgspec.Struct, tag=True):
    table: str
    rows: list[MatchRow]
    """Whole deals, but for a unit with `only_rotation`."""
    paces: dict[str, Pace]
    output: dict[str, bytes]


def play_unit(unit: Unit, pool: HostPool) -> Played:
    play = _play_by_rotation if unit.by_rotation else _play_by_seat
    with _collector_paused():  # it resumes only once the matches are freed, so it never scans them
        deals, paces = play(unit, pool)
    if not unit.scheduled:
        pool.keep_at_most(_SPARE_HOSTS)
    rows = [row for deal in deals for row in deal.rows]
    return Played(unit.table.name, rows, paces, pool.take_output())


class _Deal(NamedTuple):
    line: Deals
    number: int
    rows: list[MatchRow]
    """Of the rotations that have been played."""

    def faults(self) -> Faults:
        return [each for row in self.rows if row.faults for each in row.faults_of(self.line.bots)]


def _deals_of(unit: Unit) -> list[_Deal]:
    return [_Deal(line, number, []) for line in unit.deals for number in line.numbers]


def _play_by_seat(unit: Unit, pool: HostPool) -> tuple[list[_Deal], dict[str, Pace]]:
    """All rotations at once. An entrant has a host for each seat, which later units use again."""
    only = unit.only_rotation
    with pool.batch():
        rotations = range(unit.table.players) if only is None else [only]
        return _play_batch(unit, pool, _deals_of(unit), rotations)


def _play_by_rotation(unit: Unit, pool: HostPool) -> tuple[list[_Deal], dict[str, Pace]]:
    """One rotation after another. An entrant has one host at a time, and a new one for each."""
    deals = _deals_of(unit)
    paces: dict[str, Pace] = {}
    pool.keep_at_most(0)
    for rotation in range(unit.table.players):
        played: list[_Deal] = []
        strikes = Strikes(unit.conditions.limits.strikes)
        size = math.ceil(len(deals) / math.ceil(len(deals) / unit.by_rotation))
        with pool.batch():
            for first in range(0, len(deals), size):
                due = [d for d in deals[first : first + size] if not strikes.any_out(d.line.bots)]
                done, measured = _play_batch(unit, pool, due, [rotation])
                strikes.add(each for deal in done for each in deal.faults())
                played += done
                paces |= measured
        deals = played
        pool.keep_at_most(0)
    return deals, paces


def _play_batch(
    unit: Unit, pool: HostPool, deals: list[_Deal], rotations: Sequence[int]
) -> tuple[list[_Deal], dict[str, Pace]]:
    """Adds to the deals' rows, and gives those that no strike-out cut short."""
    entrants = {entrant.name: entrant for entrant in unit.entrants}
    referee = Referee(pool, *unit.table.game_and_rules(), unit.conditions)

    @cache
    def queues(bots: tuple[str, ...], group: str | None, rotation: int) -> list[HostQueue]:
        return [
            referee.queue(
                entrants[bot], f"rotation {rotation}" if unit.by_rotation else seat, group
            )
            for seat, bot in enumerate(seated(bots, rotation))
        ]

    batch = []
    for line, number, _ in deals:
        key = deal_key(line.dice, number)
        batch.append([referee.seat(key, queues(line.bots, line.hosts, r)) for r in rotations])
    earlier = [deal.faults() for deal in deals] if unit.by_rotation else []
    done = referee.play(batch, unit.conditions.limits.strikes, earlier)
    for (line, number, rows), matches in compress(zip(deals, batch, strict=True), done):
        for rotation, match in zip(rotations, matches, strict=True):
            work = [(seat.decisions, seat.seconds) for seat in match.seats]
            rows.append(row_of(match, line.lineup, number, rotation, work))
    paces = _paces([*chain(*compress(batch, done))])
    for match in chain(*batch):
        match.seats.clear()  # breaks the cycle, so that no collection is needed
    return [*compress(deals, done)], paces


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch holds many live objects and makes no garbage that needs a collector."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _paces(matches: list[HostedMatch]) -> dict[str, Pace]:
    seats: defaultdict[str, list[HostedSeat]] = defaultdict(list)
    for match in matches[:: len(matches) // 200 + 1]:
        for seat in match.seats:
            seats[seat.queue.entrant.name].append(seat)
    return {name: _pace(own) for name, own in seats.items()}


def _pace(seats: list[HostedSeat]) -> Pace:
    seconds = sum(s.seconds + s.asleep + s.decisions * _REFEREE_SECONDS_A_MOVE for s in seats)
    hosts = {seat.queue.host for seat in seats if seat.queue.host}
    memory = max((host.memory for host in hosts), default=0)
    startup = max((host.warm_up_seconds for host in hosts), default=0.0)
    return Pace(seconds / len(seats), memory, startup)
