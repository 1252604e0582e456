"""The site's database, accounts.sqlite: its tables, its settings and the organiser's log."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.contest.setup import ACCOUNTS_NAME
from arena.errors import ArenaError

FORMAT = 2
# The fields of Account, Upload, Round and Edition explain the columns.
TABLES = {
    "accounts": """(
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, folded TEXT UNIQUE, people TEXT,
        relinks INTEGER NOT NULL DEFAULT 0
    )""",  # a removed account has no `folded` name. Its row stays, so that its id is not reused.
    "tokens": "(hash BLOB PRIMARY KEY, account INTEGER NOT NULL)",
    "uploads": """(
        account INTEGER NOT NULL, number INTEGER NOT NULL, filename TEXT NOT NULL,
        path TEXT NOT NULL, size INTEGER NOT NULL, received REAL NOT NULL, chosen TEXT NOT NULL,
        status TEXT NOT NULL, reason TEXT, checked REAL NOT NULL DEFAULT 0,
        PRIMARY KEY (account, number)
    )""",
    "checks": """(
        account INTEGER NOT NULL, number INTEGER NOT NULL, report BLOB NOT NULL,
        PRIMARY KEY (account, number)
    )""",
    "rounds": """(
        position INTEGER PRIMARY KEY, name TEXT NOT NULL, seed TEXT NOT NULL,
        secret INTEGER NOT NULL, freeze REAL NOT NULL, state TEXT NOT NULL DEFAULT 'upcoming',
        deadline REAL, cutoff REAL, frozen_from REAL, revealed REAL,
        hold INTEGER NOT NULL DEFAULT 0, proposal TEXT, note TEXT NOT NULL DEFAULT '',
        basis TEXT NOT NULL DEFAULT '', no_final TEXT NOT NULL DEFAULT ''
    )""",
    "editions": """(
        round INTEGER NOT NULL, number INTEGER NOT NULL, made REAL NOT NULL, published REAL,
        note TEXT NOT NULL, entries TEXT NOT NULL,
        PRIMARY KEY (round, number)
    )""",
    # A ruling holds from its round until the account's next one. No `reason` means reinstated.
    "rulings": """(
        account INTEGER NOT NULL, round INTEGER NOT NULL, reason TEXT, PRIMARY KEY (account, round)
    )""",
    "extensions": """(
        round INTEGER NOT NULL, account INTEGER NOT NULL, until REAL NOT NULL,
        PRIMARY KEY (round, account)
    )""",
    "settings": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "log": "(at REAL NOT NULL, action TEXT NOT NULL)",
}


class Database:
    """The site's SQLite database, with one connection for each thread.

    It uses a rollback journal, so that it is a single file and can still be read on a full disk.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / ACCOUNTS_NAME
        self._threads = threading.local()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            if not self.format:
                with self.transaction():
                    self.create_tables()
        except sqlite3.DatabaseError as error:
            raise ArenaError(
                f"Cannot use {self.path}: {error}. Restore it from a backup."
            ) from None
        if self.format > FORMAT:
            raise ArenaError(f"{self.path} is from a newer Arena. Upgrade dice-arena.")

    @property
    def format(self) -> int:
        """The version of the database's layout, or 0 if it is new."""
        return int(self.run("PRAGMA user_version")[0][0])

    def create_tables(self) -> None:
        """Create the tables that are missing, and mark the database as of the current format."""
        for name, columns in TABLES.items():
            self.run(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
        self.run("INSERT OR IGNORE INTO accounts VALUES (0, 'Organiser', 'organiser', NULL, 0)")
        self.run(f"PRAGMA user_version = {FORMAT}")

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

    def stamp(self) -> object:
        """Return a value that stays equal only while nobody changes the database."""
        connection = self._connection
        if connection.in_transaction:  # which may yet be rolled back
            return object()
        return connection, connection.total_changes, self.run("PRAGMA data_version")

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

    def log(self, most: int = -1) -> list[tuple[float, str]]:
        """Return the organiser's log as (time, action) pairs, latest first."""
        return self.run("SELECT at, action FROM log ORDER BY rowid DESC LIMIT ?", most)

    def times_noted(self, start: str, since: float) -> int:
        """Count the lines of the log that begin with `start`, and are later than `since`."""
        query = "SELECT count(*) FROM log WHERE at > ? AND instr(action, ?) = 1"
        return int(self.run(query, since, start)[0][0])
