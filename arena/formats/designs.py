"""Balanced schedules built from scratch, for entrants that have played nothing yet.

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
"""A schedule as (line-up, number of deals) pairs."""
_Entrant = TypeVar("_Entrant", bound=int | str)

BLOCK = 8
"""Line-ups that are next to each other in the schedule draw on about this many entrants."""
_MOST_COMPLETE_LINEUPS = 50_000
MOST_BASE_LINEUPS = 240
_CANDIDATES = 48


def design_for(entrants: int, players: int, matches_per_bot: int) -> Design:
    """Return "complete" if a round robin can play every possible line-up, and "sampled" if not.

    It cannot if that takes more matches than were asked for, or too many line-ups. At two seats the
    design is always complete.
    """
    if players == 2 or entrants < players:
        return "complete"
    one_round = players * math.perm(entrants - 1, players - 1)
    few = math.perm(entrants, players) // players <= _MOST_COMPLETE_LINEUPS
    return "complete" if few and one_round <= max(matches_per_bot, 100) else "sampled"


def round_robin(names: Sequence[str], players: int, matches_per_bot: int) -> _Lines:
    """Return a balanced round-robin schedule: the bots at each table, and how much they play.

    The amount is a number of deals (sets of dice). `names` must be sorted.
    """
    count = len(names)
    if count < players:
        return []
    if design_for(count, players, matches_per_bot) == "complete":
        deals = math.ceil(matches_per_bot / (players * math.perm(count - 1, players - 1)))
        return [(tuple(names[i] for i in table), deals) for table in _every_order(count, players)]

    names = in_hash_order(names)
    deals_of: Counter[tuple[int, ...]] = Counter()
    # One deal of a base line-up, shifted through all the entrants, gives each players² matches.
    rounds = math.ceil(matches_per_bot / players**2)
    deals = math.ceil(rounds / MOST_BASE_LINEUPS)
    for block in _base_blocks(count, players, math.ceil(rounds / deals)):
        for shift, base in product(range(count), block):
            deals_of[from_lowest([(member + shift) % count for member in base])] += deals
    return [(tuple(names[i] for i in table), deals) for table, deals in deals_of.items()]


def gauntlet_tables(
    opponents: Sequence[str], players: int, matches_per_bot: int
) -> dict[tuple[str, ...], int]:
    """Return the groups of fixed opponents that every other bot must play, and how much.

    Each group maps to its number of deals (sets of dice).
    """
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
    """Return the names sorted by their hashes, as a repeatable shuffle.

    Entrants that are near each other in a schedule meet similar opponents, and name order often
    follows strength.
    """
    return sorted(names, key=lambda name: blake2s(name.encode()).digest())


def _every_order(count: int, players: int) -> Iterator[tuple[int, ...]]:
    """Yield every seating of `players` out of `count` entrants, counting rotations as the same."""
    groups = [range(first, min(first + BLOCK, count)) for first in range(0, count, BLOCK)]
    if players == 2:
        for left, right in combinations_with_replacement(groups, 2):
            yield from ((a, b) for a in left for b in right if a < b)
        return
    for first, *rest in combinations(range(count), players):
        yield from ((first, *order) for order in permutations(rest))


def from_lowest(table: Sequence[_Entrant]) -> tuple[_Entrant, ...]:
    """Rotate a line-up to start at its lowest member, so that all its rotations compare equal."""
    start = table.index(min(table))
    return (*table[start:], *table[:start])


def _base_blocks(count: int, players: int, bases: int) -> Iterator[list[tuple[int, ...]]]:
    """Yield `bases` seating patterns from which to build a schedule where bots meet evenly.

    Bots are numbers below `count`, and the patterns come in blocks that each use few bots. The
    caller shifts each pattern through all the numbers, modulo `count`. After that, how often a and
    b meet, or b sits after a, depends only on b − a. So balance is a matter of using each
    difference equally often, and a greedy choice does that well.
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

    def imbalance(uses: list[int], added: list[int]) -> int:
        """Score how much a candidate seating would unbalance the schedule. Lower is better.

        The score is the rise in the sum of squares of `uses`, the count of each gap between bots'
        numbers, once the gaps in `added` are counted.
        """
        return sum(times * (2 * uses[gap] + times) for gap, times in Counter(added).items())

    while bases > 0:
        choices = (draws.sample(range(count), size) for _ in range(_CANDIDATES))
        members = min(choices, key=lambda block: imbalance(met, pairs(block)))
        block = []
        for _ in range(min(per_block, bases)):
            tables = (draws.sample(members, players) for _ in range(_CANDIDATES))
            best = min(
                tables, key=lambda t: imbalance(met, pairs(t)) + 2 * imbalance(after, neighbours(t))
            )
            for uses, gaps in ((met, pairs(best)), (after, neighbours(best))):
                for gap in gaps:
                    uses[gap] += 1
            block.append(tuple(best))
        bases -= len(block)
        yield block


class _Draws:
    """Repeatable random choices made from a hash, since `random` may vary by Python version."""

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
