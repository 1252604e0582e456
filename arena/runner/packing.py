"""Cutting deals into units, the batches that workers play as single tasks.

A unit should be big enough that each message to a host (a bot's process) covers many matches, and
that starting its hosts is a small cost. It should be small enough that an interruption loses
little. So it takes as many deals as it can among as few entrants as it can.

A unit that does not keep its hosts may use other workers' share of memory and leave those workers
idle. That pays, because twice as many entrants can fill about sixteen times as many four-seat
line-ups.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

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
_ROUNDING = 1e-7  # seconds, so that a rounding error does not leave the last deal over


class Packer:
    """Groups matches into worker tasks that each involve few bots, so that few processes start.

    `keeps_hosts` says whether the workers will keep a host running for each entrant and seat.
    """

    def __init__(
        self,
        work: Iterable[Deals],
        paces: Mapping[str, Pace],
        size: UnitSize,
        keeps_hosts: bool = False,
    ) -> None:
        self._left = dict(enumerate(work))
        """The deals that are not yet in a pack, keyed by their position in the schedule."""
        self._paces, self._size, self._keeps_hosts = paces, size, keeps_hosts
        self._members = {position: members_of(deals) for position, deals in self._left.items()}
        self._positions: defaultdict[Member, list[int]] = defaultdict(list)
        """For each member (bot and host group), the schedule positions of its line-ups."""
        for position, members in self._members.items():
            for member in members:
                self._positions[member].append(position)
        self._players = players = len(self._left[0].bots)
        self._most_members = size.hosts // players if keeps_hosts else size.hosts
        self._most_memory = size.memory // players if keeps_hosts else size.pooled_memory
        self._most_deals = max((size.matches if keeps_hosts else _MOST_MATCHES) // players, 1)

    def packs(self, skip: ShouldSkip) -> Iterator[list[Deals]]:
        """Yield the matches for each worker task in turn, without those for which `skip` is true.

        Tasks are made in rounds of one for each worker. The last round shares the remaining work
        evenly, so that no worker stands idle.
        """
        size, entrants = self._size, {(bot, None) for bot, _ in self._positions}
        while self._left:
            paces = dict(self._paces)
            seconds = _seconds_of(self._left.values(), paces)
            longest = _LAST_ROUND_STRETCH * self._worthwhile_seconds(entrants)
            workers = max(size.workers, 1)
            if not self._keeps_hosts:  # plan for as many as could each run a host for every entrant
                workers = min(max(size.pooled_memory // memory_of(entrants, paces), 1), workers)
            for idle in range(workers, 0, -1):
                share = max(seconds / idle, size.seconds) + _ROUNDING
                aim = share if share <= longest else None
                if self._left and (pack := self._pack(paces, aim, skip)):
                    seconds -= _seconds_of(pack, paces)
                    yield pack

    def _pack(self, paces: Mapping[str, Pace], aim: float | None, skip: ShouldSkip) -> list[Deals]:
        """Remove and return up to `aim` seconds' worth of the remaining matches, for one task.

        If `aim` is None, take enough play to make the task's fixed costs worthwhile. A task has at
        least one deal, however slow.
        """
        taken: dict[int, Deals] = {}
        seconds, room = 0.0, self._most_deals
        for members, positions in self._grow_members():
            enough = aim or self._worthwhile_seconds(members)
            for position in positions:
                if skip(deals := self._left[position]):
                    del self._left[position]
                    continue
                cost = seconds_per_deal(deals, paces)
                count = max(int(min((enough - seconds) / cost, room)), 0 if taken else 1)
                if numbers := deals.numbers[:count]:
                    taken[position] = replace(deals, numbers=numbers)
                if rest := deals.numbers[count:]:
                    self._left[position] = replace(deals, numbers=rest)
                    return _in_order(taken)
                del self._left[position]
                seconds, room = seconds + len(numbers) * cost, room - len(numbers)
        return _in_order(taken)

    def _grow_members(self) -> Iterator[tuple[set[Member], list[int]]]:
        """Choose the bots for one worker task one by one, so that few bots cover many matches.

        Start with the bots of the first remaining table, and then add whichever bot comes nearest
        to completing the most other tables. After each addition, yield the bots so far and the
        schedule positions of the tables that they have just completed.
        """
        first = sorted(self._members[next(iter(self._left))])
        members: set[Member] = set()
        wanted: Counter[Member] = Counter()
        while member := first.pop() if first else self._next_member(wanted, members):
            members.add(member)
            del wanted[member]
            complete = []
            for position in filter(self._left.__contains__, self._positions[member]):
                absent = self._members[position] - members
                complete += [] if absent else [position]
                for other in absent:
                    # A line-up counts eight times as much for each bot that is already in.
                    wanted[other] += 8 ** (self._players - len(absent))
            yield members, complete

    def _next_member(self, wanted: Counter[Member], members: set[Member]) -> Member | None:
        """Return the next bot to add to a worker task: the most wanted one that fits, or None."""
        if len(members) >= self._most_members:
            return None
        room = self._most_memory - memory_of(members, self._paces)
        ranked = sorted(wanted, key=lambda member: (-wanted[member], member[0]))
        return next((each for each in ranked if memory_of([each], self._paces) <= room), None)

    def _worthwhile_seconds(self, members: Collection[Member]) -> float:
        """Return how long a task must play for its messages and new hosts to be a small cost."""
        seconds = self._size.seconds_per_host * len(members)
        if not self._keeps_hosts:
            seconds += _PLAY_TO_STARTUP * sum(self._paces[bot].startup for bot, _ in members)
        return min(self._size.seconds + self._players * seconds, MOST_SECONDS)


def _seconds_of(work: Iterable[Deals], paces: Mapping[str, Pace]) -> float:
    return sum(len(deals.numbers) * seconds_per_deal(deals, paces) for deals in work)


def _in_order(taken: dict[int, Deals]) -> list[Deals]:
    return [taken[position] for position in sorted(taken)]
