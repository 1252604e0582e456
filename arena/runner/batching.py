"""Cutting a division's deals into units: big enough to batch well, small enough to lose."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from msgspec.structs import replace

from arena.hosting.pool import Conditions
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.runner.packing import MOST_SECONDS, Packer
from arena.runner.sizes import GiveUp, Member, members_of, seconds_a_deal, weight
from arena.runner.sizes import UnitSize as UnitSize
from arena.runner.units import Deals, Pace, Unit

_MOST_HOSTS_BY_SEAT = 96
"""Beyond two seats, where neighbouring line-ups have few entrants in common."""
_LINEUPS_IN_SIGHT = 50_000


@dataclass(frozen=True)
class Batcher:
    table: Table
    entrants: Mapping[str, Entrant]
    conditions: Conditions
    paces: dict[str, Pace]
    """Update it as results come in: units are made lazily, each sized by the pace so far."""

    def units(
        self, work: Iterable[Deals], size: UnitSize, give_up: GiveUp = lambda deals: False
    ) -> Iterator[Unit]:
        work = (deals for deals in work if deals.numbers)
        if self._all_fit_by_seat(size):
            yield from self._by_seat(work, size, give_up)
            return
        while some := list(islice(work, _LINEUPS_IN_SIGHT)):
            members: set[Member] = {(bot, None) for deals in some for bot in deals.bots}
            cut = self._by_rotation if self._too_many_by_seat(members, size) else self._by_seat
            yield from cut(some, size, give_up)

    def is_best_taken_whole(self, matches: int, size: UnitSize) -> bool:
        """Whether this much is soon played, and each part of it would start every host anew."""
        if self._all_fit_by_seat(size):
            return False
        each = self.table.players * fmean(pace.seconds for pace in self.paces.values())
        return matches * each <= size.workers * MOST_SECONDS

    def _all_fit_by_seat(self, size: UnitSize) -> bool:
        return not self._too_many_by_seat({(name, None) for name in self.paces}, size)

    def _too_many_by_seat(self, members: set[Member], size: UnitSize) -> bool:
        """Whether a worker should not keep a host in every seat for each of these."""
        if not size.workers:
            return False
        players = self.table.players
        hosts, memory = players * len(members), players * weight(members, self.paces)
        if len(members) <= players:
            return memory > size.machine_memory / size.workers
        most = min(size.hosts, _MOST_HOSTS_BY_SEAT) if players > 2 else size.hosts
        return hosts > most or memory > size.memory

    def _by_rotation(self, work: list[Deals], size: UnitSize, give_up: GiveUp) -> Iterator[Unit]:
        for deals in Packer(work, self.paces, size).packs(give_up):
            members = set().union(*map(members_of, deals))
            at_once = min(size.matches, size.matches_per_host * len(members))
            yield replace(
                self._unit(deals), by_rotation=at_once, memory=weight(members, self.paces)
            )

    def _by_seat(self, work: Iterable[Deals], size: UnitSize, give_up: GiveUp) -> Iterator[Unit]:
        draft = _Draft(self.paces, size)
        for rest in work:
            while rest.numbers and not give_up(rest):
                if room := draft.room_for(rest):
                    draft.add(replace(rest, numbers=rest.numbers[:room]))
                    rest = replace(rest, numbers=rest.numbers[room:])
                else:
                    yield self._unit(draft.deals)
                    draft = _Draft(self.paces, size)
        if draft.deals:
            yield self._unit(draft.deals)

    def _unit(self, deals: list[Deals]) -> Unit:
        names = sorted({bot for some in deals for bot in some.bots})
        entrants = tuple(self.entrants[name] for name in names)
        return Unit(self.table, entrants, self.conditions, deals, scheduled=True)


class _Draft:
    """A unit that is being filled."""

    def __init__(self, paces: Mapping[str, Pace], size: UnitSize) -> None:
        self.deals: list[Deals] = []
        self._paces, self._size = paces, size
        self._members: set[Member] = set()
        """Each has a host in every seat."""
        self._seconds = 0.0
        self._matches = self._memory = 0

    def room_for(self, deals: Deals) -> int:
        """How many of these deals fit. An empty unit takes at least one."""
        size, players = self._size, len(deals.bots)
        new = members_of(deals) - self._members
        hosts = players * (len(self._members) + len(new))
        memory = self._memory + players * weight(new, self._paces)
        if self.deals and new and (hosts > size.hosts or memory > size.memory):
            return 0
        seconds = size.seconds + size.seconds_per_host * hosts - self._seconds
        matches = min(size.matches, size.matches_by_seat, size.matches_per_host * hosts)
        room = min(
            int(seconds / seconds_a_deal(deals, self._paces)), (matches - self._matches) // players
        )
        return max(room, 0 if self.deals else 1)

    def add(self, deals: Deals) -> None:
        new = members_of(deals) - self._members
        self.deals.append(deals)
        self._members |= new
        self._memory += len(deals.bots) * weight(new, self._paces)
        self._seconds += len(deals.numbers) * seconds_a_deal(deals, self._paces)
        self._matches += len(deals.numbers) * len(deals.bots)
