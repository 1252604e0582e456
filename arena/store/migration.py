"""Converting a store from format 1 to format 2, either for one reading or for good.

Format 1 recorded only its latest run, and derived the dice and labels that format 2 stores.
"""

import sqlite3

import msgspec
from msgspec.structs import replace

from arena.match.seeds import dice_key, table_key
from arena.store.records import Manifest, decode_names, to_json
from arena.store.schema import FORMAT, SCHEDULES, SECRET_RUNS, SINCE_FORMAT_2, format_of


def overlay(connection: sqlite3.Connection) -> None:
    """Make a format 1 store readable as format 2, through temporary tables that leave it as is."""
    if format_of(connection) == 1:
        _convert(connection, "temp")


def migrate(connection: sqlite3.Connection) -> None:
    """Convert a format 1 store's file to format 2, in one transaction. No match row is changed."""
    if format_of(connection) != 1:
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for table in SINCE_FORMAT_2:
            connection.execute(f"DROP TABLE temp.{table}")
        divisions = _convert(connection, "main")
        played = connection.execute("SELECT 1 FROM matches, meta WHERE name = 'secret'").fetchone()
        counters = (SCHEDULES, divisions), (SECRET_RUNS, int(bool(played)))
        connection.executemany("INSERT INTO meta VALUES (?, ?)", counters)
        connection.execute("DELETE FROM meta WHERE name = 'manifest'")
        connection.execute(f"PRAGMA user_version = {FORMAT}")


def _convert(connection: sqlite3.Connection, into: str) -> int:
    """Build the format 2 tables in the database `into`, and return the number of schedules."""
    execute = connection.execute
    lineups = execute("SELECT id, key, bots FROM main.lineups").fetchall()
    schedule = execute("SELECT division, position, lineup, deals FROM main.schedule").fetchall()
    stored = execute("SELECT value FROM meta WHERE name = 'manifest'").fetchone()
    for table, columns in SINCE_FORMAT_2.items():
        execute(f"DROP TABLE IF EXISTS {into}.{table}")
        execute(f"CREATE TABLE {into}.{table} {columns}")
    connection.executemany("INSERT INTO lineups VALUES (?, ?, ?, NULL, NULL, NULL)", lineups)
    if stored is None:
        return 0

    manifest = msgspec.json.decode(stored[0], type=Manifest)
    divisions = tuple(
        replace(old, schedule=number, format="gauntlet" if old.opponents else "round-robin")
        for number, old in enumerate(manifest.divisions, 1)
    )
    versions = {entrant.name: 1 for entrant in manifest.entrants}
    manifest = replace(manifest, divisions=divisions, versions=versions, store_format=1)
    execute("INSERT INTO runs VALUES (1, ?)", (to_json(manifest),))

    bots_of = {lineup: decode_names(bots) for lineup, _, bots in lineups}
    gone = {bot for bots in bots_of.values() for bot in bots} - versions.keys()
    connection.executemany(
        "INSERT INTO versions VALUES (?, ?, ?, 0, ?)",
        [(e.name, e.fingerprint, 1, to_json(e)) for e in manifest.entrants]
        + [(bot, "", None, None) for bot in sorted(gone)],
    )
    tables = [table_key(manifest.seed, division) for division in divisions]
    for index, position, lineup, deals in schedule:
        bots = bots_of[lineup]
        dice = dice_key(tables[index], (None, *bots[1:]) if divisions[index].opponents else bots)
        execute(
            "UPDATE lineups SET versions = ?, dice = ?, label = ? WHERE id = ?",
            (to_json([1] * len(bots)), dice, bots[0], lineup),
        )
        execute(
            "INSERT INTO schedule VALUES (?, ?, 0, ?, 0, ?)", (index + 1, position, lineup, deals)
        )
    return len(divisions)
