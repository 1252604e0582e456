"""Frozen copies: one folder for each, named after the digest of what it holds."""

import os
import re
import secrets
import shutil
import stat
import unicodedata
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

_Parcel = list[tuple[bytes, bytes, bool]]


def _folder(store: Path, content: str) -> Path:
    if not re.fullmatch("[0-9a-f]{32}", content):
        raise ArenaError(f"{content!r} is not the digest of a frozen submission.")
    return store / content


def _thaw(store: Path, content: str) -> Files | None:
    """A frozen copy's files, or None if anything in it was added, changed or removed."""
    basket = FileCollector()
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
                basket.add(name, read_file(path, name, basket.room))
    except (OSError, UnusableSubmission, ArenaError):
        return None
    return basket.files if digest(basket.files) == content else None


def intact(store: Path, content: str) -> bool:
    """Whether the frozen copy is there, exactly as it was frozen."""
    return _thaw(store, content) is not None


def _discard(path: Path) -> None:
    if path.is_symlink() or path.is_file():
        path.unlink()
    else:
        shutil.rmtree(path, ignore_errors=True)


def _install(draft: Path, store: Path, content: str) -> None:
    folder = store / content
    try:
        draft.rename(folder)
    except OSError:
        if intact(store, content):  # another process was quicker
            return
        from filelock import FileLock  # slow to import, and seldom needed

        with FileLock(store / ".lock"):  # or two menders could discard each other's good copy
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
    """Into a folder that is not there yet."""
    folder.mkdir(parents=True)
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(file.data)
        _set_mode(folder / name, file)


def freeze(files: Files, store: Path) -> str:
    """Make sure that the store has these files, and give their digest."""
    content = digest(files)
    if not intact(store, content):
        draft = store / f".draft-{secrets.token_hex(8)}"
        try:
            write_files(files, draft)
            _install(draft, store, content)
        finally:
            _discard(draft)
    for name, file in files.items():  # the digest does not cover modes
        _set_mode(store / content / name, file)
    return content


def _set_mode(path: Path, file: File) -> None:
    if file.executable and not (mode := path.stat().st_mode) & stat.S_IXUSR:
        path.chmod(mode | (mode & 0o444) >> 2)


def pack(store: Path, content: str) -> bytes:
    """A frozen copy as bytes, for `unpack` on another machine."""
    files = _thaw(store, content)
    if files is None:
        raise ArenaError(
            f"The frozen copy {store / content} is missing or was changed. "
            "Run the league again to restore it."
        )
    return msgspec.msgpack.encode([(encoded(name), *files[name]) for name in sorted(files)])


def unpack(data: bytes, store: Path, content: str) -> None:
    """Put a packed copy in a store, if it is the one that `content` names."""
    _folder(store, content)
    damaged = f"The copy of submission {content} that arrived is damaged"
    files = {}
    try:
        for raw_name, body, executable in msgspec.msgpack.decode(data, type=_Parcel):
            name = raw_name.decode("utf-8", "surrogateescape")
            check_path(name)
            files[name] = File(body, executable)
    except (msgspec.DecodeError, UnusableSubmission) as error:
        raise ArenaError(f"{damaged}: {error}") from None
    if digest(files) != content:
        raise ArenaError(f"{damaged}: its digest differs.")
    freeze(files, store)
