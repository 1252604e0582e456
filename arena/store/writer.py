"""The one writer of a results folder's store."""

import contextlib
import itertools
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import filelock
import msgspec

from arena.errors import ArenaError
from arena.store.database import STORE_NAME, connect_to_read, connect_to_write, explained, read_meta
from arena.store.records import Fault, Lineup, Manifest, decode_faults

_LOCK_NAME = ".lock"
_SIDE_FILES = ("-wal", "-shm", "-journal")


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def manifest(self) -> Manifest | None:
        stored = read_meta(self._connection, "manifest")
        return None if stored is None else msgspec.json.decode(stored, type=Manifest)

    def secret_seed(self) -> str:
        """Drawn on first use, and then kept."""
        seed = read_meta(self._connection, "secret")
        if seed is None:
            self.set_meta("secret", seed := secrets.token_hex(16))
        return seed

    def is_revealed(self, seed: str) -> bool:
        return read_meta(self._connection, "revealed") == seed

    def meta(self, name: str) -> str | None:
        return read_meta(self._connection, name)

    def set_meta(self, name: str, value: str) -> None:
        with self._connection:
            self._connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))

    def set_manifest(self, manifest: Manifest) -> None:
        self.set_meta("manifest", msgspec.json.encode(manifest).decode())

    def lineups(self, lines: Iterable[tuple[bytes, tuple[str, ...], int]]) -> list[Lineup]:
        """Each (key, bots, deals), with the id that its matches have or will have."""
        found = []
        with self._connection as connection:
            for key, bots, deals in lines:
                names = msgspec.json.encode(bots).decode()
                connection.execute(
                    "INSERT OR IGNORE INTO lineups VALUES (NULL, ?, ?)", (key, names)
                )
                (number,) = connection.execute(
                    "SELECT id FROM lineups WHERE key = ?", (key,)
                ).fetchone()
                found.append(Lineup(number, bots, deals))
        return found

    def begin_run(self, manifest: Manifest, schedules: Sequence[Sequence[Lineup]]) -> None:
        """The schedule and the manifest that explains it change together, or not at all."""
        self._connection.execute("DELETE FROM schedule")
        self._connection.executemany(
            "INSERT INTO schedule VALUES (?, ?, ?, ?)",
            (
                (division, position, lineup.id, lineup.deals)
                for division, lineups in enumerate(schedules)
                for position, lineup in enumerate(lineups)
            ),
        )
        self.set_manifest(manifest)

    def add(self, rows: Iterable[Sequence[object]]) -> None:
        """Whole deals. A deal that had lost some of its matches is stored anew."""
        with self._connection as connection:
            connection.executemany("INSERT OR REPLACE INTO matches VALUES (?,?,?,?,?,?,?,?)", rows)

    def stored_deals(self, lineup: Lineup) -> int:
        (deals,) = self._connection.execute(
            f"SELECT count(*) FROM ({_WHOLE_DEALS})", (lineup.id, 0, lineup.deals, len(lineup.bots))
        ).fetchone()
        return int(deals)

    def missing_deals(self, lineup: Lineup, deals: range) -> list[int]:
        asked = (lineup.id, deals.start, deals.stop, len(lineup.bots))
        stored = {deal for (deal,) in self._connection.execute(_WHOLE_DEALS, asked)}
        return [deal for deal in deals if deal not in stored]

    def faults(self, lineup: Lineup) -> Iterator[tuple[int, int, Fault]]:
        """Each fault of the scheduled deals, after its deal and rotation, in that order."""
        for deal, rotation, faults in self._connection.execute(
            "SELECT deal, rotation, faults FROM matches INDEXED BY faulted "
            "WHERE lineup = ? AND deal < ? AND faults IS NOT NULL ORDER BY deal, rotation",
            (lineup.id, lineup.deals),
        ):
            yield from ((deal, rotation, fault) for fault in decode_faults(faults))


_WHOLE_DEALS = """
    SELECT deal FROM matches WHERE lineup = ? AND deal >= ? AND deal < ?
    GROUP BY deal HAVING count(*) = ?
"""


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its holder ends, however it ends."""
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
    """The caller holds the folder's lock."""
    path = folder / STORE_NAME
    with explained(path), contextlib.closing(connect_to_write(path)) as connection:
        try:
            yield Writer(connection)
        finally:
            # Back to one file, which can be mailed or read from a read-only disk.
            with contextlib.suppress(sqlite3.Error):
                connection.rollback()
                connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


def set_aside(folder: Path) -> Path | None:
    """Move the store to a new name, and give that. An unrevealed secret seed is carried over.

    Its hash may have been published, and starting afresh must not be a way to draw other dice.
    """
    path = folder / STORE_NAME
    if not path.exists():
        return None
    secret = None
    with (
        contextlib.suppress(ArenaError, sqlite3.Error),
        contextlib.closing(connect_to_read(path)) as old,
    ):
        if read_meta(old, "revealed") != read_meta(old, "secret"):
            secret = read_meta(old, "secret")
    names = (path.with_suffix(f".{number}{path.suffix}") for number in itertools.count(1))
    aside = next(name for name in names if not name.exists())
    path.rename(aside)
    for ending in _SIDE_FILES:
        with contextlib.suppress(FileNotFoundError):
            Path(f"{path}{ending}").rename(f"{aside}{ending}")
    if secret:
        with open_writer(folder) as writer:
            writer.set_meta("secret", secret)
    return aside
