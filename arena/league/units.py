"""A unit of work is plain data, and one function plays it, wherever the worker is."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from arena.games import Game
from arena.hosting.limits import STRIKE_KINDS
from arena.hosting.pool import Conditions, HostPool
from arena.league.live import LiveMatch
from arena.league.referee import Referee
from arena.plugins.entrant import Entrant
from arena.store import keys
from arena.store.match import game_of, seated
from arena.store.records import Division, encode

StoredRow = tuple[int, int, int, bytes, bytes, bytes, bytes | None, int]
"""A line-up's id, and then the fields of a Row."""

_REFEREE_SECONDS_A_MOVE = 4e-6


class Slice(msgspec.Struct, frozen=True, array_like=True):
    """Some deals of one line-up."""

    lineup: int
    bots: tuple[str, ...]
    dice: bytes
    deals: list[int]


class Unit(msgspec.Struct, frozen=True, tag=True):
    division: Division
    entrants: tuple[Entrant, ...]
    conditions: Conditions
    slices: list[Slice]


class Pace(msgspec.Struct, frozen=True, array_like=True):
    """What one entrant's seat costs."""

    seconds: float
    """For each match, the referee's share included."""
    memory: int


class Played(msgspec.Struct, tag=True):
    division: str
    rows: list[StoredRow]
    """Whole deals only."""
    strikes: dict[str, int]
    paces: dict[str, Pace]
    output: dict[str, bytes]


def play_unit(unit: Unit, pool: HostPool) -> Played:
    with _collector_paused():  # it resumes only once the matches are freed, so it never scans them
        return _play(unit, pool)


def _play(unit: Unit, pool: HostPool) -> Played:
    game, rules = game_of(unit.division)
    entrants = {entrant.name: entrant for entrant in unit.entrants}
    referee = Referee(pool, game, rules, unit.conditions)
    deals, labels = [], []
    with pool.batch():
        for part in unit.slices:
            # A gauntlet's opponents meet the same dice against each challenger.
            tag = part.bots[0] if unit.division.design == "gauntlet" else None
            tables = [
                [referee.lane(entrants[bot], seat, tag) for seat, bot in enumerate(order)]
                for order in (seated(part.bots, rotation) for rotation in range(len(part.bots)))
            ]
            for number in part.deals:
                key = keys.deal_key(part.dice, number)
                deals.append([LiveMatch(game, rules, key, lanes) for lanes in tables])
                labels.append((part.lineup, number))
        done = referee.play(deals, unit.conditions.limits.strikes)
        kept = [(label, deal) for label, deal, ok in zip(labels, deals, done, strict=True) if ok]
        rows = [
            (*label, rotation, *_record(game, match, rotation))
            for label, deal in kept
            for rotation, match in enumerate(deal)
        ]
        strikes, paces = _accounts([match for _, deal in kept for match in deal])
        for deal in deals:
            for match in deal:
                match.seats.clear()  # breaks the cycle, so that no collection is needed
    return Played(unit.division.name, rows, strikes, paces, pool.take_output())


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


def _record(
    game: Game, match: LiveMatch, rotation: int
) -> tuple[bytes, bytes, bytes, bytes | None, int]:
    players = len(match.seats)
    if match.faults or match.late_faults:
        faults: bytes | None = encode(match.all_faults())
        style: Any = [[0] * len(game.counters)] * players
    else:
        faults, style = None, game.count_style(match.state.events, players)
    tally: list[int] = []
    for seat in match.seats:
        tally += (seat.decisions, round(seat.seconds * 1e6), *style[seat.number])
    moves, places = encode(match.moves), bytes(match.places())
    return (
        moves,
        places,
        encode(tally),
        faults,
        keys.seal(match.key, rotation, moves, places, faults),
    )


def _accounts(matches: list[LiveMatch]) -> tuple[dict[str, int], dict[str, Pace]]:
    strikes = Counter(
        match.seats[fault.seat].lane.entrant.name
        for match in matches
        if match.faults or match.late_faults
        for fault in match.all_faults()
        if fault.kind in STRIKE_KINDS
    )
    seconds: dict[str, list[float]] = {}
    memory: dict[str, int] = {}
    for match in matches[:: len(matches) // 200 + 1]:
        for seat in match.seats:
            name, host = seat.lane.entrant.name, seat.lane.host
            cost = seat.seconds + seat.asleep + seat.decisions * _REFEREE_SECONDS_A_MOVE
            seconds.setdefault(name, []).append(cost)
            memory[name] = max(memory.get(name, 0), host.memory if host else 0)
    return dict(strikes), {n: Pace(sum(s) / len(s), memory[n]) for n, s in seconds.items()}
