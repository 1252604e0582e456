"""Reading a results folder: one run's schedule and matches, and any match by its id."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from arena.errors import UsageError
from arena.match import seeds
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME, connect_to_read, explained
from arena.store.match import BrokenMatch, StoredMatch
from arena.store.reader import Reader, joined
from arena.store.records import Division, Lineup, Round
from arena.text import did_you_mean, listing


class Archive(Reader):
    """The latest run, or the one that was kept as a round.

    Attributes:
        history: The rounds so far, up to that round if there is one.
    """

    def __init__(
        self,
        folder: Path,
        connection: sqlite3.Connection,
        round: str | None,
        file: str = STORE_NAME,
    ) -> None:
        super().__init__(folder / file, connection)
        self.folder = folder
        self.submissions = folder / SUBMISSIONS_NAME
        self.history = self.rounds() if round is None else self._rounds_until(round)
        self.round = None if round is None else self.history[-1].name
        self.run_number = self.latest_run() if round is None else self.history[-1].run
        manifest = self.run(self.run_number)
        if manifest is None:
            raise UsageError(f"No league has been played in {folder} yet. Start with `arena run`.")
        self.manifest = manifest
        self.seed_hash = seeds.seed_hash(manifest.seed)
        hidden = manifest.secret and not self.is_revealed(manifest.seed)
        self.public_seed = None if hidden else manifest.seed

    def _rounds_until(self, name: str) -> list[Round]:
        rounds = self.rounds()
        for count, kept in enumerate(rounds, 1):
            if kept.is_called(name):
                return rounds[:count]
        names = [kept.name for kept in rounds]
        known = (
            f" It has {listing(names)}." if names else " Keep one with `arena run --round NAME`."
        )
        raise UsageError(
            f"{self.folder} has no round {name!r}.{did_you_mean(name, names) or known}"
        )

    def lineups(self, division: Division, *, unrated_too: bool = False) -> list[Lineup]:
        """In schedule order."""
        rated = set(self.manifest.rated(division))
        lines = joined(self.steps(division))
        return [line for line in lines if unrated_too or rated.issuperset(line.bots)]

    def matches(self, holding: Collection[str] = ()) -> Iterator[StoredMatch]:
        """Every rated match that has been played with all of those entrants, in schedule order."""
        for division in self.manifest.divisions:
            for lineup in self.lineups(division):
                for rows in self.rows(lineup) if set(holding) <= set(lineup.bots) else ():
                    for row in rows:
                        yield self.match(division, lineup, row)

    def find(self, prefix: str) -> StoredMatch:
        """The match whose id starts with `prefix`, of any run, and rated or not."""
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

    def _starting_with(self, prefix: str) -> Iterator[tuple[StoredMatch, bool]]:
        searched: dict[int, int] = {}
        for _, division in self.schedules():
            for lineup in joined(self.steps(division)):
                deals = range(searched.get(lineup.id, 0), lineup.deals.stop)
                searched[lineup.id] = max(deals.start, deals.stop)
                for deal in deals:
                    key = seeds.deal_key(lineup.dice, deal)
                    if seeds.deal_id(key, lineup.label).startswith(prefix[1:]):
                        for row in self.rows_of_deal(lineup, deal):
                            match = self.match(division, lineup, row)
                            if match.id.startswith(prefix):
                                yield match, row.is_sealed(key)


@contextmanager
def open_archive(folder: Path, round: str | None = None) -> Iterator[Archive]:
    """One consistent reading of the folder's store, even while a run writes to it."""
    is_store = folder.suffix == Path(STORE_NAME).suffix and folder.is_file()  # even one set aside
    path = folder if is_store else folder / STORE_NAME
    if not path.is_file():
        raise UsageError(
            f"{folder} holds no {STORE_NAME}. Give the folder that `arena run` wrote, "
            "such as results/league."
        )
    with explained(path), closing(connect_to_read(path)) as connection:
        yield Archive(path.parent, connection, round, path.name)
