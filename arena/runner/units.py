"""Units, the batches of deals that a worker plays as one task, and the function that plays them.

A unit is plain data, so `play_unit` can play it in any process or on any machine. All the rotations
of a deal have the same dice, and no host (a bot's process) may meet the same dice twice. So an
entrant usually has a host for each seat. Where that would be too many, it has a single host, which
is replaced after each rotation.
"""

import gc
import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, compress
from statistics import fmean
from typing import NamedTuple

import msgspec

from arena.hosting.pool import Conditions, HostPool
from arena.hosting.timesheet import Overran, Timesheet
from arena.match import Fault, Strikes, Table
from arena.match.rows import MatchRow, row_of, seated
from arena.match.seeds import deal_key
from arena.plugins.entrant import Entrant
from arena.runner.referee import Referee
from arena.runner.seating import HostedMatch, HostedSeat, HostQueue

_REFEREE_SECONDS_A_MOVE = 4e-6
_SPARE_HOSTS = 48
"""The most hosts that a worker keeps after a unit outside the schedule, such as a qualifier.

A small league goes on to use those hosts. A large league would not, so more would waste memory.
"""


class Deals(msgspec.Struct, frozen=True, array_like=True):
    """The bots at one table and the sets of dice for them to play, as sent to a worker."""

    lineup: int
    """The line-up's id, which is copied into each row."""
    bots: tuple[str, ...]
    dice: bytes
    """The line-up's dice key. Hashed with a deal's number, it decides that deal's dice."""
    numbers: list[int]
    hosts: str | None = None
    """The name of the group of hosts that play these deals, or None for the common group.

    Line-ups that share dice must name different groups, so that no host meets those dice twice.
    """


class Unit(msgspec.Struct, frozen=True, tag=True):
    """A worker's task of playing some deals, with the table, bots and limits needed to do so."""

    table: Table
    entrants: tuple[Entrant, ...]
    conditions: Conditions
    deals: list[Deals]
    at_once: int = sys.maxsize
    """The most matches to have in progress at once."""
    at_once_per_host: int = sys.maxsize
    """The most matches to have in progress at once for each host that plays in them."""
    keeps_hosts: bool = True
    """Whether each entrant has a host for every seat, and those stay running for later units.

    If not, the rotations are played in turn on new hosts, which takes less memory and more time.
    """
    memory: int = 0
    """The bytes to reserve for one rotation's hosts. It is 0 if the unit keeps its hosts."""
    scheduled: bool = False
    """Whether the unit is part of a schedule, so that later units are likely to reuse its hosts."""
    only_rotation: int | None = None
    """The single rotation to play, or None to play them all.

    This is for matches that are not rated. Each entrant then needs only one host.
    """
    allowance: float = math.inf
    """The seconds that any one bot may take over the unit. After that, the unit is abandoned."""


class Pace(msgspec.Struct, frozen=True, array_like=True):
    """The measured time and memory that one entrant needs, by which later units are sized."""

    seconds: float
    """The seconds that the bot takes in one match, with the referee's work and any reloading."""
    memory: int
    """The resident bytes of the bot's largest host process."""
    startup: float = 0.0
    """The seconds to start a new host for the bot, including what it loads on its first move."""


class Played(msgspec.Struct, tag=True):
    """A worker's result for one unit: the finished matches, and each bot's pace and output."""

    table: str
    """The table's name, which in a league is the division's."""
    rows: list[MatchRow]
    """One row for each match. A deal has all its rotations or none, unless `only_rotation`."""
    paces: dict[str, Pace]
    output: dict[str, bytes]
    """What each bot printed, by the bot's name."""
    seconds: dict[str, float] = {}
    """The wall-clock time that each bot took over the whole unit, loading included."""
    overran: str | None = None
    """The bot that used up the unit's `allowance`, if one did. There are then no rows."""


def play_unit(unit: Unit, pool: HostPool) -> Played:
    """Play one worker task's matches with the pool's bot processes, and return them as rows.

    The matches of a set of dice are left out if one of their bots has already had too many serious
    faults in this task.
    """
    timesheet = pool.timesheet = Timesheet(pool.heartbeat, unit.allowance)
    try:
        # The garbage collector resumes only once the matches are freed, so it never scans them.
        with _collector_paused():
            deals, paces = _play_deals(unit, pool)
    except Overran as overran:
        return Played(unit.table.name, [], {}, pool.take_output(), timesheet.seconds, overran.bot)
    finally:
        pool.timesheet = Timesheet(pool.heartbeat)
    if not unit.scheduled:
        pool.keep_at_most(_SPARE_HOSTS)
    for bot in timesheet.reloading.keys() & paces.keys():
        matches = sum(len(deal.rows) for deal in deals if bot in deal.line.bots)
        seconds = paces[bot].seconds + timesheet.reloading[bot] / matches
        paces[bot] = msgspec.structs.replace(paces[bot], seconds=seconds)
    rows = [row for deal in deals for row in deal.rows]
    return Played(unit.table.name, rows, paces, pool.take_output(), timesheet.seconds)


