"""Cutting a division's deals into units: big enough to batch well, small enough to lose."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import msgspec

from arena.hosting.pool import Conditions, own_memory
from arena.league.units import Pace, Slice, Unit
from arena.plugins.entrant import Entrant
from arena.store.keys import DivisionKeys
from arena.store.records import Division, Lineup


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
    division: Division
    keys: DivisionKeys
    entrants: Mapping[str, Entrant]
    conditions: Conditions
    paces: dict[str, Pace]
    """Update it as results come in: units are made lazily, each sized by the pace so far."""

    def units(
        self,
        work: Iterable[tuple[Lineup, list[int]]],
        size: UnitSize,
        give_up: Callable[[Lineup, list[int]], bool] = lambda lineup, deals: False,
    ) -> Iterator[Unit]:
        draft = _Draft(self.division, self.paces, size)
        for lineup, deals in work:
            dice = self.keys.dice(lineup.bots)
            while deals and not give_up(lineup, deals):
                if room := draft.room_for(lineup.bots):
                    draft.add(Slice(lineup.id, lineup.bots, dice, deals[:room]))
                    deals = deals[room:]
                else:
                    yield self._unit(draft.slices)
                    draft = _Draft(self.division, self.paces, size)
        if draft.slices:
            yield self._unit(draft.slices)

    def _unit(self, slices: list[Slice]) -> Unit:
        names = sorted({bot for part in slices for bot in part.bots})
        division = msgspec.structs.replace(self.division, entrants=())  # long, and not needed
        return Unit(division, tuple(self.entrants[name] for name in names), self.conditions, slices)


class _Draft:
    """A unit that is being filled."""

    def __init__(self, division: Division, paces: Mapping[str, Pace], size: UnitSize) -> None:
        self.slices: list[Slice] = []
        self._division, self._paces, self._size = division, paces, size
        self._members: set[tuple[str, str]] = set()
        self._seconds = 0.0
        self._matches = self._memory = 0

    def room_for(self, bots: tuple[str, ...]) -> int:
        """How many of this line-up's deals fit. An empty unit takes at least one."""
        size, players = self._size, len(bots)
        new = self._members_of(bots) - self._members
        hosts = players * (len(self._members) + len(new))
        if (
            self.slices
            and new
            and (hosts > size.hosts or self._memory + self._weight(new) > size.memory)
        ):
            return 0
        seconds = size.seconds + size.seconds_per_host * hosts - self._seconds
        matches = min(size.matches, size.matches_per_host * hosts) - self._matches
        room = min(int(seconds / self._cost(bots)), matches // players)
        return max(room, 0 if self.slices else 1)

    def add(self, part: Slice) -> None:
        self.slices.append(part)
        self._memory += self._weight(self._members_of(part.bots) - self._members)
        self._members |= self._members_of(part.bots)
        self._seconds += len(part.deals) * self._cost(part.bots)
        self._matches += len(part.deals) * len(part.bots)

    def _members_of(self, bots: tuple[str, ...]) -> set[tuple[str, str]]:
        """Each has a host in every seat."""
        tag = bots[0] if self._division.design == "gauntlet" else ""
        return {(bot, tag) for bot in bots}

    def _weight(self, members: set[tuple[str, str]]) -> int:
        return self._division.players * sum(own_memory(self._paces[b].memory) for b, _ in members)

    def _cost(self, bots: tuple[str, ...]) -> float:
        return len(bots) * sum(self._paces[bot].seconds for bot in bots) + 1e-6
