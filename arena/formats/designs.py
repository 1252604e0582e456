"""Balanced schedules for a field that has played nothing yet, from its names and its size.

Every entrant gets the same number of matches in every seat, because each deal is played in every
rotation and every entrant is in the same number of deals.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2s
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import TypeVar

from arena.store.records import Design

_Lines = list[tuple[tuple[str, ...], int]]
"""Each line-up, with its number of deals."""
_Entrant = TypeVar("_Entrant", bound=int | str)

BLOCK = 8
"""Line-ups that are next to each other in the schedule draw on about this many entrants."""
_MOST_COMPLETE_LINEUPS = 50_000
MOST_BASE_LINEUPS = 240
_CANDIDATES = 48


def design_for(entrants: int, players: int, matches_per_bot: int) -> Design:
    """Every order of every table is played, unless that is more than was asked for."""
    if players == 2 or entrants < players:
        return "complete"
    one_round = players * math.perm(entrants - 1, players - 1)
    few = math.perm(entrants, players) // players <= _MOST_COMPLETE_LINEUPS
    return "complete" if few and one_round <= max(matches_per_bot, 100) else "sampled"


def round_robin(names: Sequence[str], players: int, matches_per_bot: int) -> _Lines:
    """`names` are in name order."""
    count = len(names)
    if count < players:
        return []
    if design_for(count, players, matches_per_bot) == "complete":
        deals = math.ceil(matches_per_bot / (players * math.perm(count - 1, players - 1)))
        return [(tuple(names[i] for i in table), deals) for table in _every_order(count, players)]

    names = in_hash_order(names)
    deals_of: Counter[tuple[int, ...]] = Counter()
    rounds = math.ceil(matches_per_bot / players**2)  # one shifted line-up gives players² each
    deals = math.ceil(rounds / MOST_BASE_LINEUPS)
    for block in _base_blocks(count, players, math.ceil(rounds / deals)):
        for shift, base in product(range(count), block):
            deals_of[from_lowest([(member + shift) % count for member in base])] += deals
    return [(tuple(names[i] for i in table), deals) for table, deals in deals_of.items()]


def gauntlet_tables(
    opponents: Sequence[str], players: int, matches_per_bot: int
) -> dict[tuple[str, ...], int]:
    """The tables of opponents that every challenger meets, each with its number of deals."""
    others = players - 1
    if math.perm(len(opponents), others) * players <= max(matches_per_bot, 100) or others == 1:
        tables = list(permutations(opponents, others))
    else:
        count = len(opponents)
        rounds = min(math.ceil(matches_per_bot / (players * count)), MOST_BASE_LINEUPS)
        bases = [base for block in _base_blocks(count, others, rounds) for base in block]
        shifted = (
            tuple(opponents[(i + s) % count] for i in b) for b in bases for s in range(count)
        )
        tables = list(dict.fromkeys(shifted))
    deals = math.ceil(matches_per_bot / (players * len(tables)))
    return dict.fromkeys(tables, deals)


def in_hash_order(names: Sequence[str]) -> list[str]:
    """Entrants near each other in a schedule meet alike, and name order often follows strength."""
    return sorted(names, key=lambda name: blake2s(name.encode()).digest())


def _every_order(count: int, players: int) -> Iterator[tuple[int, ...]]:
    """Each order round the table once, counting rotations as one."""
    groups = [range(first, min(first + BLOCK, count)) for first in range(0, count, BLOCK)]
    if players == 2:
        for left, right in combinations_with_replacement(groups, 2):
            yield from ((a, b) for a in left for b in right if a < b)
        return
    for first, *rest in combinations(range(count), players):
        yield from ((first, *order) for order in permutations(rest))


def from_lowest(table: Sequence[_Entrant]) -> tuple[_Entrant, ...]:
    """One spelling for all the rotations of a table."""
    start = table.index(min(table))
    return (*table[start:], *table[:start])


def _base_blocks(count: int, players: int, bases: int) -> Iterator[list[tuple[int, ...]]]:
    """Line-ups of the numbers below `count`, which are then shifted through all of them.

    After the shifts, how often a and b meet, or b sits after a, depends only on b − a. So balance
    is a matter of using each difference equally often, and a greedy choice does that well.
    """
    met, after = [0] * count, [0] * count
    size = min(max(BLOCK, players + 1), count)
    # A block lasts until each pair in it has met about once.
    per_block = max(1, math.comb(size, 2) // math.comb(players, 2))
    draws = _Draws(count, players)

    def pairs(table: Sequence[int]) -> list[int]:
        return [(b - a) % count for a, b in permutations(table, 2)]

    def neighbours(table: Sequence[int]) -> list[int]:
        return [(b - a) % count for a, b in zip(table, [*table[1:], table[0]], strict=True)]

    def strain(uses: list[int], added: list[int]) -> int:
        """How much `added` raises the sum of the squares of `uses`."""
        return sum(times * (2 * uses[gap] + times) for gap, times in Counter(added).items())

    while bases > 0:
        choices = (draws.sample(range(count), size) for _ in range(_CANDIDATES))
        members = min(choices, key=lambda block: strain(met, pairs(block)))
        block = []
        for _ in range(min(per_block, bases)):
            tables = (draws.sample(members, players) for _ in range(_CANDIDATES))
            best = min(
                tables, key=lambda t: strain(met, pairs(t)) + 2 * strain(after, neighbours(t))
            )
            for uses, gaps in ((met, pairs(best)), (after, neighbours(best))):
                for gap in gaps:
                    uses[gap] += 1
            block.append(tuple(best))
        bases -= len(block)
        yield block


class _Draws:
    """Random choices from a hash, since `random` does not promise the same ones in each version."""

    def __init__(self, *identity: int) -> None:
        self._state = repr(identity).encode()

    def sample(self, items: Sequence[int], count: int) -> list[int]:
        self._state = blake2s(self._state).digest()
        number, left = int.from_bytes(self._state), list(items)
        chosen = []
        for _ in range(count):
            number, position = divmod(number, len(left))
            chosen.append(left.pop(position))
        return chosen
