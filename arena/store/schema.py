"""The SQL schema of the store.

No row is ever deleted from the tables of versions, line-ups, schedules and matches, so earlier runs
stay readable. `meta`, the current manifest and a round saved again are overwritten.
"""

import sqlite3

FORMAT = 2
APPLICATION_ID = 0x4172656E  # "Aren"

SINCE_FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE matches (
    lineup INTEGER NOT NULL, deal INTEGER NOT NULL, rotation INTEGER NOT NULL,
    moves BLOB NOT NULL, places BLOB NOT NULL, tally BLOB NOT NULL, faults BLOB,
    seal INTEGER NOT NULL,
    UNIQUE (lineup, deal, rotation)
);
CREATE INDEX faulted ON matches (lineup, deal, rotation) WHERE faults IS NOT NULL;
"""

# A NULL `number` or `versions` marks a row that is known only from a store that was set aside,
# or from an earlier run in format 1. Such a row keeps its dice and ids from being used again.
SINCE_FORMAT_2 = {
    "versions": """(
        bot TEXT NOT NULL, fingerprint TEXT NOT NULL, number INTEGER,
        arrival INTEGER NOT NULL, entrant TEXT,
        UNIQUE (bot, fingerprint)
    )""",
    "qualifications": """(
        bot TEXT NOT NULL, fingerprint TEXT NOT NULL, conditions BLOB NOT NULL,
        result BLOB NOT NULL,
        UNIQUE (bot, fingerprint, conditions)
    )""",
    "runs": "(id INTEGER PRIMARY KEY, manifest TEXT NOT NULL)",
    "rounds": """(
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, run INTEGER NOT NULL, rankings TEXT NOT NULL
    )""",
    "lineups": """(
        id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, bots TEXT NOT NULL,
        versions TEXT, dice BLOB, label TEXT,
        UNIQUE (dice, label)
    )""",
    "luck": """(
        lineup INTEGER NOT NULL, version INTEGER NOT NULL, deal INTEGER NOT NULL,
        packed BLOB NOT NULL,
        PRIMARY KEY (lineup, version, deal)
    ) WITHOUT ROWID""",
    # Each row adds a line-up's deals from `first` up to `deals`.
    "schedule": """(
        schedule INTEGER NOT NULL, position INTEGER NOT NULL, step INTEGER NOT NULL,
        lineup INTEGER NOT NULL, first INTEGER NOT NULL, deals INTEGER NOT NULL,
        PRIMARY KEY (schedule, position)
    ) WITHOUT ROWID""",
}

NEW_STORE = f"""
BEGIN;
{SINCE_FORMAT_1}
{"".join(f"CREATE TABLE {name} {columns};" for name, columns in SINCE_FORMAT_2.items())}
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

# Counters in `meta`.
SCHEDULES, SECRET_RUNS = "schedules", "runs under the secret seed"


def format_of(connection: sqlite3.Connection) -> int:
    """Return the version number of the store's file format, or 0 for a new database."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
