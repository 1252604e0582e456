"""Turning a division's deals into units, the batches that workers play as single tasks.

This module reads the schedule ahead, and decides whether a worker has room to keep its hosts (the
bots' processes) running from one unit to the next. `packing` chooses each unit's deals.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from arena.hosting.pool import Conditions
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.runner.packing import MOST_SECONDS, Packer
from arena.runner.sizes import Member, ShouldSkip, members_of, memory_of
from arena.runner.sizes import UnitSize as UnitSize
from arena.runner.units import Deals, Pace, Unit

_MOST_HOSTS_KEPT = 96
"""The most hosts that a worker keeps running for one division, at tables of three or more.

At such tables neighbouring line-ups have few entrants in common, so hosts are seldom reused.
"""
_DEALS_AHEAD, _DEALS_AHEAD_IN_A_LARGE_FIELD = 5000, 200_000
"""How many deals are read ahead and packed together. With more, fewer hosts need to start."""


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
        ahead = _DEALS_AHEAD if self._can_keep_all_hosts(size) else _DEALS_AHEAD_IN_A_LARGE_FIELD
        while some := list(_at_least(ahead, work)):
            bots: set[Member] = {(bot, None) for deals in some for bot in deals.bots}
            keeps_hosts = self._can_keep_hosts(bots, size)
            for pack in Packer(some, self.paces, size, keeps_hosts).packs(skip):
                yield self._unit(pack, size, keeps_hosts)

    def is_best_taken_whole(self, matches: int, size: UnitSize) -> bool:
        """Return whether to play this many matches in one pass, to save restarting bots' processes.

        That is so when there are too many bots to keep their processes running between passes, and
        the matches will take only a few minutes.
        """
        if self._can_keep_all_hosts(size):
            return False
        each = self.table.players * fmean(pace.seconds for pace in self.paces.values())
        return matches * each <= size.workers * MOST_SECONDS

    def _can_keep_all_hosts(self, size: UnitSize) -> bool:
        return self._can_keep_hosts({(name, None) for name in self.paces}, size)

    def _can_keep_hosts(self, members: set[Member], size: UnitSize) -> bool:
        """Return whether one worker has room to run a host for each of these bots in each seat."""
        if not size.workers:  # a cluster
            return True
        players = self.table.players
        hosts, memory = players * len(members), players * memory_of(members, self.paces)
        if len(members) <= players:  # just one table, so only a real lack of memory counts
            return memory <= size.machine_memory / size.workers
        most = min(size.hosts, _MOST_HOSTS_KEPT) if players > 2 else size.hosts
        return hosts <= most and memory <= size.memory

    def _unit(self, deals: list[Deals], size: UnitSize, keeps_hosts: bool) -> Unit:
        members = set().union(*map(members_of, deals))
        is_single = len(deals) == len(deals[0].numbers) == 1
        return Unit(
            self.table,
            tuple(self.entrants[name] for name in sorted({bot for bot, _ in members})),
            self.conditions,
            deals,
            at_once=size.matches,
            at_once_per_host=size.matches_per_host,
            keeps_hosts=keeps_hosts,
            memory=0 if keeps_hosts else memory_of(members, self.paces),
            scheduled=True,
            allowance=math.inf if is_single else size.allowance,
        )


def _at_least(count: int, work: Iterator[Deals]) -> Iterator[Deals]:
    """Yield the next items of `work`, until they hold `count` deals or there are no more."""
    while count > 0 and (deals := next(work, None)):
        count -= len(deals.numbers)
        yield deals
