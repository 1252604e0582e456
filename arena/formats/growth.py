"""Adding deals to a sampled schedule, as evenly as possible, until every entrant has enough."""

import math
from collections.abc import Sequence

from arena.formats.designs import BLOCK, MOST_BASE_LINEUPS, from_lowest, in_hash_order
from arena.formats.format import DealCounts


def grown(have: DealCounts, names: Sequence[str], deals_each: int) -> DealCounts:
    """Return the schedule `have`, extended until each bot plays at least `deals_each` sets of dice.

    The bot that is furthest short is seated with the bots that it has met least.
    """
    names = in_hash_order(names)
    number = {name: position for position, name in enumerate(names)}
    players = len(next(iter(have)))
    balance = _Balance(len(names), deals_each)
    for bots, deals in have.items():
        balance.add([number[bot] for bot in bots], deals)

    wanted, turned = dict(have), {from_lowest(bots): bots for bots in have}
    deals = math.ceil(max(balance.lacks) / (MOST_BASE_LINEUPS * players))
    size = min(max(BLOCK, players + 1), len(names))
    per_block = max(1, math.comb(size, 2) // math.comb(players, 2) // 2)
    while max(balance.lacks) > 0:
        block = balance.choose(range(len(names)), size)  # so that a few hosts serve many matches
        for _ in range(per_block):
            if any(balance.lacks[bot] > 0 for bot in block):
                table = balance.in_best_order(balance.choose(block, players))
                balance.add(table, deals)
                bots = from_lowest([names[bot] for bot in table])
                bots = turned.get(bots, bots)
                wanted[bots] = wanted.get(bots, 0) + deals
    return wanted


class _Balance:
    """Counts how much each bot must still play, and whom it has met and sat beside.

    The counts are used to choose new tables that keep a growing schedule even.
    """

    def __init__(self, count: int, deals_each: int) -> None:
        self.lacks = [deals_each] * count
        self._met = [[0] * count for _ in range(count)]
        self._before = [[0] * count for _ in range(count)]

    def add(self, table: Sequence[int], deals: int) -> None:
        for seat, bot in enumerate(table):
            self.lacks[bot] -= deals
            self._before[table[seat - 1]][bot] += deals
            for other in table:
                self._met[bot][other] += deals

    def choose(self, among: Sequence[int], count: int) -> list[int]:
        """Pick `count` entrants from `among` to play together, first the one that lacks most deals.

        The first aim is to even out the opponents of entrants that lack deals, or newcomers would
        meet only each other. The second is to give few deals beyond anyone's share, and the third
        is to even out the opponents of the rest.
        """
        chosen = [max(among, key=self.lacks.__getitem__)]
        costs = {bot: [0, -self.lacks[bot], 0] for bot in among}
        while len(chosen) < count:
            last = chosen[-1]
            del costs[last]
            met, which = self._met[last], 0 if self.lacks[last] > 0 else 2
            for bot, cost in costs.items():
                cost[which] += met[bot]
            chosen.append(min(costs, key=costs.__getitem__))
        return chosen

    def in_best_order(self, bots: Sequence[int]) -> list[int]:
        """Return a seating of `bots` that puts each beside the bots it has sat beside least."""
        before, table = self._before, list(bots[:2])
        for bot in bots[2:]:
            gaps = zip([table[-1], *table], table, strict=False)
            costs = [before[a][bot] + before[bot][b] - before[a][b] for a, b in gaps]
            table.insert(costs.index(min(costs)), bot)
        return table
