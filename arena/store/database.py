"""Opening the store's SQLite file, with a clear error when it cannot be used."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

import msgspec

from arena.errors import ArenaError
from arena.store import migration
from arena.store.schema import APPLICATION_ID, FORMAT, NEW_STORE, format_of

STORE_NAME = "matches.sqlite"
SUBMISSIONS_NAME = "submissions"
ROUNDS_NAME = "rounds"


class DamagedStore(ArenaError):
    """The results database is corrupt, or is not an Arena store."""

    def __init__(self, path: Path, why: object) -> None:
        super().__init__(
            f"{path} is damaged, or is not an Arena store ({why}). It has been left as it is. "
            "Restore a copy, or use `arena run --fresh` to set it aside and start again."
        )


@contextmanager
def readable_errors(path: Path) -> Iterator[None]:
    """Turn SQLite and decoding errors in this block into ArenaErrors that say what to do."""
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
    """Open the store for reading, as one consistent snapshot even while a run writes to it."""
    with readable_errors(path):
        try:
            return _connect(path, "ro")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
                raise
        return _connect(path, "rw")  # a killed run left half a change, which SQLite must undo


def sqlite_uri(path: PurePath) -> str:
    """Return the `file:` URI by which SQLite can open `path`.

    SQLite accepts no host in a URI, so a network drive's server is made part of the path.
    """
    posix = path.as_posix()
    return "file://" + quote(os.fsencode(posix if posix.startswith("/") else f"/{posix}"), "/:")


def copy_database(source: Path, target: Path) -> None:
    """Copy any SQLite file as one consistent snapshot, even while it is being written.

    `target` is replaced in one transaction, and is left as a single file that only its owner reads.
    """
    target.touch(mode=0o600)
    with (
        readable_errors(target),
        closing(sqlite3.connect(source, 30)) as live,
        closing(sqlite3.connect(target, 30)) as copy,
    ):
        live.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{sqlite_uri(path.resolve())}?mode={mode}", uri=True)
    try:
        connection.execute("PRAGMA temp_store = MEMORY")  # there may be no folder to write in
        connection.execute("BEGIN")  # one consistent reading, even while a run writes
        _check_format(connection, path)
        migration.overlay(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def connect_to_write(path: Path) -> sqlite3.Connection:
    """Open the store for writing, creating it if needed.

    A store that is damaged, or from a newer Arena, raises an error and is left unchanged.
    """
    with readable_errors(path):
        if not path.exists():
            path.touch(mode=0o600)  # it holds the secret seed
        connection = sqlite3.connect(path)
        try:
            if is_blank(connection):
                connection.executescript(NEW_STORE)
            _check_format(connection, path)
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise DamagedStore(path, " ".join(verdict.split()))
            # The write-ahead log lets `arena report` read while a run writes.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            with connection:
                migration.overlay(connection)
        except BaseException:
            connection.close()
            raise
    return connection


def is_blank(connection: sqlite3.Connection) -> bool:
    """Return whether the database is new, with no tables and no format number."""
    tables = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    return not format_of(connection) and not tables


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if (version := format_of(connection)) > FORMAT:
        raise ArenaError(
            f"{path} has store format {version}, from a newer Arena; this one reads up to "
            f"format {FORMAT}. Upgrade dice-arena, or choose another folder with --out."
        )
    if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise DamagedStore(path, "its SQLite application id is not Arena's")
