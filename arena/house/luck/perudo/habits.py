"""Summarises how a Perudo seat has played so far in a match, judged against its cups."""

from functools import lru_cache

import numpy as np

from arena.games.perudo.bidding import FACES, JOKER
from arena.games.perudo.events import RoundBegan
from arena.house.expert.pikopiko.dice import Array

SUMS = 16
_OPENINGS, _RAISES, _BIDS, _CALLS = 0, 3, 8, 13
"""The offset in `SeatHistory.sums` of each kind of move's block. A block holds the number of such
moves, and then the totals of the figures that describe them."""
_Bid = tuple[int, int]


@lru_cache(maxsize=1 << 14)
def _matching(cup: tuple[int, ...], palifico: bool) -> list[int]:
    jokers = 0 if palifico else cup.count(JOKER)
    return [cup.count(face) + jokers * (face != JOKER) for face in FACES]


class SeatHistory:
    """Running totals that describe one seat's bids and calls in a match, such as how daring they
    were."""

    def __init__(self) -> None:
        self.sums = [0.0] * SUMS

    def note(self, began: RoundBegan, seat: int, total: int, last: _Bid, bid: _Bid | None) -> None:
        """Add one move to the totals: `bid`, or a call if `bid` is None.

        Bids are (quantity, face), `last` is the bid before the move, and `total` is the number of
        dice in play.
        """
        dice, matching = len(began.dice[seat]), _matching(began.dice[seat], began.palifico)

        def daring(quantity: int, face: int) -> float:
            share = 1 / 6 if face == JOKER or began.palifico else 1 / 3
            excess = quantity - matching[face - 1] - share * (total - dice)
            return float(max(-2, min(2, 2 * excess / total**0.5)))

        if bid is None:
            self._add(_CALLS, daring(*last), daring(*last) < 0.5)
            return
        own, dared = matching[bid[1] - 1], daring(*bid)
        self._add(_BIDS, (own - dice / 3) / dice**0.5, own == max(matching), own == 0, dared > 0)
        if last[0]:
            self._add(_RAISES, dared, daring(*last) > 0, bid[0] == last[0], bid[1] == last[1])
        else:
            self._add(_OPENINGS, dared, bid[1] / 2 - 2)

    def _add(self, kind: int, *figures: float) -> None:
        for at, figure in enumerate((1, *figures), kind):
            self.sums[at] += figure


def habit_features(sums: Array) -> Array:
    """Convert `SeatHistory` totals, as [look, role, sum], into network inputs, as [feature, look].

    The inputs are the means, shrunk a little towards 0, and measures of how few moves they rest on.
    """
    kinds = np.split(sums.T, [_RAISES, _BIDS, _CALLS])
    means = [2 * kind[1:] / (kind[0] + 0.5) for kind in kinds]
    scarcity = [1 / (kind[:1] + 0.5) for kind in kinds]
    return np.concatenate(means + scarcity).reshape(-1, len(sums))
