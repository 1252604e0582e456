"""The rules of Perudo: rounds, challenges, calza and palifico. `bidding` has the legal raises."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from operator import index
from random import Random
from typing import Self

from arena.games import values
from arena.games.dice import Dice, RandomDice
from arena.games.perudo.bidding import (
    ACTIONS,
    JOKER,
    Action,
    Bid,
    Challenge,
    Rules,
    actions_after,
    objection,
)
from arena.games.perudo.events import BidMade, CalledCalza, Challenged, Revealed, RoundBegan
from arena.games.protocol import IllegalMove

_LISTED = frozenset(map(id, ACTIONS))
_listed = values.finder(ACTIONS)
_NO_BID = Bid(0, 0)
# Events are immutable, so the thousands of matches in flight can share them.
_bid_made, _challenged = cache(BidMade), cache(Challenged)


def _three_or_more_in(dice_counts: tuple[int, ...]) -> bool:
    return len(dice_counts) - dice_counts.count(0) >= 3


def _calza_allowed(rules: Rules, dice_counts: tuple[int, ...], palifico: bool) -> bool:
    return rules.calza and not palifico and _three_or_more_in(dice_counts)


@lru_cache(maxsize=1 << 12)
def _next_seats(dice_counts: tuple[int, ...]) -> tuple[int, ...]:
    """Return, for each seat, the next seat round the table that still has dice."""
    still_in = [seat for seat, count in enumerate(dice_counts) if count]
    seats = range(len(dice_counts))
    return tuple(next((s for s in still_in if s > seat), still_in[0]) for seat in seats)


class View(values.View, frozen=True):
    """What a Perudo bot sees when it must move: its own cup, and everything that is public.

    Attributes:
        seat: This player's seat, counted from 0.
        rules: The options of the match.
        dice: The faces of this player's dice, ascending. A 1 is a joker.
        dice_counts: Each seat's number of dice; 0 for a seat that is out.
        bids: This round's bids as (seat, Bid) pairs, oldest first.
        palifico: Whether this is a palifico round: jokers are not wild, and a raise keeps the face.
        out: The seats that are out, in the order in which they left.
        had_palifico: The seats that have already started their one palifico round.
    """

    seat: int
    rules: Rules
    dice: tuple[int, ...]
    dice_counts: tuple[int, ...]
    bids: tuple[tuple[int, Bid], ...]
    palifico: bool
    out: tuple[int, ...] = ()
    had_palifico: tuple[int, ...] = ()

    @property
    def total_dice(self) -> int:
        """The number of dice in play, in all the cups together."""
        return sum(self.dice_counts)

    @property
    def last_bid(self) -> Bid | None:
        """The bid to raise or challenge, or None if this player opens the round."""
        return self.bids[-1][1] if self.bids else None

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """Every legal move: bids by quantity and then face, followed by Challenge and Calza."""
        rules, counts, bids = self.rules, self.dice_counts, self.bids
        calza = rules.calza and _calza_allowed(rules, counts, self.palifico)
        last = bids[-1][1] if bids else _NO_BID
        return actions_after(
            last.quantity, last.face, rules.raises, rules.jokers, sum(counts), self.palifico, calza
        )

    def sample(self, rng: Random, cups: Mapping[int, Iterable[int]] | None = None) -> State:
        """Return a `State` that continues from this position, for a bot to simulate.

        The rivals' cups and all future rolls are drawn from `rng`, without regard to the bids.
        `cups` gives the dice of some rivals instead, by seat. Raise ValueError if they cannot be.
        """
        dice = RandomDice(rng)
        # Every cup is rolled, so that giving one leaves the other cups and the later rolls alone.
        held = [
            self.dice if seat == self.seat else dice.roll(count, 0, seat)
            for seat, count in enumerate(self.dice_counts)
        ]
        for seat, faces in cups.items() if cups else ():
            held[seat] = self._rivals_cup(seat, faces)
        return State(self, tuple(held), dice)

    def _rivals_cup(self, seat: int, faces: Iterable[int]) -> tuple[int, ...]:
        if seat == self.seat or seat not in range(len(self.dice_counts)):
            raise ValueError(f"cups has seat {seat!r}, which is not a rival's seat.")
        cup, count = tuple(sorted(map(index, faces))), self.dice_counts[seat]
        if len(cup) != count or not all(1 <= face <= 6 for face in cup):
            raise ValueError(f"Seat {seat} must hold {count} faces from 1 to 6, and not {cup}.")
        return cup


class State:
    """A Perudo match in progress, with every cup visible. A bot gets one from `view.sample(rng)`.

    Call `apply` with a move for the seat `to_move` until that is None, and then read `places`.

    Attributes:
        to_move: The seat that must move next, or None when the match is over.
        cups: The faces of each seat's dice.
        events: Every event since the match started or was sampled.
        rules, dice_counts, bids, palifico, out, had_palifico: As in `View`.
    """

    __slots__ = (
        "_dice", "_next", "_round", "_seat", "_total", "bids", "cups", "dice_counts", "events",
        "had_palifico", "out", "palifico", "rules", "to_move",
    )  # fmt: skip

    def __init__(self, position: View, cups: tuple[tuple[int, ...], ...], dice: Dice) -> None:
        self.rules = position.rules
        self.cups = cups
        self.dice_counts = position.dice_counts
        self.bids = position.bids
        self.palifico = position.palifico
        self.out = position.out
        self.had_palifico = position.had_palifico
        self.to_move: int | None = position.seat
        self.events: list[values.Event] = []
        self._seat = position.seat
        self._next = _next_seats(position.dice_counts)
        self._total = sum(position.dice_counts)
        self._round = 0
        self._dice = dice

    @classmethod
    def start(cls, rules: Rules, players: int, dice: Dice) -> Self:
        """Return a new match, with every cup rolled and seat 0 to open."""
        state = cls(View(0, rules, (), (rules.dice,) * players, (), False), (), dice)
        state._begin_round(0)
        return state

    def view(self) -> View:
        """Return the view of the seat to move."""
        seat = self._seat
        return View(
            seat,
            self.rules,
            self.cups[seat],
            self.dice_counts,
            self.bids,
            self.palifico,
            self.out,
            self.had_palifico,
        )

    def copy(self, rng: Random | None = None) -> Self:
        """Return a copy of this match, which draws its future dice from `rng`.

        Without `rng`, the two share a generator, so playing one changes the other's later rolls.
        """
        twin = type(self)(self.view(), self.cups, self._dice if rng is None else RandomDice(rng))
        twin.to_move = self.to_move
        twin.events = self.events.copy()
        twin._round = self._round
        return twin

    @property
    def places(self) -> tuple[int, ...] | None:
        """Each seat's place from 1, or None until the match is over.

        The last player with a die wins. The others are placed in reverse order of leaving.
        """
        if self.to_move is not None:
            return None
        places = [1] * len(self.cups)
        for earlier, seat in enumerate(self.out):
            places[seat] = len(places) - earlier
        return tuple(places)

    def apply(self, action: Action) -> None:
        """Play a move for the seat to move, or raise IllegalMove and change nothing."""
        if (seat := self.to_move) is None:
            raise IllegalMove("The match is over.")
        known = action if id(action) in _LISTED else _listed(action)
        if type(known) is Bid:
            bids = self.bids
            if known.quantity > self._total:
                raise IllegalMove(f"No bid may exceed the {self._total} dice in play.")
            if rule := objection(known, bids[-1][1] if bids else None, self.rules, self.palifico):
                raise IllegalMove(rule)
            self.bids = bids + ((seat, known),)  # noqa: RUF005 (twice as quick as unpacking)
            self.events.append(_bid_made(seat, known.quantity, known.face))
            self.to_move = self._seat = self._next[seat]
        elif known is None:
            raise IllegalMove(
                "A move is Challenge(), Calza() or Bid(quantity, face), "
                "with a whole quantity up to the dice in play and a face from 1 to 6."
            )
        elif not self.bids:
            raise IllegalMove("The opener must bid.")
        elif type(known) is Challenge:
            self._challenge()
        else:
            self._calza()

    def _challenge(self) -> None:
        bidder, bid = self.bids[-1]
        count = self._count(bid.face)
        loser = bidder if count < bid.quantity else self._seat
        self.events += (_challenged(self._seat), Revealed(self.cups, count, loser, None))
        self._end_round(loser, -1)

    def _calza(self) -> None:
        if not _calza_allowed(self.rules, self.dice_counts, self.palifico):
            raise IllegalMove(
                "Calza needs `calza: true` and three or more players in, outside a palifico round."
            )
        caller, bid = self._seat, self.bids[-1][1]
        count = self._count(bid.face)
        exact = count == bid.quantity
        loser = None if exact else caller
        gainer = caller if exact and self.dice_counts[caller] < self.rules.dice else None
        self.events += (CalledCalza(caller), Revealed(self.cups, count, loser, gainer))
        self._end_round(caller, -1 if not exact else 0 if gainer is None else 1)

    def _count(self, face: int) -> int:
        table: tuple[int, ...] = sum(self.cups, ())
        if face == JOKER or self.palifico:
            return table.count(face)
        return table.count(face) + table.count(JOKER)

    def _end_round(self, seat: int, dice_gained: int) -> None:
        counts = list(self.dice_counts)
        counts[seat] += dice_gained
        self.dice_counts = tuple(counts)
        self._total += dice_gained
        if counts[seat] == 0:
            self.out += (seat,)
            if len(self.out) == len(counts) - 1:
                self.to_move = None
                return
            self._next = _next_seats(self.dice_counts)
        self.palifico = (
            self.rules.palifico
            and dice_gained < 0
            and counts[seat] == 1
            and seat not in self.had_palifico
            and _three_or_more_in(self.dice_counts)
        )
        if self.palifico:
            self.had_palifico += (seat,)
        self._round += 1
        self._begin_round(seat if counts[seat] else self._next[seat])

    def _begin_round(self, opener: int) -> None:
        cups = []
        for seat, count in enumerate(self.dice_counts):
            cups.append(self._dice.roll(count, self._round, seat) if count else ())
        self.cups, self.bids = tuple(cups), ()
        self.to_move = self._seat = opener
        self.events.append(RoundBegan(opener, self.palifico, self.cups))