class _Deal(NamedTuple):
    """One set of dice in a worker's task, which collects the results of its matches."""

    line: Deals
    number: int
    rows: list[MatchRow]
    """The rows of the rotations that have been played so far."""
    faults: list[tuple[str, Fault]]
    """The faults in those rotations, as (bot name, fault) pairs."""


def _play_deals(unit: Unit, pool: HostPool) -> tuple[list[_Deal], dict[str, Pace]]:
    """Play a unit's deals, and return the whole ones with the bots' measured time and memory."""
    deals = [_Deal(line, number, [], []) for line in unit.deals for number in line.numbers]
    paces: defaultdict[str, list[Pace]] = defaultdict(list)
    for rotations in _rotations_on_the_same_hosts(unit, pool):
        played: list[_Deal] = []
        strikes = Strikes(unit.conditions.limits.strikes)
        with pool.batch():
            for batch in _batches(deals, unit, len(rotations)):
                due = [deal for deal in batch if not strikes.any_out(deal.line.bots)]
                done, measured = _play_batch(unit, pool, due, rotations)
                strikes.add(each for deal in done for each in deal.faults)
                played += done
                for bot, pace in measured.items():
                    paces[bot].append(pace)
        deals = played  # a deal that missed a rotation can never be whole
    return deals, {bot: _overall(measured) for bot, measured in paces.items()}


def _rotations_on_the_same_hosts(unit: Unit, pool: HostPool) -> Iterator[Sequence[int]]:
    """Yield the groups of rotations to play together, and end the hosts that may not go on."""
    only = unit.only_rotation
    rotations = range(unit.table.players) if only is None else [only]
    if unit.keeps_hosts:
        yield rotations
        return
    for rotation in rotations:
        pool.keep_at_most(0)
        yield [rotation]
    pool.keep_at_most(0)


def _batches(deals: list[_Deal], unit: Unit, rotations: int) -> Iterator[list[_Deal]]:
    """Split the deals into runs to play side by side, this many rotations at a time."""
    batch: list[_Deal] = []
    bots: set[str] = set()
    most = max(unit.at_once // rotations, 1)
    for deal in deals:
        bots.update(deal.line.bots)
        # Each rotation adds one match to a deal, and one host to a bot.
        if len(batch) >= min(most, unit.at_once_per_host * len(bots)):
            yield batch
            batch, bots = [], set(deal.line.bots)
        batch.append(deal)
    if batch:
        yield batch


def _play_batch(
    unit: Unit, pool: HostPool, deals: list[_Deal], rotations: Sequence[int]
) -> tuple[list[_Deal], dict[str, Pace]]:
    """Play these rotations of the deals side by side, and add each match's result to its deal.

    Return the deals that were played, and the bots' measured time and memory. A deal is dropped if
    one of its bots has had too many serious faults.
    """
    entrants = {entrant.name: entrant for entrant in unit.entrants}
    referee = Referee(pool, *unit.table.game_and_rules(), unit.conditions)

    @cache
    def queues(bots: tuple[str, ...], group: str | None, rotation: int) -> list[HostQueue]:
        return [
            referee.queue(entrants[bot], seat if unit.keeps_hosts else "any seat", group)
            for seat, bot in enumerate(seated(bots, rotation))
        ]

    batch = []
    for line, number, _, _ in deals:
        key = deal_key(line.dice, number)
        batch.append([referee.seat(key, queues(line.bots, line.hosts, r)) for r in rotations])
    done = referee.play(batch, unit.conditions.limits.strikes, [deal.faults for deal in deals])
    for (line, number, rows, faults), matches in compress(zip(deals, batch, strict=True), done):
        for rotation, match in zip(rotations, matches, strict=True):
            work = [(seat.decisions, seat.seconds) for seat in match.seats]
            rows.append(row_of(match, line.lineup, number, rotation, work))
            if match.faults:
                faults += match.faults_by_bot()
    paces = _paces([*chain(*compress(batch, done))])
    for match in chain(*batch):
        match.seats.clear()  # break the match-seat reference cycle, so both are freed at once
    return [*compress(deals, done)], paces


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Turn off Python's cyclic garbage collector for the length of the block.

    A batch of matches holds many live objects, which are slow to scan, and leaves no cycles.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _paces(matches: list[HostedMatch]) -> dict[str, Pace]:
    """Estimate each entrant's time and memory needs from a sample of at most 200 of the matches."""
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


def _overall(paces: list[Pace]) -> Pace:
    """Combine a bot's paces in several batches: its mean time, and the most that a host needed."""
    seconds, memory, startup = zip(*map(msgspec.structs.astuple, paces), strict=True)
    return Pace(fmean(seconds), max(memory), max(startup))
