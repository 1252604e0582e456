"""The private temporary folder of a bot's process: naming it, measuring it and removing it."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path

MOST_BYTES = 64 << 20
MOST_FILES = 1000
TOO_MUCH = 1 << 50
"""The size given to a folder that has too many files, or that cannot be measured."""
_VARIABLES = ("TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "LOCALAPPDATA")


def new_name(parent: str | Path) -> Path:
    """Return a random path in `parent` for a bot's temporary folder.

    It must be unguessable, since the sandbox does not hide the size of a file whose path is known.
    """
    return Path(parent, f"arena-host-{os.urandom(16).hex()}")


def environment(folder: Path) -> dict[str, str]:
    """Return the environment variables that make libraries put temporary files in `folder`."""
    return dict.fromkeys(_VARIABLES, str(folder))


def size(folder: Path, most_files: int = MOST_FILES) -> int:
    """Return the bytes in all files under `folder`, or TOO_MUCH if they cannot all be counted."""
    total = 0
    try:
        for count, (_, found) in enumerate(contents(folder), 1):
            total += found.st_size if stat.S_ISREG(found.st_mode) else 0
            if count > most_files:
                return TOO_MUCH
    except OSError:  # nested deeper than a path can name
        return TOO_MUCH
    return total


def contents(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and status of everything under `folder`, without following links."""
    folders = [folder]
    gone = contextlib.suppress(FileNotFoundError, NotADirectoryError)  # the bot may be changing it
    while folders:
        with gone, os.scandir(folders.pop()) as entries:
            for entry in entries:
                with gone:
                    found = entry.stat(follow_symlinks=False)
                    yield entry.path, found
                    if stat.S_ISDIR(found.st_mode):
                        folders.append(_unlocked(Path(entry), found))


def _unlocked(folder: Path, found: os.stat_result) -> Path:
    """Restore the owner's access to `folder` and return it, since a bot can make it unlistable."""
    if found.st_mode & stat.S_IRWXU != stat.S_IRWXU:
        folder.chmod(stat.S_IRWXU)
    return folder


def remove(folder: Path) -> None:
    """Remove `folder` and all that it holds, ignoring errors.

    Inner folders are first moved to the top, so this works at depths where `shutil.rmtree` fails.
    """
    with contextlib.suppress(OSError):
        return folder.rmdir()
    emptied = [folder]
    for each in emptied:
        with contextlib.suppress(OSError):
            for path in list(each.iterdir()):
                with contextlib.suppress(OSError):
                    if stat.S_ISDIR((found := path.lstat()).st_mode):
                        emptied.append(_unlocked(path, found).rename(new_name(folder)))
                    else:
                        path.unlink()
    for each in reversed(emptied):
        with contextlib.suppress(OSError):
            each.rmdir()
    return None


def main() -> None:
    """Wait for standard input to close, and then remove the folder named on the command line.

    This runs as a helper process. Its input closes however the referee ends.
    """
    folder = Path(sys.argv[1])
    sys.stdin.buffer.read()
    for _ in range(50):  # Windows keeps a file until its host has ended
        remove(folder)
        if not folder.exists():
            return
        time.sleep(0.1)
