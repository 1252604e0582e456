"""Playing a comparison's deals on every worker, and handing them back in seed order."""

from collections.abc import Iterator
from hashlib import blake2s
from itertools import groupby
from typing import NamedTuple

from arena.kit.compare.contest import NEW, OLD, Contest
from arena.league.batching import UnitSize
from arena.league.units import Played, Slice, Unit
from arena.league.workers import Executor
from arena.store.keys import DivisionKeys
from arena.store.match import seated
from arena.store.records import Fault, decode_faults

# With many hosts and few matches, each message would carry only one view.
_UNIT_SECONDS, _SECONDS_PER_HOST = 0.3, 0.03
_EARLY_DEALS = 64
_SWAPPED = {NEW: OLD, OLD: NEW}


class Outcome(NamedTuple):
    """One match."""

    score: float
    """1 if the new bot finished ahead of the old, 0 if behind, and a half if level."""
    faults: list[tuple[str, Fault]]
    """Each with the role of the bot that made it."""


class Deals:
    def __init__(self, contest: Contest, seed: str, count: int, batch: int = UnitSize.matches):
        self._contest, self._count, self._batch = contest, count, batch
        self._players = contest.division.players
        # No name goes into the dice, so a seed means the same deals whoever is compared.
        self._dice = DivisionKeys(seed, contest.division).dice(["", str(self._players)])
        self.matches_a_deal = self._players * len(self.lineups(0))
        hosts = self.matches_a_deal * len(contest.entrants)
        self._unit_seconds = self._seconds_a_match = _UNIT_SECONDS + _SECONDS_PER_HOST * hosts

    def lineups(self, deal: int) -> list[tuple[str, ...]]:
        """An order round the table, drawn for this deal, and its image with the two exchanged.

        Rotation alone never changes who sits after whom, which would favour one of them.
        """
        if self._players == 2:
            return [(NEW, OLD)]

        def shuffled(roles: list[str], purpose: bytes) -> list[str]:
            key = b"%b %d %b " % (self._dice, deal, purpose)
            return sorted(roles, key=lambda role: blake2s(key + role.encode()).digest())

        field = shuffled([bot.name for bot in self._contest.entrants[2:]], b"field")
        order = (NEW, *shuffled([OLD, *field[: self._players - 2]], b"order"))
        return [order, tuple(_SWAPPED.get(role, role) for role in order)]

    def play(self, executor: Executor) -> Iterator[list[Outcome]]:
        """Runs of matches that follow on from one another, however the work was shared out.

        A unit leaves deals out only after a bot has struck out in it: read no further than that.
        """
        starts: list[int] = []
        early: dict[int, Played] = {}
        for played in executor.run(self._units(starts)):
            assert isinstance(played, Played)
            self._seconds_a_match = sum(pace.seconds for pace in played.paces.values())
            early[played.rows[0][1]] = played
            while starts and starts[0] in early:
                yield list(self._outcomes(early.pop(starts.pop(0))))

    def _units(self, starts: list[int]) -> Iterator[Unit]:
        contest, first = self._contest, 0
        while first < self._count:
            matches = min(self._unit_seconds / (self._seconds_a_match + 1e-9), self._batch)
            # Units grow gradually, so that little is played beyond an early verdict.
            size = max(min(int(matches / self.matches_a_deal), _EARLY_DEALS + first // 2), 1)
            deals = range(first, min(first + size, self._count))
            slices = [
                Slice(image, lineup, self._dice, [deal])
                for deal in deals
                for image, lineup in enumerate(self.lineups(deal))
            ]
            starts.append(first)
            yield Unit(contest.division, contest.entrants, contest.conditions, slices)
            first = deals.stop

    def _outcomes(self, played: Played) -> Iterator[Outcome]:
        for deal, rows in groupby(played.rows, key=lambda row: row[1]):
            lineups = self.lineups(deal)
            for image, _, rotation, _, places, _, packed, _ in rows:
                roles = seated(lineups[image], rotation)
                new, old = places[roles.index(NEW)], places[roles.index(OLD)]
                faults = decode_faults(packed) if packed else ()
                yield Outcome((new < old) + (new == old) / 2, [(roles[f.seat], f) for f in faults])
