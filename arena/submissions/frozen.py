"""Frozen copies of submissions, which a league plays so that later edits change nothing.

Each copy is a subfolder of `store`, named after `content`, the digest of its files.
"""

import errno
import os
import re
import secrets
import shutil
import stat
import unicodedata
from collections.abc import Set
from pathlib import Path

import msgspec

from arena.errors import ArenaError
from arena.submissions.files import (
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    check_path,
    digest,
    encoded,
)
from arena.submissions.folders import read_file

_ROOM_TO_LEAVE = 1.25
"""How many times its own size must be free on the disk for a submission to be frozen."""
_Packed = list[tuple[bytes, bytes, bool]]
"""A frozen copy as `pack` encodes it: (path, contents, executable) for each file."""


def _folder(store: Path, content: str) -> Path:
    """Return the folder of a submission's saved copy, after checking that `content` is a hash."""
    if not re.fullmatch("[0-9a-f]{32}", content):
        raise ArenaError(f"{content!r} is not the digest of a frozen submission.")
    return store / content


def _read_intact(store: Path, content: str) -> Files | None:
    """Read a frozen copy's files. Return None if any was added, changed or removed."""
    collector = FileCollector()
    try:
        pending = [root := _folder(store, content)]
        while pending:
            path = pending.pop()
            name = unicodedata.normalize("NFC", path.relative_to(root).as_posix())
            if path.is_symlink():
                return None
            if path.is_dir():
                pending += path.iterdir()
            else:
                collector.add(name, read_file(path, name, collector.room))
    except (OSError, UnusableSubmission, ArenaError):
        return None
    return collector.files if digest(collector.files) == content else None


def intact(store: Path, content: str) -> bool:
    """Return whether `store` holds the frozen copy with the digest `content`, unchanged."""
    return _read_intact(store, content) is not None


def _discard(path: Path) -> None:
    if path.is_symlink() or path.is_file():
        path.unlink()
    else:
        shutil.rmtree(path, ignore_errors=True)


def _install(draft: Path, store: Path, content: str) -> None:
    """Rename a temporary folder to be a submission's saved copy, replacing any damaged copy."""
    folder = store / content
    try:
        draft.rename(folder)
    except OSError:
        if intact(store, content):  # another process was quicker
            return
        from filelock import FileLock  # slow to import, and seldom needed

        # Without the lock, two processes that repair a copy could discard each other's work.
        with FileLock(store / ".lock"):
            if not intact(store, content):
                spoilt = draft.with_suffix(".spoilt")
                if os.path.lexists(folder):
                    folder.rename(spoilt)
                    _discard(spoilt)
                try:
                    draft.rename(folder)
                except OSError:
                    if not intact(store, content):
                        raise


def write_files(files: Files, folder: Path) -> None:
    """Create `folder`, which must not exist yet, and write the files into it."""
    folder.mkdir(parents=True)
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(file.data)
        _set_mode(folder / name, file)


def freeze(files: Files, store: Path) -> str:
    """Put a frozen copy of the files in `store`, unless it is there, and return their digest."""
    content = digest(files)
    if not intact(store, content):
        store.mkdir(parents=True, exist_ok=True)
        # Refuse before writing, since filling the disk would also make every other write fail.
        if shutil.disk_usage(store).free < _ROOM_TO_LEAVE * sum(
            len(f.data) for f in files.values()
        ):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(store))
        draft = store / f".draft-{secrets.token_hex(8)}"
        try:
            write_files(files, draft)
            _install(draft, store, content)
        finally:
            _discard(draft)
    for name, file in files.items():  # the digest does not cover modes
        _set_mode(store / content / name, file)
    return content


def keep_only(store: Path, contents: Set[str]) -> set[str]:
    """Delete every frozen copy in `store` but those with these digests. Return the others."""
    unused = {path.name for path in store.glob("*")} - contents
    for name in unused:
        _discard(store / name)
    return unused


def _set_mode(path: Path, file: File) -> None:
    """Add execute permission to `path` if `file` is marked executable."""
    if file.executable and not (mode := path.stat().st_mode) & stat.S_IXUSR:
        path.chmod(mode | (mode & 0o444) >> 2)


def pack(store: Path, content: str) -> bytes:
    """Encode a frozen copy as bytes, for `unpack` on another machine."""
    files = _read_intact(store, content)
    if files is None:
        raise ArenaError(
            f"The frozen copy {store / content} is missing or was changed. "
            "Run the league again to restore it."
        )
    return msgspec.msgpack.encode([(encoded(name), *files[name]) for name in sorted(files)])


def unpack(data: bytes, store: Path, content: str) -> None:
    """Decode a submission's files that `pack` encoded, and save a copy of them in `store`.

    Raise ArenaError unless their hash is `content`.
    """
    _folder(store, content)
    damaged = f"The copy of submission {content} that arrived is damaged"
    files = {}
    try:
        for raw_name, body, executable in msgspec.msgpack.decode(data, type=_Packed):
            name = raw_name.decode("utf-8", "surrogateescape")
            check_path(name)
            files[name] = File(body, executable)
    except (msgspec.DecodeError, UnusableSubmission) as error:
        raise ArenaError(f"{damaged}: {error}") from None
    if digest(files) != content:
        raise ArenaError(f"{damaged}: its digest differs.")
    freeze(files, store)
