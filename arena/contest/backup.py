"""Backing up a contest as one zip that serves with nothing else. This is safe while it runs."""

import contextlib
import io
import os
import stat
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from arena.config.moving import with_keys
from arena.contest.served import Contest
from arena.contest.setup import SITE_NAME, SiteSetup
from arena.errors import UsageError
from arena.reports.data import spreadsheet
from arena.store.database import SUBMISSIONS_NAME, copy_database
from arena.submissions.field import finder_for
from arena.submissions.files import File, UnusableSubmission
from arena.submissions.folders import read_file, read_folder
from arena.submissions.names import assign_names

_PASSING = ("-wal", "-shm", "-journal", ".lock", ".draft", ".tmp")
"""The endings of temporary files, which a backup leaves out."""
_COLUMNS = "name", "version", "status", "filename", "path"
_CONFIG_FILES = "config-files"
_CHUNK_BYTES = 1 << 20


class _Outbox(io.RawIOBase):
    """A file that cannot seek, and keeps what is written to it until that is taken."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self._chunks = b"".join(self._chunks), []
        return taken


def everything(contest: Contest) -> Iterator[bytes]:
    """Yield a zip of the contest piece by piece, so that the download starts at once.

    Unzipped, it is served with its own `site/league.yaml`. Only its owner may read what it holds.
    """
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for name, file, executable in _contents(contest):
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o700 if executable else 0o600)) << 16
            member.compress_type, member._compresslevel = zipfile.ZIP_DEFLATED, 1  # type: ignore[attr-defined]
            member.file_size = file.seek(0, os.SEEK_END)  # so that a huge one gets 64-bit sizes
            file.seek(0)
            with archive.open(member, "w") as packed:
                while chunk := file.read(_CHUNK_BYTES):
                    packed.write(chunk)
                    yield outbox.take()
    yield outbox.take()


def _contents(contest: Contest) -> Iterator[tuple[str, IO[bytes], bool]]:
    """Yield (name in the zip, open file, whether it is executable) for each file to back up."""
    setup = contest.setup
    made = {"uploads.csv": File(_index(contest).encode()), **_config_and_its_files(setup)}
    for name, file in made.items():
        yield f"{SITE_NAME}/{name}", io.BytesIO(file.data), file.executable
    remade = {setup.site / name.partition("/")[0] for name in (*made, _CONFIG_FILES)}
    # The database goes first. Every file is written before its row, so each row has its file.
    with _opened(setup, database := contest.records.database.path) as opened:
        yield f"{SITE_NAME}/{database.name}", opened, False
    for path in _files(setup, {database, setup.scratch, *remade}):
        with contextlib.suppress(FileNotFoundError), _opened(setup, path) as opened:
            yield path.relative_to(setup.folder).as_posix(), opened, os.access(path, os.X_OK)


def _config_and_its_files(setup: SiteSetup) -> dict[str, File]:
    """Return copies of the files that the config names, and a config that names the copies."""
    league, files = setup.league, dict[str, File]()
    finder = finder_for(league, setup.ladder / SUBMISSIONS_NAME)
    found = []
    for choice in league.bots:
        with contextlib.suppress(UsageError):  # a bot that has gone must not stop the backup
            found += finder.every([choice], may_be_empty=True)
    named = assign_names(found)
    rivals = {each.identity for each in named.values() if isinstance(each.identity, Path)}

    def copy(path: Path, folder: str) -> str:
        name = f"{_CONFIG_FILES}/{folder}/{path.name}"
        if path.is_dir():
            inside = read_folder(path, finder.private | rivals | {setup.folder.resolve()})
            files.update({f"{name}/{each}": file for each, file in inside.items()})
        else:
            files[name] = read_file(path, path.name)
        return name

    bots = []
    for number, (name, source) in enumerate(named.items(), 1):
        with contextlib.suppress(UnusableSubmission):  # it does not play here either
            origin, choice = source.origin, source.choice
            use = copy(origin, f"bot-{number}") if isinstance(origin, Path) else choice.use
            bots.append({"use": use, "name": name, "params": choice.params})
    keys: dict[str, object] = {"name": league.name, "bots": bots or [f"{_CONFIG_FILES}/bot-*"]}
    for key in ("roster", "starter", "adjustments"):
        given = getattr(league, key)
        with contextlib.suppress(UnusableSubmission):
            keys[key] = None
            keys[key] = given and copy(given.path, key)
    return files | {"league.yaml": File(with_keys(league.text, keys).encode())}


def _files(setup: SiteSetup, left_out: set[Path]) -> list[Path]:
    """List the files to back up, with the boards first.

    The stores are copied later, so they hold every match that a copied board names. The ladder's
    unpacked code is left out, since it is made again from the uploads.
    """
    found, left_out = [], left_out | {setup.ladder / SUBMISSIONS_NAME}
    for folder, inner, names in os.walk(setup.folder):
        inner[:] = [n for n in inner if Path(folder, n) not in left_out and n[:6] != ".draft"]
        own = {SUBMISSIONS_NAME, "uploads"} & {*Path(folder).relative_to(setup.folder).parts}
        found += [Path(folder, name) for name in names if own or not name.endswith(_PASSING)]
    return sorted(set(found) - left_out, key=lambda path: (path.suffix != ".board", path))


@contextlib.contextmanager
def _opened(setup: SiteSetup, path: Path) -> Iterator[IO[bytes]]:
    """Open a file to read. A database that may be changing is first copied through SQLite."""
    is_live = path.parent in (setup.folder, setup.site, setup.ladder)
    if path.suffix == ".sqlite" and (is_live or Path(f"{path}-wal").exists()):
        with tempfile.TemporaryDirectory(dir=setup.scratch) as folder:
            copy_database(path, copy := Path(folder, path.name))
            with copy.open("rb") as file:
                yield file
    else:
        with path.open("rb") as file:
            yield file


def _index(contest: Contest) -> str:
    """Return a CSV table of every upload, with its owner, status and path in the backup."""
    site = contest.setup.site
    rows = (
        (u.name, u.number, u.status, u.filename, u.path.relative_to(site).as_posix())
        for uploads in contest.records.uploads.by_name(disqualified_too=True).values()
        for u in uploads
    )
    return spreadsheet(_COLUMNS, rows)
