"""The compact form of a finished match, which workers send and the store keeps."""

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
    """One finished match, in the compact form of a database row.

    The same bots play the same dice in each rotation of seats. In rotation r, seat s holds their
    bot number (s + r) % players.
    """

    lineup: int
    deal: int
    rotation: int
    moves: bytes
    """The moves in msgpack, each as its position in the game's `actions`, fallbacks included."""
    places: bytes
    """Each seat's place, in one byte."""
    tally: bytes
    """Each seat's decisions, CPU microseconds and game counters, as one flat msgpack list."""
    faults: bytes | None
    """The faults in msgpack, in the order in which they happened, or None if there were none."""
    seal: int
    """A checksum of the dice, moves, places and faults."""

    def faults_of(self, bots: Sequence[str]) -> list[tuple[str, Fault]]:
        """Return the match's faults as (bot name, fault) pairs, given the line-up's names."""
        faults = decode_faults(self.faults) if self.faults else ()
        return [(bots[(fault.seat + self.rotation) % len(bots)], fault) for fault in faults]

    def is_sealed(self, key: bytes) -> bool:
        """Return whether this stored match's checksum fits its contents and the key to its dice."""
        return self.seal == _seal(key, self.rotation, self.moves, self.places, self.faults)


class DealLuck(NamedTuple):
    """How much the dice helped each bot at one table, summed over the matches on those dice."""

    lineup: int
    deal: int
    packed: bytes
    """The luck values, packed as float32.

    First, for each pair of bots, the first bot's luck against the second. Then each bot's luck in
    taking first place.
    """

    def values(self) -> tuple[float, ...]:
        """Unpack the stored figures of how much the dice helped each bot, as floats."""
        return struct.unpack(f"<{len(self.packed) // 4}f", self.packed)

    def between(self, one: int, other: int, seats: int) -> float:
        """Return what the dice added to one bot's score against another.

        `one` and `other` are the bots' positions in the line-up.
        """
        pair = list(combinations(range(seats), 2)).index((min(one, other), max(one, other)))
        return self.values()[pair] * (1 if one < other else -1)


def seated(bots: Sequence[str], rotation: int) -> tuple[str, ...]:
    """Return the bots at one table in seat order, after rotating them by `rotation` seats."""
    return (*bots[rotation:], *bots[:rotation])


def style_counts(match: Match) -> Sequence[Sequence[int]]:
    """Return the game's style counters for each seat of a finished match.

    They are all zero if any seat faulted, since fallback moves say nothing about a bot's style.
    """
    if match.faults:
        return [[0] * len(match.game.counters)] * match.players
    return match.game.count_style(match.state.events, match.players)


def row_of(
    match: Match, lineup: int, deal: int, rotation: int, work: Iterable[tuple[int, float]]
) -> MatchRow:
    """Pack a finished match into a row. `work` has each seat's (decisions, CPU seconds)."""
    tally: list[int] = []
    for (decisions, seconds), counts in zip(work, style_counts(match), strict=True):
        tally += (decisions, round(seconds * 1e6), *counts)
    moves, faults = encode(match.moves), encode(match.faults) if match.faults else None
    places = bytes(match.places if faults else match.result)
    seal = _seal(match.key, rotation, moves, places, faults)
    return MatchRow(lineup, deal, rotation, moves, places, encode(tally), faults, seal)


def _seal(key: bytes, rotation: int, moves: bytes, places: bytes, faults: bytes | None) -> int:
    return zlib.crc32(b"%b%b%b%b" % (key, moves, places, faults or b""), rotation) >> 1
