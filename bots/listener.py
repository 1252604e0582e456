"""Perudo: learn who bids on what they hold, and believe them that much.

`observe` compares each round's bids with the cups when they are shown. A bid from an honest rival
then counts as a die of that face. Make the bid with most to spare, or challenge if the last bid
falls shorter.
"""

from collections import Counter
from typing import Any

from arena import Bot, hookimpl
from arena.games import perudo


class Listener(Bot):
    game = "perudo"

    def __init__(self) -> None:
        self.claims: set[tuple[int, int]] = set()  # this round's (seat, face) pairs
        self.checked: Counter[int] = Counter()
        self.honest: Counter[int] = Counter()

    def observe(self, event: Any) -> None:
        if event.type == "bid":
            self.claims.add((event.seat, event.face))
        elif event.type == "reveal":
            for seat, face in self.claims:
                self.checked[seat] += 1
                self.honest[seat] += face in event.dice[seat]
            self.claims.clear()

    def act(self, view: perudo.View) -> perudo.Action:
        hidden = view.total_dice - len(view.dice)
        expected = {face: view.dice.count(face) + hidden / 6 for face in range(1, 7)}
        if not view.palifico:
            for face in range(2, 7):
                expected[face] += expected[perudo.JOKER]
        for seat, face in sorted(self.claims):
            if seat != view.seat:
                expected[face] += 0.6 * (self.honest[seat] + 1) / (self.checked[seat] + 2)

        def spare(bid: perudo.Bid) -> float:
            return expected[bid.face] - bid.quantity

        bids = [move for move in view.legal_actions[:12] if isinstance(move, perudo.Bid)]
        best = max(bids, key=spare, default=None)
        if best is None or (view.last_bid and spare(best) + spare(view.last_bid) < -1):
            return perudo.Challenge()
        return best


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Listener]
