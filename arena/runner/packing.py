"""Cutting a large field's deals into units that are played one rotation at a time.

Such a unit starts new hosts for each rotation, so it takes as many deals as it can among as few
entrants as it can, from anywhere in the schedule. It may take other workers' memory and leave them
idle: twice the entrants make sixteen times the tables of four.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from arena.runner.sizes import GiveUp, Member, UnitSize, members_of, seconds_a_deal, weight
from arena.runner.units import Deals, Pace

_PLAY_TO_STARTUP = 30  # a new host is also slow for a while, and a first pace is too high
MOST_SECONDS = 300
_MOST_MATCHES = 200_000
_LAST_ROUND_STRETCH = 1.5


class Packer:
    def __init__(self, work: Iterable[Deals], paces: Mapping[str, Pace], size: UnitSize) -> None:
        self._left = dict(enumerate(work))
        """By their position in the schedule."""
        self._paces, self._size = paces, size
        self._positions: defaultdict[Member, list[int]] = defaultdict(list)
        for position, deals in self._left.items():
            for member in members_of(deals):
                self._positions[member].append(position)
            self._players = len(deals.bots)

    def packs(self, give_up: GiveUp) -> Iterator[list[Deals]]:
        """In rounds of one for each worker. The last is shared evenly, so that none stands idle."""
        size = self._size
        while left := {n: deals for n, deals in self._left.items() if not give_up(deals)}:
            self._left, paces = left, dict(self._paces)
            seconds = sum(len(d.numbers) * seconds_a_deal(d, paces) for d in left.values())
            entrants = {(bot, None) for bot, _ in self._positions}
            workers = min(max(size.pooled_memory // weight(entrants, paces), 1), size.workers)
            share = max(seconds / workers, size.seconds)
            is_last = share <= _LAST_ROUND_STRETCH * self._worthwhile(self._positions)
            for _ in range(workers):
                if self._left:
                    yield self._pack(paces, share if is_last else None)

    def _pack(self, paces: Mapping[str, Pace], share: float | None) -> list[Deals]:
        """Take deals for `share` seconds, or else until their hosts are worth starting."""
        taken: dict[int, Deals] = {}
        seconds, room = 0.0, _MOST_MATCHES // self._players
        for members, positions in self._gather():
            enough = share or self._worthwhile(members)
            for position in positions:
                deals = self._left[position]
                cost = seconds_a_deal(deals, paces)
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

    def _gather(self) -> Iterator[tuple[set[Member], list[int]]]:
        """Begin with the first line-up, and add whoever comes nearest to completing most others.

        After each, gives the members so far and the line-ups that have just become complete.
        """
        first = sorted(members_of(next(iter(self._left.values()))))
        members: set[Member] = set()
        wanted: Counter[Member] = Counter()
        while member := first.pop() if first else self._most_wanted(wanted, members):
            members.add(member)
            del wanted[member]
            complete = []
            for position in filter(self._left.__contains__, self._positions[member]):
                absent = members_of(self._left[position]) - members
                complete += [] if absent else [position]
                for other in absent:
                    wanted[other] += 8 ** (self._players - len(absent))
            yield members, complete

    def _most_wanted(self, wanted: Counter[Member], members: set[Member]) -> Member | None:
        """Of those that there is room for."""
        paces, size = self._paces, self._size
        room = size.pooled_memory - weight(members, paces) if len(members) < size.hosts else 0
        ranked = sorted(wanted, key=lambda member: (-wanted[member], member[0]))
        return next((member for member in ranked if weight([member], paces) <= room), None)

    def _worthwhile(self, members: Iterable[Member]) -> float:
        """The seconds of play beside which starting these members' hosts costs little."""
        size = self._size
        each = (
            size.seconds_per_host + _PLAY_TO_STARTUP * self._paces[m[0]].startup for m in members
        )
        return min(size.seconds + self._players * sum(each), MOST_SECONDS)


def _in_order(taken: dict[int, Deals]) -> list[Deals]:
    return [taken[position] for position in sorted(taken)]
