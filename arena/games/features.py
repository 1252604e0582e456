"""The default encoding of a view as a fixed number of features, based on its type annotations.

It is used for any game that does not define `features`. Trained bots depend on this encoding, so it
must not change.
"""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec import inspect

from arena.games.values import Rules, View

_SCALES = (4, 64)  # the small scale tells die faces apart, and the large one tells scores apart
_TEXT_BITS = 16
_MOST_ITEMS, _MOST_NESTED_ITEMS = 32, 8
_DEEPEST = 5  # stops the recursion in a type that contains itself


class _Layout(NamedTuple):
    """How to encode one type: its number of features, and the function that computes them."""

    width: int
    write: Callable[[Any], list[float]]


_NOTHING = _Layout(0, lambda value: [])


def features_of(view: Any, seats: int) -> list[float]:
    """Encode a view as features: its seat, one-hot among `seats`, then every field but the rules.

    A variable-length tuple is preceded by its item at the index `view.seat`. In a tuple that has
    one item for each seat, that is the player's own item.
    """
    features = one_hot(view.seat, range(seats))
    for name, layout, own in _fields(view.__class__):
        value = getattr(view, name)
        if own:
            features += own.write(value[view.seat]) if view.seat < len(value) else _blank(own)
        features += layout.write(value)
    return features


def one_hot(value: object, choices: Sequence[object]) -> list[float]:
    """Return 1.0 for the choice that equals `value`, and 0.0 for every other choice."""
    return [float(value == choice) for choice in choices]


@cache
def _fields(view_type: type[View]) -> list[tuple[str, _Layout, _Layout | None]]:
    """Return how to encode each field of a player's view, except `seat`, as numbers for a model.

    Each entry is (name, layout, item layout). The item layout is None unless the field is a
    variable-length tuple.
    """
    view = inspect.type_info(view_type)
    assert isinstance(view, inspect.StructType)
    fields = [
        (field.name, _without_metadata(field.type)) for field in view.fields if field.name != "seat"
    ]
    return [
        (
            name,
            _layout(kind, 0),
            _layout(kind.item_type, 1) if isinstance(kind, inspect.VarTupleType) else None,
        )
        for name, kind in fields
    ]


def _without_metadata(kind: inspect.Type) -> inspect.Type:
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def _layout(kind: inspect.Type, depth: int) -> _Layout:
    """Work out how to encode values of a type as a fixed number of features for a model.

    Rules, unsupported types and deep nesting get no features.
    """
    match _without_metadata(kind) if depth < _DEEPEST else None:
        case inspect.BoolType():
            return _Layout(1, lambda value: [float(value)])
        case inspect.IntType() | inspect.FloatType():
            return _Layout(len(_SCALES), _number)
        case inspect.LiteralType(values=values):
            return _Layout(len(values), lambda value: one_hot(value, values))
        case inspect.EnumType(cls=enum):
            return _Layout(len(enum), lambda value: one_hot(value, list(enum)))
        case inspect.StrType():
            return _Layout(_TEXT_BITS, _text)
        case inspect.VarTupleType(item_type=item):
            return _padded(_layout(item, depth + 1), _MOST_NESTED_ITEMS if depth else _MOST_ITEMS)
        case inspect.TupleType(item_types=items):
            return _joined([_layout(item, depth + 1) for item in items], lambda value: value)
        case inspect.StructType(cls=cls) if issubclass(cls, Rules):
            return _NOTHING
        case inspect.StructType(fields=fields) | inspect.NamedTupleType(fields=fields):
            parts = [_layout(field.type, depth + 1) for field in fields]
            return _joined(parts, lambda value: [getattr(value, field.name) for field in fields])
        case inspect.UnionType(types=kinds):
            return _union(
                [(_classes(each), _layout(each, depth)) for each in map(_without_metadata, kinds)]
            )
    return _NOTHING


def _number(value: float) -> list[float]:
    return [value / (abs(value) + scale) for scale in _SCALES]


def _text(value: str) -> list[float]:
    bits = zlib.crc32(value.encode())
    return [float(bits >> place & 1) for place in range(_TEXT_BITS)]


def _blank(layout: _Layout) -> list[float]:
    return [0.0] * layout.width


def _padded(item: _Layout, most: int) -> _Layout:
    """Return how to encode a variable-length tuple: its length, then its items, padded with zeros.

    A tuple longer than `most` keeps its last items, which are usually the most recent.
    """
    width = len(_SCALES) + most * item.width

    def write(values: Sequence[Any]) -> list[float]:
        features = _number(len(values))
        for value in values[-most:]:
            features += item.write(value)
        return features + [0.0] * (width - len(features))

    return _Layout(width, write)


def _joined(parts: Sequence[_Layout], split: Callable[[Any], Sequence[Any]]) -> _Layout:
    def write(whole: Any) -> list[float]:
        pairs = zip(parts, split(whole), strict=True)
        return [feature for part, value in pairs for feature in part.write(value)]

    return _Layout(sum(part.width for part in parts), write)


def _union(options: Sequence[tuple[tuple[type, ...], _Layout]]) -> _Layout:
    """Return how to encode a union: for each member type, a flag and then the value or zeros."""

    def write(value: Any) -> list[float]:
        features: list[float] = []
        for classes, layout in options:
            fits = type(value) in classes
            features += [float(fits), *(layout.write(value) if fits else _blank(layout))]
        return features

    return _Layout(sum(1 + layout.width for _, layout in options), write)


def _classes(kind: inspect.Type) -> tuple[type, ...]:
    """Return the Python classes that a value of this msgspec type can have."""
    if isinstance(kind, inspect.LiteralType):
        return tuple(map(type, kind.values))
    if isinstance(kind, inspect.StructType | inspect.NamedTupleType | inspect.EnumType):
        return (kind.cls,)
    plain: dict[type, tuple[type, ...]] = {
        inspect.NoneType: (type(None),),
        inspect.BoolType: (bool,),
        inspect.IntType: (int,),
        inspect.FloatType: (float, int),
        inspect.StrType: (str,),
    }
    return plain.get(type(kind), (tuple,))
