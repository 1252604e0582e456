"""Reading a results folder: one run's schedule and matches, and any match by its id."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.match import seeds
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME, connect_to_read, readable_errors
from arena.store.match import BrokenMatch, StoredMatch
from arena.store.reader import Reader, joined
from arena.store.records import Division, Grade, Lineup, Manifest, Round
from arena.text import did_you_mean, listing


class Extent(NamedTuple):
    """What a run covered at one moment: its manifest, and its line-ups by division name."""

    manifest: Manifest
    lineups: Mapping[str, list[Lineup]]


class Archive(Reader):
    """A read-only view of one run in a results folder: the latest run, or a named round.

    A round is a run that was saved under a name, with `arena run --round`. With `extent`, the view
    is of that instead, whatever has been stored since.
    """

    def __init__(
        self,
        folder: Path,
        connection: sqlite3.Connection,
        round: str | None,
        file: str = STORE_NAME,
        extent: Extent | None = None,
    ) -> None:
        super().__init__(folder / file, connection)
        self.folder = folder
        self.submissions = folder / SUBMISSIONS_NAME
        self.history = self.rounds() if round is None else self._rounds_until(round)
        """The saved rounds, oldest first, ending with the round being read if one was named."""
        self.round = None if round is None else self.history[-1].name
        self.run_number = self.latest_run() if round is None else self.history[-1].run
        self._extent = extent
        manifest = extent.manifest if extent else self.run(self.run_number)
        if manifest is None:
            raise UsageError(f"No league has been played in {folder} yet. Start with `arena run`.")
        self.manifest = manifest
        self.seed_hash = seeds.seed_hash(manifest.seed)
        hidden = manifest.secret and not self.is_revealed(manifest.seed)
        self.public_seed = None if hidden else manifest.seed
        """The run's seed, or None while it is still secret."""

    def _rounds_until(self, name: str) -> list[Round]:
        rounds = self.rounds()
        for count, kept in enumerate(rounds, 1):
            if kept.is_called(name):
                return rounds[:count]
        names = [kept.name for kept in rounds]
        known = (
            f" It has {listing(names)}." if names else " Save one with `arena run --round NAME`."
        )
        raise UsageError(
            f"{self.folder} has no round {name!r}.{did_you_mean(name, names) or known}"
        )

    def lineups(self, division: Division, *, unrated_too: bool = False) -> list[Lineup]:
        """Return a division's schedule in order: the bots at each table, and which dice they play.

        Tables with an excluded bot are left out, unless `unrated_too` is set.
        """
        rated = set(self.manifest.rated(division))
        extent = self._extent
        lines = extent.lineups[division.name] if extent else joined(self.steps(division))
        return [line for line in lines if unrated_too or rated.issuperset(line.bots)]

    def matches(self, holding: Collection[str] = ()) -> Iterator[StoredMatch]:
        """Yield the run's rated matches in schedule order, if they seat every bot in `holding`."""
        for division in self.manifest.divisions:
            for lineup in self.lineups(division):
                for rows in self.rows(lineup) if set(holding) <= set(lineup.bots) else ():
                    for row in rows:
                        yield self.match(division, lineup, row)

    def matches_behind(self, grade: Grade) -> Iterator[StoredMatch]:
        """Yield the matches that decided a grade, if they were kept."""
        for lineup in self.lineups_behind(grade):
            assert grade.played
            for rows in self.rows(lineup):
                yield from (self.match(grade.played, lineup, row) for row in rows)

    def find(self, prefix: str) -> StoredMatch:
        """Return the match whose id starts with `prefix`, from any run, whether rated or not.

        Raise UsageError unless exactly one match fits, and BrokenMatch if its row has been altered.
        """
        prefix = prefix.strip().lower()
        found = list(islice(self._starting_with(prefix), 3))
        if not found:
            raise UsageError(
                f"No match in {self.folder} has an id that starts with {prefix!r}. "
                "`arena matches` lists the ids."
            )
        if len(found) > 1:
            examples = listing(match.id for match, _ in found)
            raise UsageError(
                f"Several match ids start with {prefix!r}, such as {examples}. Give more of the id."
            )
        match, sealed = found[0]
        if not sealed:
            raise BrokenMatch(
                f"Match {match.id} has been changed since it was played. "
                "`arena verify` says how, and finds any others."
            )
        return match

    def _starting_with(self, prefix: str) -> Iterator[tuple[StoredMatch, bool]]:
        """Yield each match whose id starts with `prefix`, and whether its checksum is right."""
        searched: dict[int, int] = {}
        for division, lineup in self._every_lineup():
            deals = range(searched.get(lineup.id, 0), lineup.deals.stop)
            searched[lineup.id] = max(deals.start, deals.stop)
            for deal in deals:
                key = seeds.deal_key(lineup.dice, deal)
                if seeds.deal_id(key, lineup.label).startswith(prefix[1:]):
                    for row in self.rows_of_deal(lineup, deal):
                        match = self.match(division, lineup, row)
                        if match.id.startswith(prefix):
                            yield match, row.is_sealed(key)

    def _every_lineup(self) -> Iterator[tuple[Division, Lineup]]:
        """Yield the line-ups of every run's divisions, and then those of every run's grades."""
        for _, division in self.schedules():
            yield from ((division, lineup) for lineup in joined(self.steps(division)))
        seen = set()
        for grade in (grade for run in self.runs() for grade in run.grades):
            if grade.played and grade.played.schedule not in seen:
                seen.add(grade.played.schedule)
                yield from ((grade.played, lineup) for lineup in self.lineups_behind(grade))


@contextmanager
def open_archive(
    folder: Path, round: str | None = None, extent: Extent | None = None
) -> Iterator[Archive]:
    """Open a results folder for reading, at its latest run or at the named round.

    The reader sees one consistent snapshot, even while a run writes. `folder` may also be the path
    of a store file.
    """
    is_store = folder.suffix == Path(STORE_NAME).suffix and folder.is_file()  # such as an old store
    path = folder if is_store else folder / STORE_NAME
    if not path.is_file():
        raise UsageError(
            f"{folder} holds no {STORE_NAME}. Give the folder that `arena run` wrote, "
            "such as results/league."
        )
    with readable_errors(path), closing(connect_to_read(path)) as connection:
        yield Archive(path.parent, connection, round, path.name, extent)
