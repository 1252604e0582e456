"""Derive dice keys, bots' seeds and match ids from a league's seed.

Each step is a one-way hash: seed → table → line-up → deal → dice, each bot's generator, and ids.
Stored matches depend on these functions, so they must never change.
"""

import json
from collections.abc import Sequence
from hashlib import blake2s, sha256

from arena.games.options import changed_options, make_rules
from arena.games.registry import find_game
from arena.match.table import Table


def hashed(*parts: object) -> bytes:
    """Return the BLAKE2s hash of the arguments, written as JSON."""
    return blake2s(json.dumps(parts, sort_keys=True).encode()).digest()


def seed_hash(seed: str) -> str:
    """Return the seed's SHA-256 hash, which can be published while the seed stays secret."""
    return sha256(seed.encode("utf-8", "surrogateescape")).hexdigest()


def table_key(seed: str, table: Table) -> str:
    """Derive the root key for a division's dice from the league's seed, the game and its rules.

    `table.twin` goes in too, so that otherwise identical divisions get different dice.
    """
    rules = changed_options(make_rules(find_game(table.game), table.rules))
    return hashed(seed, table.game, rules, table.twin).hex()


def dice_key(table: str, names: Sequence[str | None], redeal: int = 0) -> bytes:
    """Derive the key for all the dice of a group of bots, from their names and the division's key.

    A name of None gives the same dice to whichever bot takes that position. Each value of `redeal`
    gives different dice.
    """
    return hashed(table, *names, redeal) if redeal else hashed(table, *names)


def deal_key(dice: bytes, deal: int) -> bytes:
    """Derive the key that fixes one match's dice, from its bots' key `dice` and the number `deal`.

    The matches that only rotate those bots' seats share the key.
    """
    return blake2s(b"%b deal %d" % (dice, deal)).digest()


def single_match_key(seed: str) -> bytes:
    """Derive the key that fixes the dice of a match played outside any league."""
    return blake2s(b"single match " + seed.encode("utf-8", "backslashreplace")).digest()


def bot_seed(deal: bytes, seat: int) -> int:
    """Derive the seed of a bot's random generators from the match's dice key and the bot's seat.

    The seed has 53 bits, so that JSON carries it exactly to any language.
    """
    return int.from_bytes(blake2s(b"%b seat %d" % (deal, seat)).digest()[:8]) >> 11


def deal_id(deal: bytes, label: str) -> str:
    """Return the 80-bit hex id of a deal: the matches of one group of bots on the same dice.

    `label` tells apart groups of bots that share their dice.
    """
    return blake2s(b"%b id %b" % (deal, label.encode())).hexdigest()[:20]


def match_id(deal: str, rotation: int) -> str:
    """Return a match's id: one hex digit for the rotation of seats, followed by the id `deal`.

    The matches that the same bots play on the same dice share `deal`.
    """
    # The rotation goes first, so that a short prefix tells a deal's matches apart.
    return f"{rotation:x}{deal}"
