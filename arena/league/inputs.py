"""Deriving two hashes for the bots at a table: their dice's seed and their database key."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from arena.formats import Format, LineupDeals
from arena.hosting.pool import Conditions
from arena.match import Limits
from arena.match.seeds import dice_key, hashed, table_key
from arena.plugins.entrant import Entrant
from arena.store.reader import Reader
from arena.store.records import Division, Manifest, Version
from arena.store.writer import NewLineup

_NOT_IN_A_MATCH = ("strikes", "build_seconds")
"""The limits that cannot change how a single match goes."""


@dataclass(frozen=True)
class RunInputs:
    """The seed, limits, sandbox and bot versions that a run's matches depend on.

    Together with a division's own settings, they determine every match.
    """

    seed: str
    secret: bool
    """Whether the seed is the store's secret one, under which a changed bot gets new dice."""
    conditions: Conditions
    versions: Mapping[str, Version]

    @classmethod
    def of(cls, store: Reader, run: Manifest) -> "RunInputs":
        versions = {bot: store.version(bot, number) for bot, number in run.versions.items()}
        return cls(run.seed, run.secret, conditions_of(run), versions)

    @property
    def entrants(self) -> dict[str, Entrant]:
        return {name: version.entrant for name, version in self.versions.items()}


def conditions_of(run: Manifest) -> Conditions:
    """Return the limits and sandbox setting that a stored run was played under."""
    return Conditions(run.limits, run.sandbox == "confined")


def match_settings(division: Division, conditions: Conditions) -> tuple[object, ...]:
    """Return the game version, non-default limits and sandbox, which can each change a match.

    They are hashed into the keys of stored matches, so this function's output must never change.
    """
    defaults = msgspec.structs.asdict(Limits())
    changed = {
        name: float(value)
        for name, value in msgspec.structs.asdict(conditions.limits).items()
        if value != defaults[name] and name not in _NOT_IN_A_MATCH
    }
    return division.version, changed, conditions.sandbox


class LineupKeys:
    """Derives two hashes for the bots at each table of a division.

    One seeds their dice, and the other is the database key of their matches.
    """

    def __init__(self, inputs: RunInputs, format: Format) -> None:
        self._inputs, self._format = inputs, format
        self._table = table_key(inputs.seed, format.division)
        self._match_settings = match_settings(format.division, inputs.conditions)

    def keyed(self, line: LineupDeals) -> NewLineup:
        """Prepare one table's scheduled matches to be saved in the database.

        This adds the bots' version numbers, the hash that seeds their dice, and the key under which
        their results are stored.
        """
        bots = line.bots
        versions = [self._inputs.versions[bot] for bot in bots]
        dice = dice_key(self._table, self._format.dice(bots), self.redeal(bots))
        fingerprints = [version.entrant.fingerprint for version in versions]
        key = hashed(dice.hex(), bots, fingerprints, *self._match_settings)[:16]
        return NewLineup(key, bots, tuple(version.number for version in versions), dice, line.deals)

    def redeal(self, bots: tuple[str, ...]) -> int:
        """Return a salt that gives these bots new dice once one of them has changed, or 0 for none.

        Under a secret seed, no version of a bot may meet dice that were dealt before it arrived, so
        the salt is the latest arrival among the bots. A bot's first version does not count if its
        name is hashed into the dice, because those dice cannot have been dealt without it.
        """
        if not self._inputs.secret:
            return 0
        named, versions = self._format.dice(bots), self._inputs.versions
        late = (bot for bot in bots if versions[bot].replaces or bot not in named)
        return max((versions[bot].arrival for bot in late), default=0)
