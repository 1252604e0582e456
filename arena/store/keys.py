"""Everything that is derived from the seed. Stored matches rest on it, so it must never change.

Each step is a one-way hash: seed → line-up → deal → dice, each bot's generator, and public ids.
"""

import json
import zlib
from collections.abc import Sequence
from hashlib import blake2s, sha256

import msgspec

from arena.games.options import changed_options, make_rules
from arena.games.registry import find_game
from arena.hosting.limits import Limits, Sandbox
from arena.store.records import Division


def _hash(*parts: object) -> bytes:
    return blake2s(json.dumps(parts, sort_keys=True).encode()).digest()


def seed_hash(seed: str) -> str:
    return sha256(seed.encode("utf-8", "surrogateescape")).hexdigest()


class DivisionKeys:
    def __init__(self, seed: str, division: Division) -> None:
        rules = changed_options(make_rules(find_game(division.game), division.rules))
        self._division = division
        self._root = _hash(seed, division.game, rules, division.twin).hex()

    def dice(self, bots: Sequence[str]) -> bytes:
        """The key of a line-up's deals. In a gauntlet every challenger meets the same ones."""
        if self._division.design == "gauntlet":
            return _hash(self._root, None, *bots[1:])
        return _hash(self._root, *bots)

    def stored(
        self, bots: Sequence[str], fingerprints: Sequence[str], limits: Limits, sandbox: Sandbox
    ) -> bytes:
        """The key that a line-up's matches are stored under: all that could change one of them."""
        defaults = msgspec.structs.asdict(Limits())
        changed = {
            name: float(value)
            for name, value in msgspec.structs.asdict(limits).items()
            if value != defaults[name] and name != "strikes"  # strikes change no single match
        }
        version = self._division.version
        return _hash(self.dice(bots).hex(), bots, fingerprints, version, changed, sandbox)[:16]


def deal_key(lineup_key: bytes, deal: int) -> bytes:
    return blake2s(b"%b deal %d" % (lineup_key, deal)).digest()


def bot_seed(deal: bytes, seat: int) -> int:
    """53 bits, so that JSON carries it exactly to any language."""
    return int.from_bytes(blake2s(b"%b seat %d" % (deal, seat)).digest()[:8]) >> 11


def deal_id(deal: bytes, first_bot: str) -> str:
    """80 bits. The name tells apart a gauntlet's deals, which share their dice."""
    return blake2s(b"%b id %b" % (deal, first_bot.encode())).hexdigest()[:20]


def match_id(deal: str, rotation: int) -> str:
    # The rotation goes first, so that a short prefix tells a deal's matches apart.
    return f"{rotation:x}{deal}"


def seal(deal: bytes, rotation: int, moves: bytes, places: bytes, faults: bytes | None) -> int:
    return zlib.crc32(b"%b%b%b%b" % (deal, moves, places, faults or b""), rotation) >> 1
