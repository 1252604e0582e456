"""Writing views and events as JSON quickly, for bots that are separate programs.

The JSON is that of `games.values.plain`. Most parts of a view, such as the rules and the legal
moves, are immutable objects that earlier views had too, so each part is encoded once and kept.
"""

from collections.abc import Iterable
from typing import Any

import msgspec

from arena.games.values import json_keys

_MOST_CACHED = 20_000
_SCALARS = frozenset({int, bool, str, float, type(None)})
_encode = msgspec.json.Encoder().encode
_json_by_id: dict[int, msgspec.Raw] = {}
"""Each cached value's JSON, keyed by the value's `id`, which is far quicker than its hash."""
_kept_alive: list[object] = []
"""The cached values, so that no other object can get one of their ids."""


def cached_json(values: Iterable[Any]) -> list[Any]:
    """Return a list of immutable values, in a form that `msgspec.json` encodes."""
    return [
        each if type(each) in _SCALARS else _json_by_id.get(id(each)) or _encode_and_cache(each)
        for each in values
    ]


def json_fields(value: msgspec.Struct) -> dict[str, Any]:
    """Return a view or other struct, in a form that `msgspec.json` encodes."""
    keys = json_keys(type(value))
    return dict(zip(keys, cached_json([getattr(value, key) for key in keys]), strict=True))


def _encode_and_cache(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        encoded = _encode(json_fields(value))
    elif isinstance(value, tuple):
        encoded = _encode(cached_json(value))
    else:  # it may be mutable
        return cached_json(value) if isinstance(value, list) else value
    if len(_kept_alive) >= _MOST_CACHED:
        _json_by_id.clear()
        _kept_alive.clear()
    _kept_alive.append(value)
    raw = _json_by_id[id(value)] = msgspec.Raw(encoded)
    return raw
