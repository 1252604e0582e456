"""The site's database, accounts.sqlite: its tables, its settings and the organiser's log."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.errors import ArenaError

ACCOUNTS_NAME = "accounts.sqlite"
_FORMAT = 1
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS accounts (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, folded TEXT NOT NULL UNIQUE, disqualified TEXT
);
CREATE TABLE IF NOT EXISTS tokens (hash BLOB PRIMARY KEY, account INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS uploads (
    account INTEGER NOT NULL, number INTEGER NOT NULL, filename TEXT NOT NULL, path TEXT NOT NULL,
    received REAL NOT NULL, chosen REAL NOT NULL, status TEXT NOT NULL, reason TEXT,
    PRIMARY KEY (account, number)
);
CREATE TABLE IF NOT EXISTS checks (
    account INTEGER NOT NULL, number INTEGER NOT NULL, report BLOB NOT NULL,
    PRIMARY KEY (account, number)
);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS log (at REAL NOT NULL, action TEXT NOT NULL);
INSERT OR IGNORE INTO accounts VALUES (0, 'Organiser', 'organiser', NULL);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""


class Database:
    """The site's SQLite database of accounts, uploads and settings, one connection per thread.

    It uses a rollback journal, so that it is a single file and can still be read on a full disk.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / ACCOUNTS_NAME
        self._threads = threading.local()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            ((found,),) = self.run("PRAGMA user_version")
            if not found:
                self._connection.executescript(_TABLES)
        except sqlite3.DatabaseError as error:
            raise ArenaError(
                f"Cannot use {self.path}: {error}. Restore it from a backup."
            ) from None
        if found > _FORMAT:
            raise ArenaError(f"{self.path} is from a newer Arena. Upgrade dice-arena.")

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "connection"):
            self._threads.connection = sqlite3.connect(self.path, 30, isolation_level=None)
            self._threads.connection.execute("PRAGMA synchronous = EXTRA")
        connection: sqlite3.Connection = self._threads.connection
        return connection

    def run(self, statement: str, *values: object) -> list[Any]:
        """Execute one SQL statement with these parameters, and return all its rows."""
        return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block as one transaction, which is on disk when it ends or else rolled back.

        A transaction begun inside another becomes part of the outer one.
        """
        if self._connection.in_transaction:
            yield
            return
        with self._connection:
            self.run("BEGIN IMMEDIATE")
            yield

    def setting(self, name: str) -> str:
        """Return a stored setting's value, or an empty string if it is not set."""
        return next((v for (v,) in self.run("SELECT value FROM settings WHERE name = ?", name)), "")

    def set(self, name: str, value: str) -> str:
        """Store a setting, and return its value. Nothing is written if it is unchanged."""
        if value != self.setting(name):
            self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)
        return value

    def note(self, action: str) -> None:
        """Add an action to the organiser's log, with the current time."""
        self.run("INSERT INTO log VALUES (?, ?)", time.time(), action)

    def log(self) -> list[tuple[float, str]]:
        """Return the organiser's log as (time, action) pairs, latest first."""
        return self.run("SELECT at, action FROM log ORDER BY rowid DESC")
