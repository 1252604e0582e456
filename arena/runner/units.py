"""A unit of work is plain data, and one function plays it, wherever the worker is."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from arena.hosting.pool import Conditions, HostPool
from arena.match import Table
from arena.match.rows import Row, row_of, seated
from arena.match.seeds import deal_key
from arena.plugins.entrant import Entrant
from arena.runner.referee import Referee
from arena.runner.seating import HostedMatch

_REFEREE_SECONDS_A_MOVE = 4e-6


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


class Pace(msgspec.Struct, frozen=True, array_like=True):
    """What one entrant's seat costs."""

    seconds: float
    """For each match, the referee's share included."""
    memory: int


class Played(msgspec.Struct, tag=True):
    table: str
    rows: list[Row]
    """Whole deals only."""
    paces: dict[str, Pace]
    output: dict[str, bytes]


def play_unit(unit: Unit, pool: HostPool) -> Played:
    with _collector_paused():  # it resumes only once the matches are freed, so it never scans them
        return _play(unit, pool)


def _play(unit: Unit, pool: HostPool) -> Played:
    entrants = {entrant.name: entrant for entrant in unit.entrants}
    referee = Referee(pool, *unit.table.game_and_rules(), unit.conditions)
    deals, labels = [], []
    with pool.batch():
        for some in unit.deals:
            rotations = [
                [referee.queue(entrants[bot], seat, some.hosts) for seat, bot in enumerate(order)]
                for order in (seated(some.bots, rotation) for rotation in range(len(some.bots)))
            ]
            for number in some.numbers:
                key = deal_key(some.dice, number)
                deals.append([referee.seat(key, queues) for queues in rotations])
                labels.append((some.lineup, number))
        done = referee.play(deals, unit.conditions.limits.strikes)
        kept = [(label, deal) for label, deal, ok in zip(labels, deals, done, strict=True) if ok]
        rows = [
            row_of(match, *label, rotation, [(s.decisions, s.seconds) for s in match.seats])
            for label, deal in kept
            for rotation, match in enumerate(deal)
        ]
        paces = _paces([match for _, deal in kept for match in deal])
        for deal in deals:
            for match in deal:
                match.seats.clear()  # breaks the cycle, so that no collection is needed
    return Played(unit.table.name, rows, paces, pool.take_output())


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
    seconds: dict[str, list[float]] = {}
    memory: dict[str, int] = {}
    for match in matches[:: len(matches) // 200 + 1]:
        for seat in match.seats:
            name, host = seat.queue.entrant.name, seat.queue.host
            cost = seat.seconds + seat.asleep + seat.decisions * _REFEREE_SECONDS_A_MOVE
            seconds.setdefault(name, []).append(cost)
            memory[name] = max(memory.get(name, 0), host.memory if host else 0)
    return {name: Pace(sum(each) / len(each), memory[name]) for name, each in seconds.items()}
