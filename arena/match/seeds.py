"""Everything that is derived from the seed. Stored matches rest on it, so it must never change.

Each step is a one-way hash: seed → table → line-up → deal → dice, each bot's generator, and ids.
"""

import json
from collections.abc import Sequence
from hashlib import blake2s, sha256

from arena.games.options import changed_options, make_rules
from arena.games.registry import find_game
from arena.match.table import Table


def hashed(*parts: object) -> bytes:
    return blake2s(json.dumps(parts, sort_keys=True).encode()).digest()


def seed_hash(seed: str) -> str:
    return sha256(seed.encode("utf-8", "surrogateescape")).hexdigest()


def table_key(seed: str, table: Table) -> str:
    rules = changed_options(make_rules(find_game(table.game), table.rules))
    return hashed(seed, table.game, rules, table.twin).hex()


def dice_key(table: str, names: Sequence[str | None], redeal: int = 0) -> bytes:
    """The key of a line-up's deals, from the names that choose them.

    None stands for a seat in which any bot meets the same dice. Each `redeal` gives other dice.
    """
    return hashed(table, *names, redeal) if redeal else hashed(table, *names)


def deal_key(dice: bytes, deal: int) -> bytes:
    return blake2s(b"%b deal %d" % (dice, deal)).digest()


def single_match_key(seed: str) -> bytes:
    """The deal of a match that is part of no league."""
    return blake2s(b"single match " + seed.encode("utf-8", "backslashreplace")).digest()


def bot_seed(deal: bytes, seat: int) -> int:
    """53 bits, so that JSON carries it exactly to any language."""
    return int.from_bytes(blake2s(b"%b seat %d" % (deal, seat)).digest()[:8]) >> 11


def deal_id(deal: bytes, label: str) -> str:
    """80 bits. The label tells apart the line-ups that share their dice."""
    return blake2s(b"%b id %b" % (deal, label.encode())).hexdigest()[:20]


def match_id(deal: str, rotation: int) -> str:
    # The rotation goes first, so that a short prefix tells a deal's matches apart.
    return f"{rotation:x}{deal}"
