"""Starting a new store for `arena run --fresh`, remembering which dice and ids are used up."""

import contextlib
import itertools
import sqlite3
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.store.database import STORE_NAME, connect_to_read, connect_to_write, readable_errors
from arena.store.schema import SECRET_RUNS

_SIDE_FILES = ("-wal", "-shm", "-journal")


def set_aside(folder: Path) -> Path | None:
    """Rename the folder's store and start a new one with no matches.

    Return the old store's new path, or None if there was no store.

    A seed that is still secret is carried over, because its hash may have been published. Starting
    afresh must not be a way to draw other dice, nor to let a new version of a bot meet old ones.
    """
    path = folder / STORE_NAME
    if not path.exists():
        return None
    carried: dict[str, list[Any]] = {}
    with (
        contextlib.suppress(ArenaError, sqlite3.Error),
        contextlib.closing(connect_to_read(path)) as old,
    ):
        _read_what_carries_over(old, carried)
    names = (path.with_suffix(f".{number}{path.suffix}") for number in itertools.count(1))
    aside = next(name for name in names if not name.exists())
    path.rename(aside)
    for ending in _SIDE_FILES:
        with contextlib.suppress(FileNotFoundError):
            Path(f"{path}{ending}").rename(f"{aside}{ending}")
    with readable_errors(path), contextlib.closing(connect_to_write(path)) as new, new:
        for into, rows in carried.items():
            new.executemany(f"INSERT INTO {into}", rows)
    return aside


def _read_what_carries_over(old: sqlite3.Connection, carried: dict[str, list[Any]]) -> None:
    """Read the rows that a new database must keep from the old: the secret seed and the used dice.

    They go into `carried`, keyed by SQL target. The most important rows are read first, since a
    damaged store may fail at any point.
    """
    meta = dict(old.execute("SELECT name, value FROM meta"))
    if meta.get("secret") != meta.get("revealed"):
        # Format 1 had no run counter, so a stored manifest counts as one run.
        runs = meta.get(SECRET_RUNS, int("manifest" in meta))
        carried["meta VALUES (?, ?)"] = [("secret", meta["secret"]), (SECRET_RUNS, runs)]
        carried["versions (bot, fingerprint, arrival) VALUES (?, ?, ?)"] = old.execute(
            "SELECT bot, fingerprint, arrival FROM versions ORDER BY rowid"
        ).fetchall()
    carried["lineups (key, bots, dice, label) VALUES (?, ?, ?, ?)"] = old.execute(
        "SELECT key, bots, dice, label FROM lineups WHERE label IS NOT NULL"
    ).fetchall()
