"""A player that reads bids: whoever names a face probably holds more of it than chance gives.

By Bayes' rule it tilts each rival's count of a face that the rival has named. It trusts a rival
as far as the reveals have borne out that rival's bids, then takes the move likeliest to succeed.
"""

from collections import Counter
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from arena import Bot, hookimpl
from arena.games.perudo import JOKER, Action, Bid, Challenge, View


@lru_cache(maxsize=50_000)
def tails(rivals: tuple[tuple[int, float], ...], p: float) -> list[float]:
    """P(count >= k) over cups given as (dice, likelihood ratio for each matching die)."""
    total = np.ones(1)
    for dice, tilt in rivals:
        cup = [comb(dice, k) * (p * tilt) ** k * (1 - p) ** (dice - k) for k in range(dice + 1)]
        total = np.convolve(total, np.array(cup) / sum(cup))
    return [*np.cumsum(total[::-1])[::-1].round(9).tolist(), 0.0]


class Reader(Bot):
    game = "perudo"

    def __init__(self) -> None:
        self.named: set[tuple[int, int]] = set()
        self.claims: Counter[int] = Counter()
        self.backed: Counter[int] = Counter()

    def observe(self, event: Any) -> None:
        if event.type == "bid":
            self.named.add((event.seat, event.face))
        elif event.type == "reveal":
            for seat, face in self.named:
                cup = event.dice[seat]
                expected = len(cup) / (6 if face == JOKER else 3)
                self.claims[seat] += 1
                self.backed[seat] += sum(die in (face, JOKER) for die in cup) > expected
            self.named.clear()

    def tilt(self, seat: int, face: int, dice: int) -> float:
        if (seat, face) not in self.named:
            return 0.85 if any(bidder == seat for bidder, _ in self.named) else 1.0
        honesty = (self.backed[seat] + 3) / (self.claims[seat] + 4)
        return round(1 + max(honesty - 0.4, 0) * (2 + 5 / dice), 1)

    def act(self, view: View) -> Action:
        rivals = [(s, n) for s, n in enumerate(view.dice_counts) if n and s != view.seat]
        odds, held = {}, {}
        for face in range(1, 7):
            counting = {face} if view.palifico else {face, JOKER}
            cups = tuple(sorted((n, self.tilt(s, face, n)) for s, n in rivals))
            odds[face] = tails(cups, len(counting) / 6)
            held[face] = sum(die in counting for die in view.dice)

        def chance(bid: Bid) -> float:
            row = odds[bid.face]
            return row[min(max(bid.quantity - held[bid.face], 0), len(row) - 1)]

        raises = [move for move in view.legal_actions if isinstance(move, Bid)]
        if view.last_bid and 1 - chance(view.last_bid) >= max(map(chance, raises), default=0):
            return Challenge()
        return max(raises, key=lambda b: (min(chance(b), 0.85), b.quantity, self.rng.random()))


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Reader]
