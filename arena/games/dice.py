"""Where chance comes from. Rules hold no generator: they are handed dice."""

from functools import cache
from hashlib import blake2s
from random import Random
from typing import Protocol

_FACES = (1, 2, 3, 4, 5, 6)
_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_UNFAIR_BYTES = bytes(range(252, 256))  # 256 is not a multiple of 6
_FEW = 5  # up to this many dice fall in few enough ways to remember them all


@cache
def _ascending(faces: bytes) -> tuple[int, ...]:
    return tuple(sorted(faces))


class Dice(Protocol):
    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        """`count` six-sided dice, ascending.

        (major, minor) is the roll's address in the match, such as (round, seat). Use each
        address once, and choose them so that one player's choices do not shift another's dice.
        """


class SeededDice:
    """The referee's dice: a pure function of a deal's key and the address.

    Stored matches are replayed through this, so it must never change.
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
        return _ascending(faces[:count]) if count <= _FEW else tuple(sorted(faces[:count]))


class RandomDice:
    """Dice for a bot's imagined matches, drawn from its own generator."""

    __slots__ = ("_rng",)

    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        return tuple(sorted(self._rng.choices(_FACES, k=count)))
