"""Cutting a division's deals into units, the batches that workers play as single tasks.

A unit should be big enough that each message to a bot's process covers many matches, and small
enough that an interruption loses little. Units are normally filled in schedule order and played by
seat. When that would need too many hosts, `packing` chooses the deals, and the units are played by
rotation. The module `units` describes both ways.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from msgspec.structs import replace

from arena.hosting.pool import Conditions
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.runner.packing import MOST_SECONDS, Packer
from arena.runner.sizes import Member, ShouldSkip, members_of, memory_of, seconds_per_deal
from arena.runner.sizes import UnitSize as UnitSize
from arena.runner.units import Deals, Pace, Unit

_MOST_HOSTS_BY_SEAT = 96
"""The most hosts for which a field is still played by seat, at tables of three or more.

At such tables neighbouring line-ups have few entrants in common, so hosts are seldom reused.
"""
_LINEUPS_AT_ONCE = 50_000
"""How many `Deals` of a large field are read ahead and packed together, which bounds memory use."""


@dataclass(frozen=True)
class Batcher:
    """Splits one division's matches into tasks for workers, sized by how fast its bots play."""

    table: Table
    entrants: Mapping[str, Entrant]
    conditions: Conditions
    paces: dict[str, Pace]
    """Each entrant's measured time and memory, by name.

    The caller should update this as results come in: units are made lazily, and each is sized by
    the latest figures.
    """

    def units(
        self, work: Iterable[Deals], size: UnitSize, skip: ShouldSkip = lambda deals: False
    ) -> Iterator[Unit]:
        """Yield worker tasks for the matches in `work`, except those for which `skip` is true."""
        work = (deals for deals in work if deals.numbers)
        if self._all_fit_by_seat(size):
            yield from self._by_seat(work, size, skip)
            return
        while some := list(islice(work, _LINEUPS_AT_ONCE)):
            members: set[Member] = {(bot, None) for deals in some for bot in deals.bots}
            cut = self._by_rotation if self._too_many_by_seat(members, size) else self._by_seat
            yield from cut(some, size, skip)

    def is_best_taken_whole(self, matches: int, size: UnitSize) -> bool:
        """Return whether to play this many matches in one pass, to save restarting bots' processes.

        That is so when there are too many bots to keep their processes running between passes, and
        the matches will take only a few minutes.
        """
        if self._all_fit_by_seat(size):
            return False
        each = self.table.players * fmean(pace.seconds for pace in self.paces.values())
        return matches * each <= size.workers * MOST_SECONDS

    def _all_fit_by_seat(self, size: UnitSize) -> bool:
        """Return whether one worker has room to run a process per seat for every bot at once."""
        return not self._too_many_by_seat({(name, None) for name in self.paces}, size)

    def _too_many_by_seat(self, members: set[Member], size: UnitSize) -> bool:
        """Return whether a process per seat for each of these bots is too much for one worker."""
        if not size.workers:  # a cluster
            return False
        players = self.table.players
        hosts, memory = players * len(members), players * memory_of(members, self.paces)
        if len(members) <= players:  # just one table, so only a real lack of memory counts
            return memory > size.machine_memory / size.workers
        most = min(size.hosts, _MOST_HOSTS_BY_SEAT) if players > 2 else size.hosts
        return hosts > most or memory > size.memory

    def _by_rotation(self, work: list[Deals], size: UnitSize, skip: ShouldSkip) -> Iterator[Unit]:
        """Yield worker tasks for when there are too many bots to keep all their processes running.

        Each task has many matches among few bots, and plays one rotation of the seats at a time.
        """
        for deals in Packer(work, self.paces, size).packs(skip):
            members = set().union(*map(members_of, deals))
            at_once = min(size.matches, size.matches_per_host * len(members))
            yield replace(
                self._unit(deals, size), by_rotation=at_once, memory=memory_of(members, self.paces)
            )

    def _by_seat(self, work: Iterable[Deals], size: UnitSize, skip: ShouldSkip) -> Iterator[Unit]:
        """Yield worker tasks filled in schedule order, in which each bot has a process per seat."""
        builder = _UnitBuilder(self.paces, size)
        for rest in work:
            while rest.numbers and not skip(rest):
                if room := builder.room_for(rest):
                    builder.add(replace(rest, numbers=rest.numbers[:room]))
                    rest = replace(rest, numbers=rest.numbers[room:])
                else:
                    yield self._unit(builder.deals, size)
                    builder = _UnitBuilder(self.paces, size)
        if builder.deals:
            yield self._unit(builder.deals, size)

    def _unit(self, deals: list[Deals], size: UnitSize) -> Unit:
        names = sorted({bot for some in deals for bot in some.bots})
        entrants = tuple(self.entrants[name] for name in names)
        unit = Unit(self.table, entrants, self.conditions, deals, scheduled=True)
        is_single = len(deals) == len(deals[0].numbers) == 1
        return unit if is_single else replace(unit, allowance=size.allowance)


class _UnitBuilder:
    """Collects matches for one worker task, with running totals of their time and memory.

    It counts a process per seat for each bot.
    """

    def __init__(self, paces: Mapping[str, Pace], size: UnitSize) -> None:
        self.deals: list[Deals] = []
        self._paces, self._size = paces, size
        self._members: set[Member] = set()
        """The (bot, host group) pairs in the unit so far. Each needs a host for every seat."""
        self._seconds = 0.0
        self._matches = self._memory = 0

    def room_for(self, deals: Deals) -> int:
        """Return how many of these sets of dice fit in the task: at least one if it is empty."""
        size, players = self._size, len(deals.bots)
        new = members_of(deals) - self._members
        hosts = players * (len(self._members) + len(new))
        memory = self._memory + players * memory_of(new, self._paces)
        if self.deals and new and (hosts > size.hosts or memory > size.memory):
            return 0
        seconds = size.seconds + size.seconds_per_host * hosts - self._seconds
        matches = min(size.matches, size.matches_by_seat, size.matches_per_host * hosts)
        room = min(
            int(seconds / seconds_per_deal(deals, self._paces)),
            (matches - self._matches) // players,
        )
        return max(room, 0 if self.deals else 1)

    def add(self, deals: Deals) -> None:
        new = members_of(deals) - self._members
        self.deals.append(deals)
        self._members |= new
        self._memory += len(deals.bots) * memory_of(new, self._paces)
        self._seconds += len(deals.numbers) * seconds_per_deal(deals, self._paces)
        self._matches += len(deals.numbers) * len(deals.bots)
