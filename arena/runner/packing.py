"""Grouping a large field's deals into units that are played one rotation at a time.

Such a unit starts new hosts (bot processes) for each rotation. To make that cost worthwhile, it
takes as many deals as it can among as few entrants as it can, from anywhere in the schedule.

A unit may use other workers' share of memory and leave those workers idle. That pays, because twice
as many entrants can fill about sixteen times as many four-seat line-ups.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from arena.runner.sizes import Member, ShouldSkip, UnitSize, members_of, memory_of, seconds_per_deal
from arena.runner.units import Deals, Pace

_PLAY_TO_STARTUP = 30
"""The seconds of play that a unit aims to hold for each second spent starting hosts.

The ratio is high because a new host also runs slowly for a while, and because the first measure of
a bot's pace overestimates how long its matches take.
"""
MOST_SECONDS = 300
"""The cap on the playing time that a unit aims for, since an interruption loses the whole unit."""
_MOST_MATCHES = 200_000
_LAST_ROUND_STRETCH = 1.5
"""How many times its usual length a unit may run, if that finishes the work in this round."""


class Packer:
    """Groups matches into worker tasks that each involve few bots, so that few processes start."""

    def __init__(self, work: Iterable[Deals], paces: Mapping[str, Pace], size: UnitSize) -> None:
        self._left = dict(enumerate(work))
        """The deals that are not yet in a pack, keyed by their position in the schedule."""
        self._paces, self._size = paces, size
        self._positions: defaultdict[Member, list[int]] = defaultdict(list)
        """For each member (bot and host group), the schedule positions of its line-ups."""
        for position, deals in self._left.items():
            for member in members_of(deals):
                self._positions[member].append(position)
            self._players = len(deals.bots)

    def packs(self, skip: ShouldSkip) -> Iterator[list[Deals]]:
        """Yield the matches for each worker task in turn, without those for which `skip` is true.

        Tasks are made in rounds of one for each worker. The last round shares the remaining work
        evenly, so that no worker stands idle.
        """
        size = self._size
        while left := {n: deals for n, deals in self._left.items() if not skip(deals)}:
            self._left, paces = left, dict(self._paces)
            seconds = sum(len(d.numbers) * seconds_per_deal(d, paces) for d in left.values())
            entrants = {(bot, None) for bot, _ in self._positions}
            # Plan for only as many workers as could each run a host for every entrant.
            workers = min(max(size.pooled_memory // memory_of(entrants, paces), 1), size.workers)
            share = max(seconds / workers, size.seconds)
            is_last = share <= _LAST_ROUND_STRETCH * self._worthwhile_seconds(self._positions)
            for _ in range(workers):
                if self._left:
                    yield self._pack(paces, share if is_last else None)

    def _pack(self, paces: Mapping[str, Pace], share: float | None) -> list[Deals]:
        """Remove and return about `share` seconds' worth of the remaining matches, for one task.

        If `share` is None, take enough play to make starting the bots' processes worthwhile.
        """
        taken: dict[int, Deals] = {}
        seconds, room = 0.0, _MOST_MATCHES // self._players
        for members, positions in self._grow_members():
            enough = share or self._worthwhile_seconds(members)
            for position in positions:
                deals = self._left[position]
                cost = seconds_per_deal(deals, paces)
                count = min(int((enough - seconds) / cost) + 1, room, len(deals.numbers))
                taken[position] = replace(deals, numbers=deals.numbers[:count])
                if rest := deals.numbers[count:]:
                    self._left[position] = replace(deals, numbers=rest)
                else:
                    del self._left[position]
                seconds, room = seconds + count * cost, room - count
                if seconds >= enough or not room:
                    return _in_order(taken)
        return _in_order(taken)

    def _grow_members(self) -> Iterator[tuple[set[Member], list[int]]]:
        """Choose the bots for one worker task one by one, so that few bots cover many matches.

        Start with the bots of the first remaining table, and then add whichever bot comes nearest
        to completing the most other tables. After each addition, yield the bots so far and the
        schedule positions of the tables that they have just completed.
        """
        first = sorted(members_of(next(iter(self._left.values()))))
        members: set[Member] = set()
        wanted: Counter[Member] = Counter()
        while member := first.pop() if first else self._next_member(wanted, members):
            members.add(member)
            del wanted[member]
            complete = []
            for position in filter(self._left.__contains__, self._positions[member]):
                absent = members_of(self._left[position]) - members
                complete += [] if absent else [position]
                for other in absent:
                    # A line-up counts eight times as much for each bot that is already in.
                    wanted[other] += 8 ** (self._players - len(absent))
            yield members, complete

    def _next_member(self, wanted: Counter[Member], members: set[Member]) -> Member | None:
        """Return the next bot to add to a worker task: the most wanted one that fits, or None."""
        paces, size = self._paces, self._size
        room = size.pooled_memory - memory_of(members, paces) if len(members) < size.hosts else 0
        ranked = sorted(wanted, key=lambda member: (-wanted[member], member[0]))
        return next((member for member in ranked if memory_of([member], paces) <= room), None)

    def _worthwhile_seconds(self, members: Iterable[Member]) -> float:
        """Return how many seconds a task must play for starting its bots to be a small cost."""
        size = self._size
        each = (
            size.seconds_per_host + _PLAY_TO_STARTUP * self._paces[m[0]].startup for m in members
        )
        return min(size.seconds + self._players * sum(each), MOST_SECONDS)


def _in_order(taken: dict[int, Deals]) -> list[Deals]:
    return [taken[position] for position in sorted(taken)]
