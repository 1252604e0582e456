"""What earlier runs found out about each entry. It may be deleted at any time."""

import contextlib
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from arena._version import __version__
from arena.files.writing import atomic_file
from arena.house import VERSIONS
from arena.match.seeds import hashed

CACHE_NAME = ".similar.cache"
_MOST_KEPT = 5000

Value = TypeVar("Value")


class Cache:
    """Saved on leaving a `with` block. With no folder it lasts no longer than itself."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder / CACHE_NAME if folder else None
        self._values: dict[str, bytes] = {}  # the least recently used first
        self._changed = False
        if self._path:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                stored = self._path.read_bytes()
                self._values = msgspec.json.decode(stored, type=dict[str, bytes])

    def get(self, key: object, kind: type[Value]) -> Value | None:
        name = _name(key)
        with contextlib.suppress(KeyError, ValueError, msgspec.DecodeError):
            self._values[name] = self._values.pop(name)
            return msgspec.msgpack.decode(self._values[name], type=kind)
        return None

    def put(self, key: object, value: Any) -> None:
        self._values[_name(key)] = msgspec.msgpack.encode(value)
        self._changed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._path and self._changed:
            kept = dict(list(self._values.items())[-_MOST_KEPT:])
            with contextlib.suppress(OSError), atomic_file(self._path, private=True) as file:
                file.write(msgspec.json.encode(kept))


def _name(key: object) -> str:
    return hashed(__version__, VERSIONS, msgspec.to_builtins(key))[:16].hex()
