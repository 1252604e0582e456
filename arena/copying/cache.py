"""A file that caches each entry's code analysis and sampled moves. It is safe to delete."""

import contextlib
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from arena._version import __version__
from arena.files.writing import atomic_file
from arena.house import VERSIONS
from arena.match.seeds import hashed

CACHE_NAME = ".similar.cache"
_MAX_VALUES = 5000

Value = TypeVar("Value")


class Cache:
    """A key-value cache kept in a results folder, and saved on leaving a `with` block.

    With no folder, the cache is in memory only. A damaged or unwritable file is ignored.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder / CACHE_NAME if folder else None
        self._values: dict[str, bytes] = {}  # the least recently used first
        self._changed = False
        if self._path:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                stored = self._path.read_bytes()
                self._values = msgspec.json.decode(stored, type=dict[str, bytes])

    def get(self, key: object, kind: type[Value]) -> Value | None:
        """Return the value cached under `key`, or None if it is missing or is not a `kind`."""
        name = _hash_key(key)
        with contextlib.suppress(KeyError, ValueError, msgspec.DecodeError):
            self._values[name] = self._values.pop(name)
            return msgspec.msgpack.decode(self._values[name], type=kind)
        return None

    def put(self, key: object, value: Any) -> None:
        self._values[_hash_key(key)] = msgspec.msgpack.encode(value)
        self._changed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._path and self._changed:
            kept = dict(list(self._values.items())[-_MAX_VALUES:])
            with contextlib.suppress(OSError), atomic_file(self._path, private=True) as file:
                file.write(msgspec.json.encode(kept))


def _hash_key(key: object) -> str:
    """Hash a key with the versions of Arena and the house bots, so an upgrade misses the cache."""
    return hashed(__version__, VERSIONS, msgspec.to_builtins(key))[:16].hex()
