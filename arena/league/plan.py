"""What a division's schedule still lacks in the store, cut into units of work."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import msgspec

from arena.hosting.limits import STRIKE_KINDS
from arena.hosting.pool import Conditions, own_memory
from arena.league import schedule
from arena.league.strikes import Standing, Strike, judge
from arena.league.units import Pace, Played, Slice, Unit
from arena.plugins.entrant import Entrant, Exclusion
from arena.store.keys import DivisionKeys
from arena.store.match import seated
from arena.store.records import Division, Lineup
from arena.store.writer import Writer
from arena.text import counted

PASSES = (0, 1)
"""A short first pass over the whole schedule makes an interrupted league worth ranking."""
_MOST_IN_FIRST_PASS = 20
_DEALS_AT_ONCE = 5000


@dataclass(frozen=True)
class UnitSize:
    hosts: int
    memory: int
    matches: int = 2000
    seconds: float = 0.4
    seconds_per_host: float = 0.008
    """A unit with many hosts needs many matches, or each message would carry only one view."""


def _deals_in(pass_: int, lineup: Lineup) -> range:
    first = min(max(lineup.deals // 20, 1), _MOST_IN_FIRST_PASS)
    return range(first, lineup.deals) if pass_ else range(first)


class Plan:
    def __init__(
        self,
        store: Writer,
        seed: str,
        division: Division,
        matches_per_bot: int,
        entrants: Mapping[str, Entrant],
        conditions: Conditions,
        paces: Mapping[str, Pace],
    ) -> None:
        self.division = division
        self._store, self._entrants, self._conditions = store, entrants, conditions
        self._paces = dict(paces)
        self._keys = DivisionKeys(seed, division)
        names, players = division.entrants, division.players
        if division.design == "gauntlet":
            challengers = [name for name in names if name not in division.opponents]
            lines = schedule.gauntlet(challengers, division.opponents, players, matches_per_bot)
        else:
            lines = schedule.round_robin(names, players, matches_per_bot)
        self.lineups = store.lineups((self._key(bots), bots, deals) for bots, deals in lines)
        self._stored_before = self._stored = [store.stored_deals(each) for each in self.lineups]
        self._standing = self._judged()

    def _key(self, bots: tuple[str, ...]) -> bytes:
        fingerprints = [self._entrants[name].fingerprint for name in bots]
        conditions = self._conditions
        return self._keys.stored(bots, fingerprints, conditions.limits, conditions.sandbox)

    def _judged(self) -> Standing:
        strikes = []
        for position, lineup in enumerate(self.lineups):
            for deal, rotation, fault in self._store.faults(lineup):
                if fault.kind in STRIKE_KINDS:
                    point = int(deal not in _deals_in(0, lineup)), position, deal
                    bot = seated(lineup.bots, rotation)[fault.seat]
                    strikes.append(Strike(point, bot, lineup.bots, fault))
        return judge(strikes, self._conditions.limits.strikes)

    def refresh(self) -> None:
        """Look at the store again. No unit may be in flight."""
        self._stored = [self._store.stored_deals(lineup) for lineup in self.lineups]
        self._standing = self._judged()

    def note(self, played: Played) -> None:
        self._paces |= played.paces
        self._standing.counts.update(played.strikes)

    def reused(self) -> int:
        return self.division.players * sum(
            deals
            for lineup, deals in zip(self.lineups, self._stored_before, strict=True)
            if self._standing.needed_until(lineup.bots) is None
        )

    def exclusions(self) -> list[Exclusion]:
        limit = counted(self._conditions.limits.strikes, "strike")
        return [
            Exclusion(
                last.bot,
                self.division.name,
                f"It had more than {limit} (timeouts, memory faults and crashes). "
                f"The last: {last.fault.detail}",
            )
            for last in self._standing.out
        ]

    def missing_matches(self) -> int:
        deals = sum(len(deals) for pass_ in PASSES for _, deals in self._missing(pass_))
        return deals * self.division.players

    def _missing(self, pass_: int) -> Iterator[tuple[Lineup, list[int]]]:
        for position, (lineup, stored) in enumerate(zip(self.lineups, self._stored, strict=True)):
            deals, until = _deals_in(pass_, lineup), self._standing.needed_until(lineup.bots)
            if stored == lineup.deals or (until and (pass_, position) > until[:2]):
                continue
            if until and (pass_, position) == until[:2]:
                deals = range(deals.start, until[2] + 1)
            for first in range(0, len(deals), _DEALS_AT_ONCE):
                some = deals[first : first + _DEALS_AT_ONCE]
                yield lineup, self._store.missing_deals(lineup, some) if stored else list(some)

    def units(self, pass_: int, size: UnitSize, skipped: Callable[[int], object]) -> Iterator[Unit]:
        """Made lazily, so each is sized by the pace so far and omits whoever has struck out."""
        players = self.division.players
        draft = _Draft(self.division, self._paces, size)
        for lineup, deals in self._missing(pass_):
            while deals:
                if self._has_struck_out(lineup):
                    skipped(len(deals) * players)
                    break
                room = draft.room_for(lineup.bots)
                if room:
                    draft.add(
                        Slice(lineup.id, lineup.bots, self._keys.dice(lineup.bots), deals[:room])
                    )
                    deals = deals[room:]
                else:
                    yield self._unit(draft)
                    draft = _Draft(self.division, self._paces, size)
        if draft.slices:
            yield self._unit(draft)

    def _has_struck_out(self, lineup: Lineup) -> bool:
        standing, limit = self._standing, self._conditions.limits.strikes
        return any(standing.counts[bot] > limit for bot in lineup.bots)

    def _unit(self, draft: "_Draft") -> Unit:
        names = sorted(set(itertools.chain.from_iterable(part.bots for part in draft.slices)))
        # A unit has no use for the list of all entrants, which may be long.
        division = msgspec.structs.replace(self.division, entrants=())
        entrants = tuple(self._entrants[name] for name in names)
        return Unit(division, entrants, self._conditions, draft.slices)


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
        room = min(int(seconds / self._cost(bots)), (size.matches - self._matches) // players)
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
