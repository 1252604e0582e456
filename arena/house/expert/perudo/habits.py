"""What the reveals show of each player: how honest, how bold and how quick to challenge.

A habit is the mean of a mark over the moves to which it applies, shrunk towards zero while there
are few. The marks are plain arithmetic, so that training can score many tables at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.games.perudo import JOKER, Rules
from arena.house.expert.perudo.odds import chance, surplus

HABITS = 12
HONESTY = 0
"""The habit that says how well a player's cup backs the faces that the player picks."""
PRIOR_MOVES = 2.0
Marks = tuple[tuple[Any, Any], ...]
"""For each of some habits: whether it applies, and the mark."""


def bid_marks(backing: Any, safety: Any, height: Any, rise: Any, opens: Any, picks: Any) -> Marks:
    """`backing` is the surplus of the face in the bidder's cup, and `safety` the bid's odds to
    the bidder. `height` is the bid's surplus over the table, and `rise` its gain on the last."""
    raises = 1 - opens
    return (
        (picks, backing),
        (1 - picks, backing),
        (picks, 2.0 * (backing < 0) - 0.5),
        (raises, 4 * safety - 2.5),
        (raises, 2 * rise - 1),
        (opens, height + 0.7),
        (opens, 4 * safety - 3.2),
        (opens | picks, 1.0),  # tells how much has been seen
    )


def answer_marks(odds: Any, called: Any) -> Marks:
    """Whether a bid was called, by its `odds` to the player who faced it."""
    return (
        (odds < 0.3, 2.0 * called - 1.5),
        ((odds >= 0.3) & (odds < 0.5), 2.0 * called - 1.0),
        ((odds >= 0.5) & (odds < 0.75), 2.0 * called - 0.4),
        (odds >= 0.75, 2.0 * called - 0.1),
    )


def matching(cup: Sequence[int], face: int, palifico: bool) -> int:
    return cup.count(face) + (0 if palifico or face == JOKER else cup.count(JOKER))


class RevealedRound(NamedTuple):
    bids: Sequence[tuple[int, int, int]]
    """Each is a seat, a quantity and a face."""
    caller: int
    cups: Sequence[Sequence[int]]
    loser: int | None


class Habits:
    """One match's record of every seat."""

    def __init__(self) -> None:
        self._sums: dict[int, list[float]] = defaultdict(lambda: [0.0] * HABITS)
        self._moves: dict[int, list[float]] = defaultdict(lambda: [PRIOR_MOVES] * HABITS)
        self._palifico = False
        self._had_one_die: set[int] = set()

    def of(self, seat: int) -> list[float]:
        return [s / n for s, n in zip(self._sums[seat], self._moves[seat], strict=True)]

    def honesty(self, seat: int) -> float:
        return self._sums[seat][HONESTY] / self._moves[seat][HONESTY]

    def learn(self, finished: RevealedRound, rules: Rules) -> None:
        """Mark each move of a round, now that the cups are up."""
        bids, caller, cups, loser = finished
        palifico, self._palifico = self._palifico, False
        # No public event says that a round is palifico, and this seat may not move in it.
        if loser is not None and len(cups[loser]) == 2 and loser not in self._had_one_die:
            self._had_one_die.add(loser)
            self._palifico = rules.palifico and sum(map(bool, cups)) > 2

        total = sum(map(len, cups))
        last_face, last_height = 0, 0.0
        for turn, (seat, quantity, face) in enumerate(bids, 1):
            wild = face != JOKER and not palifico
            called = turn == len(bids)
            cup, next_seat = cups[seat], caller if called else bids[turn][0]
            held, height = matching(cup, face, palifico), surplus(quantity, total, wild)
            safety = chance(quantity - held, total - len(cup), wild)
            backing, rise = surplus(held, len(cup), wild), height - last_height
            marks = bid_marks(backing, safety, height, rise, turn == 1, face != last_face)
            self._add(seat, 0, marks)
            cup = cups[next_seat]
            odds = chance(quantity - matching(cup, face, palifico), total - len(cup), wild)
            self._add(next_seat, len(marks), answer_marks(odds, called))
            last_face, last_height = face, height

    def _add(self, seat: int, first: int, marks: Marks) -> None:
        sums, moves = self._sums[seat], self._moves[seat]
        for habit, (applies, mark) in enumerate(marks, first):
            if applies:
                sums[habit] += mark
                moves[habit] += 1
