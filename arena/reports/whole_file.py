"""Writing a file so that a reader never finds half of it."""

import secrets
from pathlib import Path

from arena.errors import ArenaError


def write_whole(path: Path, text: str, *, private: bool = False) -> None:
    draft = path.parent / f".arena-{secrets.token_hex(6)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        try:
            draft.write_bytes(text.encode("utf-8", "backslashreplace"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ArenaError(
            f"Cannot write {path}: {error.strerror}. Check its folder's permissions and the "
            "disk's free space, and close any program that has it open."
        ) from None
