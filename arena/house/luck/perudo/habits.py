"""How a seat has played so far in this match, judged against the cups that it held."""

from functools import lru_cache

import numpy as np

from arena.games.perudo.bidding import FACES, JOKER
from arena.games.perudo.events import RoundBegan
from arena.house.expert.pikopiko.dice import Array

SUMS = 16
_OPENINGS, _RAISES, _BIDS, _CALLS = 0, 3, 8, 13
"""Where each kind of move starts in `sums`: first how many there were, and then their totals."""
_Bid = tuple[int, int]


@lru_cache(maxsize=1 << 14)
def _matching(cup: tuple[int, ...], palifico: bool) -> list[int]:
    jokers = 0 if palifico else cup.count(JOKER)
    return [cup.count(face) + jokers * (face != JOKER) for face in FACES]


class SeatHistory:
    def __init__(self) -> None:
        self.sums = [0.0] * SUMS

    def note(self, began: RoundBegan, seat: int, total: int, last: _Bid, bid: _Bid | None) -> None:
        """Add one move: `bid`, or a call if that is None. Bids are (quantity, face)."""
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
    """From [look, role, sum], the [feature, look] means, each drawn a little towards 0."""
    kinds = np.split(sums.T, [_RAISES, _BIDS, _CALLS])
    means = [2 * kind[1:] / (kind[0] + 0.5) for kind in kinds]
    scarcity = [1 / (kind[:1] + 0.5) for kind in kinds]
    return np.concatenate(means + scarcity).reshape(-1, len(sums))
