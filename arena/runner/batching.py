"""Cutting a division's deals into units: big enough to batch well, small enough to lose."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from arena.hosting.pool import Conditions, own_memory
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.runner.units import Deals, Pace, Unit


@dataclass(frozen=True)
class UnitSize:
    """The most that a unit may hold."""

    hosts: int
    memory: int
    matches: int = 2000
    matches_per_host: int = 64
    """Fewer make short messages, and more fall out of the processor's cache between moves."""
    seconds: float = 0.8
    seconds_per_host: float = 0.05
    """A unit with many hosts needs many matches, or each message would carry only one view."""


@dataclass(frozen=True)
class Batcher:
    table: Table
    entrants: Mapping[str, Entrant]
    conditions: Conditions
    paces: dict[str, Pace]
    """Update it as results come in: units are made lazily, each sized by the pace so far."""

    def units(
        self,
        work: Iterable[Deals],
        size: UnitSize,
        give_up: Callable[[Deals], bool] = lambda deals: False,
    ) -> Iterator[Unit]:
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
        return Unit(self.table, tuple(self.entrants[n] for n in names), self.conditions, deals)


class _Draft:
    """A unit that is being filled."""

    def __init__(self, paces: Mapping[str, Pace], size: UnitSize) -> None:
        self.deals: list[Deals] = []
        self._paces, self._size = paces, size
        self._members: set[tuple[str, str | None]] = set()
        """Each has a host in every seat."""
        self._seconds = 0.0
        self._matches = self._memory = 0

    def room_for(self, deals: Deals) -> int:
        """How many of these deals fit. An empty unit takes at least one."""
        size, players = self._size, len(deals.bots)
        new = self._newcomers(deals)
        hosts = players * (len(self._members) + len(new))
        memory = self._memory + players * self._weight(new)
        if self.deals and new and (hosts > size.hosts or memory > size.memory):
            return 0
        seconds = size.seconds + size.seconds_per_host * hosts - self._seconds
        matches = min(size.matches, size.matches_per_host * hosts) - self._matches
        room = min(int(seconds / self._cost(deals.bots)), matches // players)
        return max(room, 0 if self.deals else 1)

    def add(self, deals: Deals) -> None:
        new = self._newcomers(deals)
        self.deals.append(deals)
        self._members |= new
        self._memory += len(deals.bots) * self._weight(new)
        self._seconds += len(deals.numbers) * self._cost(deals.bots)
        self._matches += len(deals.numbers) * len(deals.bots)

    def _newcomers(self, deals: Deals) -> set[tuple[str, str | None]]:
        return {(bot, deals.hosts) for bot in deals.bots} - self._members

    def _weight(self, members: set[tuple[str, str | None]]) -> int:
        return sum(own_memory(self._paces[bot].memory) for bot, _ in members)

    def _cost(self, bots: tuple[str, ...]) -> float:
        return len(bots) * sum(self._paces[bot].seconds for bot in bots) + 1e-6
