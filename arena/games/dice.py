"""Dice, the only source of chance in a game.

A game has no random generator of its own. It is handed a `Dice` object when a match starts.
"""

from hashlib import blake2s
from random import Random
from typing import Protocol

_FACES = (1, 2, 3, 4, 5, 6)
_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_UNFAIR_BYTES = bytes(range(252, 256))  # 256 is not a multiple of 6
_FEW = 5  # rolls of up to this many dice are few enough to cache their sorted forms


class _Ascending(dict[bytes, tuple[int, ...]]):
    """The faces of small rolls in ascending order, sorted when each roll is first looked up."""

    def __missing__(self, faces: bytes) -> tuple[int, ...]:
        ordered = bytes(sorted(faces))  # rolls that differ only in order share one tuple
        self[faces] = found = tuple(ordered) if faces == ordered else self[ordered]
        return found


_ASCENDING = _Ascending()


class Dice(Protocol):
    """The interface through which a game rolls dice."""

    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        """Roll `count` six-sided dice, and return their faces in ascending order.

        (major, minor) is the roll's address in the match, such as (round, seat). Use each
        address once, and choose them so that one player's choices do not shift another's dice.
        """


class SeededDice:
    """Reproducible dice: each roll is a hash of the match's secret key and the roll's identifier.

    Stored matches are replayed with these dice, so the algorithm must never change.
    """

    __slots__ = ("_key",)

    def __init__(self, key: bytes) -> None:
        self._key = key

    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        message = b"%b dice %d %d" % (self._key, major, minor)
        faces = blake2s(message).digest().translate(_FACE_OF_BYTE, _UNFAIR_BYTES)
        while len(faces) < count:
            message += b"+"
            faces += blake2s(message).digest().translate(_FACE_OF_BYTE, _UNFAIR_BYTES)
        return _ASCENDING[faces[:count]] if count <= _FEW else tuple(sorted(faces[:count]))


class RandomDice:
    """Dice drawn from a random generator, for the matches that a bot simulates."""

    __slots__ = ("_rng",)

    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        return tuple(sorted(self._rng.choices(_FACES, k=count)))
