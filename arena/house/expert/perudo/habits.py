"""Measures each Perudo player's habits from revealed rounds: honesty, boldness and readiness to
challenge.

Each move gets a mark (a score) for every habit that applies to it. A habit is the mean of its
marks, shrunk towards zero while there are few. The marks are plain arithmetic, so that training can
compute them on arrays, for many tables at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.games.perudo import JOKER, Rules
from arena.house.expert.perudo.odds import chance, surplus

HABITS = 12
HONESTY = 0
"""The index of the habit that says how well a player's cup backs the faces that they pick."""
PRIOR_MOVES = 2.0
"""The imaginary moves, each marked 0, that a habit starts with. They shrink it towards zero."""
Marks = tuple[tuple[Any, Any], ...]
"""One move's scores for a run of habits, as (whether the habit applies, mark) pairs."""


def bid_marks(backing: Any, safety: Any, height: Any, rise: Any, opens: Any, picks: Any) -> Marks:
    """Score one Perudo bid on eight measures of its bidder's habits, such as honesty and boldness.

    `backing` is the `surplus` (z-score) of the face in the bidder's cup, and `safety` the chance
    that the bid is true given that cup. `height` is the bid's surplus over all the dice, and `rise`
    its gain on the last bid's. `opens` is true for a round's first bid, and `picks` for a bid that
    names a new face.
    """
    raises = 1 - opens
    return (
        (picks, backing),
        (1 - picks, backing),
        (picks, 2.0 * (backing < 0) - 0.5),
        (raises, 4 * safety - 2.5),
        (raises, 2 * rise - 1),
        (opens, height + 0.7),
        (opens, 4 * safety - 3.2),
        (opens | picks, 1.0),  # rises towards 1 as more bids are seen
    )


def answer_marks(odds: Any, called: Any) -> Marks:
    """Score a Perudo player's choice to call or raise a bid, to measure how readily it calls.

    `odds` is the chance that the bid is true given that player's cup. There are four scores, each
    for one range of odds.
    """
    return (
        (odds < 0.3, 2.0 * called - 1.5),
        ((odds >= 0.3) & (odds < 0.5), 2.0 * called - 1.0),
        ((odds >= 0.5) & (odds < 0.75), 2.0 * called - 0.4),
        (odds >= 0.75, 2.0 * called - 0.1),
    )


def matching(cup: Sequence[int], face: int, palifico: bool) -> int:
    """Count the dice in `cup` that count for a bid on `face`, including jokers if wild."""
    return cup.count(face) + (0 if palifico or face == JOKER else cup.count(JOKER))


class RevealedRound(NamedTuple):
    """A finished round: its bids, the seat that called, every cup, and who lost a die."""

    bids: Sequence[tuple[int, int, int]]
    """The round's bids in order, as (seat, quantity, face)."""
    caller: int
    cups: Sequence[Sequence[int]]
    loser: int | None


class Habits:
    """Running averages of how each seat has bid and called in one match."""

    def __init__(self) -> None:
        self._sums: dict[int, list[float]] = defaultdict(lambda: [0.0] * HABITS)
        self._moves: dict[int, list[float]] = defaultdict(lambda: [PRIOR_MOVES] * HABITS)
        self._palifico = False
        self._had_one_die: set[int] = set()

    def of(self, seat: int) -> list[float]:
        """Return the seat's current value for each habit."""
        return [s / n for s, n in zip(self._sums[seat], self._moves[seat], strict=True)]

    def honesty(self, seat: int) -> float:
        """Return a Perudo player's honesty: how well its dice backed the faces it chose to bid."""
        return self._sums[seat][HONESTY] / self._moves[seat][HONESTY]

    def learn(self, finished: RevealedRound, rules: Rules) -> None:
        """Update the players' habits from a finished round, whose cups are now known."""
        bids, caller, cups, loser = finished
        palifico, self._palifico = self._palifico, False
        # Work out whether the next round is palifico. No public event says so, and this seat may
        # get no move, and so no view, in that round.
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
