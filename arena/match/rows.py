"""A finished match as the few bytes that workers send and the store keeps."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import msgspec

from arena.match.faults import Fault
from arena.match.match import Match

encode = msgspec.msgpack.Encoder().encode
decode_numbers = msgspec.msgpack.Decoder(list[int]).decode
decode_faults = msgspec.msgpack.Decoder(tuple[Fault, ...]).decode


class MatchRow(NamedTuple):
    """One match of a line-up. In rotation r, seat s holds the line-up's bot (s + r) % players."""

    lineup: int
    deal: int
    rotation: int
    moves: bytes
    """msgpack: each move's position in the game's `actions`, fallback moves included."""
    places: bytes
    """One byte a seat."""
    tally: bytes
    """msgpack, one flat list. For each seat: decisions, CPU microseconds, the game's counters."""
    faults: bytes | None
    """msgpack: a list of Fault, in the order in which they happened."""
    seal: int
    """A checksum of the dice, moves, places and faults."""

    def faults_of(self, bots: Sequence[str]) -> list[tuple[str, Fault]]:
        """Each fault after the name of its bot, given the line-up."""
        faults = decode_faults(self.faults) if self.faults else ()
        return [(bots[(fault.seat + self.rotation) % len(bots)], fault) for fault in faults]

    def is_sealed(self, key: bytes) -> bool:
        return self.seal == _seal(key, self.rotation, self.moves, self.places, self.faults)


class DealLuck(NamedTuple):
    """What the dice gave a line-up's bots in one deal, summed over its rotations."""

    lineup: int
    deal: int
    packed: bytes
    """float32: to the first of each pair against the second, and then to each bot's wins."""

    def values(self) -> tuple[float, ...]:
        return struct.unpack(f"<{len(self.packed) // 4}f", self.packed)

    def between(self, one: int, other: int, seats: int) -> float:
        """What they added to one bot's score against another's, by their places in the line-up."""
        pair = list(combinations(range(seats), 2)).index((min(one, other), max(one, other)))
        return self.values()[pair] * (1 if one < other else -1)


def seated(bots: Sequence[str], rotation: int) -> tuple[str, ...]:
    return (*bots[rotation:], *bots[:rotation])


def style_counts(match: Match) -> Sequence[Sequence[int]]:
    """The game's counters by seat. They are zero after a fault: fallback moves are no style."""
    if match.faults:
        return [[0] * len(match.game.counters)] * match.players
    return match.game.count_style(match.state.events, match.players)


def row_of(
    match: Match, lineup: int, deal: int, rotation: int, work: Iterable[tuple[int, float]]
) -> MatchRow:
    """`work` has each seat's decisions and seconds."""
    tally: list[int] = []
    for (decisions, seconds), counts in zip(work, style_counts(match), strict=True):
        tally += (decisions, round(seconds * 1e6), *counts)
    moves, faults = encode(match.moves), encode(match.faults) if match.faults else None
    places = bytes(match.places if faults else match.result)
    seal = _seal(match.key, rotation, moves, places, faults)
    return MatchRow(lineup, deal, rotation, moves, places, encode(tally), faults, seal)


def _seal(key: bytes, rotation: int, moves: bytes, places: bytes, faults: bytes | None) -> int:
    return zlib.crc32(b"%b%b%b%b" % (key, moves, places, faults or b""), rotation) >> 1
