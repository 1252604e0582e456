"""Backing up a contest's whole folder as one zip, which is safe to do while the contest runs."""

import contextlib
import os
import sqlite3
import tempfile
import zipfile
from pathlib import Path
from typing import IO

from arena.reports.data import spreadsheet
from arena.store.database import sqlite_uri
from arena.web.records import Records
from arena.web.setup import SiteSetup

_PASSING = ("-wal", "-shm", "-journal", ".lock", ".draft", ".tmp")
"""The endings of temporary files, which a backup leaves out."""
_COLUMNS = "name", "version", "status", "filename", "path"


def everything(setup: SiteSetup, records: Records) -> IO[bytes]:
    """Return an open temporary file that holds a zip of the contest's whole folder.

    Unzipped, it can be served again with `--out`. The file is deleted when it is closed.
    """
    with contextlib.ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile(dir=setup.scratch))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("site/league.yaml", setup.league.text)
            archive.writestr("site/uploads.csv", _index(setup, records))
            # Copy the database first. An upload's file is written before its row, so every row in
            # the copy will have its file in the zip.
            _add(archive, setup, records.database.path)
            for path in _files(setup):
                if path.relative_to(setup.folder).as_posix() not in archive.NameToInfo:
                    with contextlib.suppress(FileNotFoundError):
                        _add(archive, setup, path)
        on_failure.pop_all()
    file.seek(0)
    return file


def _files(setup: SiteSetup) -> list[Path]:
    """List the files to back up, with the saved snapshots of results first.

    The match databases are copied later, so they hold every match that a copied snapshot names.
    """
    found = []
    for folder, inner, names in os.walk(setup.folder):
        inner[:] = [n for n in inner if Path(folder, n) != setup.scratch and n[:6] != ".draft"]
        own = "submissions" in Path(folder).relative_to(setup.folder).parts
        found += [Path(folder, name) for name in names if own or not name.endswith(_PASSING)]
    return sorted(found, key=lambda path: (path.suffix != ".board", path))


def _add(archive: zipfile.ZipFile, setup: SiteSetup, path: Path) -> None:
    """Add a file to the zip. A live database is copied through SQLite, so that it is consistent."""
    name = path.relative_to(setup.folder)
    if path.suffix != ".sqlite" or path.parent not in (setup.folder, setup.site, setup.ladder):
        return archive.write(path, name)
    with tempfile.TemporaryDirectory(dir=setup.scratch) as folder:
        uri, copy = f"{sqlite_uri(path.resolve())}?mode=ro", Path(folder, path.name)
        with (
            contextlib.closing(sqlite3.connect(uri, 30, uri=True)) as live,
            contextlib.closing(sqlite3.connect(copy)) as still,
        ):
            live.backup(still)
            still.execute("PRAGMA journal_mode = DELETE")
        return archive.write(copy, name)


def _index(setup: SiteSetup, records: Records) -> str:
    """Return a CSV table of every upload, with its owner, status and path in the backup."""
    rows = (
        (u.name, u.number, u.status, u.filename, u.path.relative_to(setup.site).as_posix())
        for uploads in records.uploads.by_name(disqualified_too=True).values()
        for u in uploads
    )
    return spreadsheet(_COLUMNS, rows)
