"""Reading a results folder: the latest run's schedule and its matches."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import msgspec

from arena.errors import UsageError
from arena.store import keys
from arena.store.database import (
    STORE_NAME,
    SUBMISSIONS_NAME,
    connect_to_read,
    explained,
    read_meta,
)
from arena.store.match import BrokenMatch, Match, game_of
from arena.store.records import Division, Lineup, Manifest, Row
from arena.text import listing

_DEALS_AT_ONCE = 2000
_ROWS = f"""
    SELECT {", ".join(Row._fields)} FROM matches
    WHERE lineup = ? AND deal >= ? AND deal < ? ORDER BY deal, rotation
"""
_decode_names = msgspec.json.Decoder(tuple[str, ...]).decode


class Archive:
    def __init__(self, folder: Path, connection: sqlite3.Connection, manifest: Manifest) -> None:
        self.folder = folder
        self.submissions = folder / SUBMISSIONS_NAME
        self.manifest = manifest
        self.seed_hash = keys.seed_hash(manifest.seed)
        hidden = manifest.secret and read_meta(connection, "revealed") != manifest.seed
        self.public_seed = None if hidden else manifest.seed
        self._connection = connection
        self._keys = {d.name: keys.DivisionKeys(manifest.seed, d) for d in manifest.divisions}
        self._games = {d.name: game_of(d) for d in manifest.divisions}

    def rated(self, division: Division) -> tuple[str, ...]:
        """The division's entrants, less those excluded for strikes."""
        out = {e.bot for e in self.manifest.excluded if e.division in (None, division.name)}
        return tuple(name for name in division.entrants if name not in out)

    def lineups(self, division: Division, *, unrated_too: bool = False) -> Iterator[Lineup]:
        """In schedule order."""
        rated = set(self.rated(division))
        schedule = self._connection.execute(
            "SELECT id, bots, deals FROM schedule JOIN lineups ON id = lineup "
            "WHERE division = ? ORDER BY position",
            (self.manifest.divisions.index(division),),
        )
        for number, names, deals in schedule:
            bots = _decode_names(names)
            if unrated_too or rated.issuperset(bots):
                yield Lineup(number, bots, deals)

    def rows(self, lineup: Lineup, *, broken_deals_too: bool = False) -> Iterator[list[Row]]:
        """A line-up's stored matches, by deal and then rotation, in lists of whole deals."""
        players = len(lineup.bots)
        for first in range(0, lineup.deals, _DEALS_AT_ONCE):
            end = min(first + _DEALS_AT_ONCE, lineup.deals)
            rows = list(map(Row._make, self._connection.execute(_ROWS, (lineup.id, first, end))))
            if len(rows) != (end - first) * players and not broken_deals_too:
                stored = Counter(row.deal for row in rows)
                rows = [row for row in rows if stored[row.deal] == players]
            if rows:
                yield rows

    def dice_key(self, division: Division, lineup: Lineup) -> bytes:
        return self._keys[division.name].dice(lineup.bots)

    def match(self, division: Division, lineup: Lineup, row: Row) -> Match:
        game, rules = self._games[division.name]
        return Match.of(division, game, rules, lineup.bots, self.dice_key(division, lineup), row)

    def matches(self, holding: Collection[str] = ()) -> Iterator[Match]:
        """Every rated match that has been played with all of those entrants, in schedule order."""
        for division in self.manifest.divisions:
            for lineup in self.lineups(division):
                for rows in self.rows(lineup) if set(holding) <= set(lineup.bots) else ():
                    for row in rows:
                        yield self.match(division, lineup, row)

    def find(self, prefix: str) -> Match:
        """The match whose id starts with `prefix`, rated or not."""
        prefix = prefix.strip().lower()
        found = list(islice(self._starting_with(prefix), 3))
        if not found:
            raise UsageError(
                f"No match in {self.folder} has an id that starts with {prefix!r}. "
                "`arena matches` lists the ids."
            )
        if len(found) > 1:
            examples = listing(match.id for match, _ in found)
            raise UsageError(f"{prefix!r} starts several ids, such as {examples}. Give more of it.")
        match, sealed = found[0]
        if not sealed:
            raise BrokenMatch(
                f"Match {match.id} has been changed since it was played. "
                "`arena verify` says how, and finds any others."
            )
        return match

    def _starting_with(self, prefix: str) -> Iterator[tuple[Match, bool]]:
        for division in self.manifest.divisions:
            for lineup in self.lineups(division, unrated_too=True):
                dice = self.dice_key(division, lineup)
                for deal in range(lineup.deals):
                    if keys.deal_id(keys.deal_key(dice, deal), lineup.bots[0]).startswith(
                        prefix[1:]
                    ):
                        for row in self._connection.execute(_ROWS, (lineup.id, deal, deal + 1)):
                            match = self.match(division, lineup, stored := Row._make(row))
                            if match.id.startswith(prefix):
                                yield match, match.is_sealed_in(stored)


@contextmanager
def open_archive(folder: Path) -> Iterator[Archive]:
    """One consistent reading of the folder's store, even while a run writes to it."""
    if folder.name == STORE_NAME and folder.is_file():
        folder = folder.parent
    path = folder / STORE_NAME
    if not path.is_file():
        raise UsageError(
            f"{folder} holds no {STORE_NAME}. Give the folder that `arena run` wrote, "
            "such as results/league."
        )
    with explained(path), closing(connect_to_read(path)) as connection:
        connection.execute("BEGIN")
        manifest = read_meta(connection, "manifest")
        if manifest is None:
            raise UsageError(f"No league has been played in {folder} yet. Start with `arena run`.")
        yield Archive(folder, connection, msgspec.json.decode(manifest, type=Manifest))
