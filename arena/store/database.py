"""Opening the SQLite file, and saying plainly why when it cannot be used."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from arena.errors import ArenaError

FORMAT = 1
STORE_NAME = "matches.sqlite"
SUBMISSIONS_NAME = "submissions"
_APPLICATION_ID = 0x4172656E  # "Aren"

_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE lineups (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, bots TEXT NOT NULL);
CREATE TABLE schedule (
    division INTEGER NOT NULL, position INTEGER NOT NULL,
    lineup INTEGER NOT NULL, deals INTEGER NOT NULL,
    PRIMARY KEY (division, position)
) WITHOUT ROWID;
CREATE TABLE matches (
    lineup INTEGER NOT NULL, deal INTEGER NOT NULL, rotation INTEGER NOT NULL,
    moves BLOB NOT NULL, places BLOB NOT NULL, tally BLOB NOT NULL, faults BLOB,
    seal INTEGER NOT NULL,
    UNIQUE (lineup, deal, rotation)
);
CREATE INDEX faulted ON matches (lineup, deal, rotation) WHERE faults IS NOT NULL;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class DamagedStore(ArenaError):
    def __init__(self, path: Path, why: object) -> None:
        super().__init__(
            f"{path} is damaged, or is not an Arena store ({why}). It has been left as it is. "
            "Restore a copy, or use `arena run --fresh` to set it aside and start again."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the database's failures into messages with a cure."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise ArenaError(
                f"Cannot write to {path}: {error}. If the disk is full, make room and run again: "
                "the matches stored so far are safe."
            ) from None
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM", "SQLITE_BUSY")):
            raise ArenaError(
                f"Cannot use {path}: {error}. Check its permissions, "
                "and close any other program that has it open."
            ) from None
        raise DamagedStore(path, error) from None
    except msgspec.DecodeError as error:
        raise DamagedStore(path, error) from None


def connect_to_read(path: Path) -> sqlite3.Connection:
    with explained(path):
        try:
            return _connect(path, "ro")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
                raise
        return _connect(path, "rw")  # a killed run left half a change, which SQLite must undo


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)
    try:
        _check_format(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def connect_to_write(path: Path) -> sqlite3.Connection:
    """Open the store, or make it. Nothing is written to one that is damaged or too new."""
    with explained(path):
        if not path.exists():
            path.touch(mode=0o600)  # it holds the secret seed
        connection = sqlite3.connect(path)
        try:
            if is_blank(connection):
                connection.executescript(_SCHEMA)
            _check_format(connection, path)
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise DamagedStore(path, " ".join(verdict.split()))
            # The log lets `arena report` read while a run writes.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        except BaseException:
            connection.close()
            raise
    return connection


def is_blank(connection: sqlite3.Connection) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    return not version and not connection.execute("SELECT 1 FROM sqlite_master").fetchone()


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise ArenaError(
            f"{path} has store format {version}, from a newer Arena; this one reads up to "
            f"format {FORMAT}. Upgrade dice-arena, or choose another folder with --out."
        )
    if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
        raise DamagedStore(path, "it lacks Arena's mark")


def read_meta(connection: sqlite3.Connection, name: str) -> str | None:
    found = connection.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return str(found[0]) if found else None
