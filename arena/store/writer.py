"""Writing to a results folder's store, under a lock that allows one writer at a time."""

import contextlib
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import filelock

from arena.errors import ArenaError
from arena.match.rows import DealLuck, MatchRow
from arena.plugins.entrant import Entrant
from arena.store import migration
from arena.store.database import STORE_NAME, connect_to_write, readable_errors
from arena.store.reader import Reader
from arena.store.records import Lineup, Manifest, Round, Version, to_json
from arena.store.schema import NEW_STORE, SECRET_RUNS

_LOCK_NAME = ".lock"
_NUMBERS = "SELECT number FROM versions WHERE bot = ?"


class NewLineup(NamedTuple):
    """A schedule entry that is not yet saved: the bots at one table, and the dice that they play.

    Its matches are stored under `key`, a hash of everything that could change their results.
    """

    key: bytes
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    dice: bytes
    deals: range


class Writer(Reader):
    """Reads and writes an open store. Each method that writes is one transaction.

    Call `migrate` before writing anything but `meta`.
    """

    def migrate(self) -> None:
        """Upgrade the store's file to the current format, if it is older."""
        migration.migrate(self._connection)

    def _write(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self._connection as connection:
            return connection.execute(statement, values)

    def set_meta(self, name: str, value: str) -> None:
        self._write("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value)

    def count(self, counter: str) -> int:
        """Add one to a counter in the `meta` table, and return its new value."""
        number = int(self.meta(counter) or 0) + 1
        self.set_meta(counter, str(number))
        return number

    def secret_seed(self) -> str:
        """Return the store's secret seed, which is drawn at random on first use and then kept."""
        seed = self.meta("secret")
        if seed is None:
            self.set_meta("secret", seed := secrets.token_hex(16))
        return seed

    def add_versions(
        self, entrants: Iterable[Entrant], numbers: Mapping[str, int] | None = None
    ) -> dict[str, Version]:
        """Record each entrant's current version, and return the versions by entrant name.

        A version that the store has seen before keeps its old number, unless `numbers` gives its
        entrant one. Earlier runs may then no longer verify, so give `numbers` only to a copy.
        """
        arrival, versions = int(self.meta(SECRET_RUNS) or 0), {}
        with self._connection as connection:
            for entrant in entrants:
                which = entrant.name, entrant.fingerprint
                connection.execute(
                    "INSERT OR IGNORE INTO versions VALUES (?, ?, NULL, ?, NULL)", (*which, arrival)
                )
                number = (
                    (numbers or {}).get(entrant.name)
                    or self._first(f"{_NUMBERS} AND fingerprint = ?", *which)
                    or 1 + (self._first(f"{_NUMBERS} ORDER BY number DESC", entrant.name) or 0)
                )
                connection.execute(
                    "UPDATE versions SET number = NULL WHERE bot = ? AND number = ?",
                    (entrant.name, number),
                )
                connection.execute(
                    "UPDATE versions SET number = ?, entrant = ? WHERE bot = ? AND fingerprint = ?",
                    (number, to_json(entrant), *which),
                )
                versions[entrant.name] = self.version(entrant.name, number)
        return versions

    def qualification(self, entrant: Entrant, conditions: bytes) -> bytes | None:
        """Return the stored result of a bot's trial matches under these conditions, or None."""
        result: bytes | None = self._first(
            "SELECT result FROM qualifications WHERE (bot, fingerprint, conditions) = (?, ?, ?)",
            *(entrant.name, entrant.fingerprint, conditions),
        )
        return result

    def add_qualifications(self, results: Iterable[tuple[Entrant, bytes, bytes]]) -> None:
        """Store results of the qualifier, each given as (entrant, conditions, result)."""
        with self._connection as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO qualifications VALUES (?, ?, ?, ?)",
                ((entrant.name, entrant.fingerprint, *rest) for entrant, *rest in results),
            )

    def save_run(self, manifest: Manifest, number: int | None = None) -> int:
        """Store a manifest as a new run, or in place of run `number`. Return the run's number."""
        saved = self._write("INSERT OR REPLACE INTO runs VALUES (?, ?)", number, to_json(manifest))
        return saved.lastrowid or 0

    def keep_round(self, new: Round) -> None:
        """Save a named round, replacing any round of the same name."""
        old = next((kept.name for kept in self.rounds() if kept.is_called(new.name)), None)
        self._write(
            "INSERT OR REPLACE INTO rounds VALUES ((SELECT id FROM rounds WHERE name = ?),?,?,?)",
            *(old, new.name, new.run, to_json(new.rankings)),
        )

    def forget_rounds(self) -> None:
        """Delete the names of all the saved rounds. Their runs stay."""
        self._write("DELETE FROM rounds")

    def already_played(self, lines: Iterable[NewLineup]) -> Iterator[Lineup]:
        """Yield the line-ups that have stored matches, each with the deals that are stored."""
        for line in lines:
            query = "SELECT id, label FROM lineups WHERE key = ?"
            for id, label in self._connection.execute(query, (line.key,)):
                wanted = Lineup(id, line.bots, line.versions, line.dice, label, line.deals)
                if (played := self.played_without_a_gap(wanted)).deals:
                    yield played

    def add_step(self, schedule: int, lines: Iterable[NewLineup]) -> list[Lineup]:
        """Append a batch of seatings to a stored schedule, and return them with ids and labels."""
        with self._connection as connection:
            position, step = connection.execute(
                "SELECT position + 1, step + 1 FROM schedule WHERE schedule = ? "
                "ORDER BY position DESC",
                (schedule,),
            ).fetchone() or (0, 0)
            lineups = [self._lineup(line) for line in lines]
            connection.executemany(
                "INSERT INTO schedule VALUES (?, ?, ?, ?, ?, ?)",
                (
                    (schedule, at, step, line.id, line.deals.start, line.deals.stop)
                    for at, line in enumerate(lineups, position)
                ),
            )
        return lineups

    def _lineup(self, line: NewLineup) -> Lineup:
        """Return the database's record of the bots at one table, inserting it if its key is new."""
        execute = self._connection.execute
        known = execute("SELECT id, versions, label FROM lineups WHERE key = ?", (line.key,))
        number, versions, label = known.fetchone() or (None, None, None)
        if label is None:
            # The first line-up to meet these dice gets the usual label, so its match ids are the
            # same in every store. A later one is labelled with its key, to keep ids unique.
            label = line.bots[0]
            if self._first("SELECT 1 FROM lineups WHERE dice = ? AND label = ?", line.dice, label):
                label = line.key.hex()
        if versions != to_json(line.versions):
            number = execute(
                "INSERT OR REPLACE INTO lineups VALUES (?, ?, ?, ?, ?, ?)",
                (number, line.key, to_json(line.bots), to_json(line.versions), line.dice, label),
            ).lastrowid
        assert number is not None
        return Lineup(number, line.bots, line.versions, line.dice, label, line.deals)

    def add(self, rows: Iterable[MatchRow]) -> None:
        """Store played matches, replacing any existing rows.

        The matches that share a set of dice must all be given together.
        """
        with self._connection as connection:
            connection.executemany("INSERT OR REPLACE INTO matches VALUES (?,?,?,?,?,?,?,?)", rows)

    def add_luck(self, version: int, luck: Iterable[DealLuck]) -> None:
        """Store how much some sets of dice helped each bot, with the measuring code's version."""
        with self._connection as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO luck VALUES (?, ?, ?, ?)",
                ((lineup, version, deal, packed) for lineup, deal, packed in luck),
            )


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a results folder's lock for this block, or raise ArenaError if another run holds it.

    The operating system frees the lock when its holder ends, however it ends.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK_NAME)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ArenaError(
            f"Another run is using {folder}. Wait for it to end, or choose a folder with --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    """Open a results folder's store for writing. The caller must hold the folder's lock."""
    path = folder / STORE_NAME
    with readable_errors(path), contextlib.closing(connect_to_write(path)) as connection:
        try:
            yield Writer(path, connection)
        finally:
            # Turn the write-ahead log off, leaving one file that can be mailed or opened read-only.
            with contextlib.suppress(sqlite3.Error):
                connection.rollback()
                connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


@contextlib.contextmanager
def in_memory_store() -> Iterator[Writer]:
    """Open a temporary store in memory, for matches that need not be kept."""
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(NEW_STORE)
        yield Writer(Path(STORE_NAME), connection)
