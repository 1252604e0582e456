"""The cache of finished builds, which all of one user's leagues and checks share.

It is kept apart from any results folder, so that `verify` never runs a program that a stranger
claims to have built. Anything in it can be deleted while no league is running.
"""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from arena.files.writing import sync_tree
from arena.hosting import temporary
from arena.hosting.timesheet import Heartbeat
from arena.match.seeds import hashed

_ROOM = 2 << 30
_IN_USE_SECONDS = 3600
_KEPT_SECONDS = 30 * 86_400
_MOST_FILES = 1 << 20


def root() -> Path:
    """Return the cache's folder, which may not exist yet."""
    return platformdirs.user_cache_path("dice-arena", appauthor=False).resolve() / "builds"


def place_for(source: Path, *how: object) -> Path:
    """Return the folder in the cache, called its place, for the build of the files in `source`.

    Its name is a hash of those files and of `how`, which is all else that could change the build.
    A frozen copy is named after its hash too, but that name is not trusted, since the copy may come
    from a stranger's results folder.
    """
    files = {}
    for path in sorted(source.rglob("*")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                name = os.fsencode(path.relative_to(source)).hex()
                files[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return root() / hashed(files, *how).hex()[:32]


class Cached(NamedTuple):
    """A finished build in the cache: the folder of its files, and the seconds that it took."""

    folder: Path
    seconds: float


def use(place: Path) -> Cached | None:
    """Return the cached build in the folder `place`, or None. Mark it as recently used."""
    try:
        os.utime(place)
        return Cached(place / "entry", float((place / "seconds").read_bytes()))
    except FileNotFoundError:
        return None


@contextlib.contextmanager
def reserved(place: Path, heartbeat: Heartbeat) -> Iterator[None]:
    """Lock one build's folder in the cache, so that two processes never make it at once."""
    import filelock  # slow to import, and seldom needed

    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(place.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.1)
        except filelock.Timeout:
            heartbeat()
    try:
        yield
    finally:
        lock.release()


def keep(made: Path, seconds: float, place: Path) -> Cached:
    """Move a finished build into the cache in one step. Call this inside `reserved(place)`."""
    temporary.remove(draft := place.with_suffix(".draft"))
    temporary.remove(place)  # if someone has deleted only a part of it
    draft.mkdir()
    shutil.move(made, draft / "entry")
    (draft / "seconds").write_text(str(seconds), encoding="ascii")
    sync_tree(draft)
    draft.rename(place)
    _make_room(place.parent)
    return Cached(place / "entry", seconds)


def _make_room(folder: Path) -> None:
    """Delete what has gone unused for a month, and the least recently used beyond the cache's size.

    A build that was used in the last hour stays, since a bot may be running from it.
    """
    ages = {}
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):  # another process may be making room too
            ages[path] = time.time() - path.stat().st_mtime
    total = 0
    for path in sorted(ages, key=ages.__getitem__):
        total += temporary.size(path, _MOST_FILES)
        if ages[path] > (_IN_USE_SECONDS if total > _ROOM else _KEPT_SECONDS):
            with contextlib.suppress(OSError):
                doomed = path.rename(temporary.new_name(folder))  # so that no half is ever used
                temporary.remove(doomed)
                doomed.unlink(missing_ok=True)  # a lock is a file
