"""Converts Perudo events into arrays: the rounds, the moves, and each seat's first look at its cup.

A look happens at a seat's first turn to move in a round. Nobody knows the cup before then, so it
may as well be rolled at that moment, and its value can depend on the bids so far. The look counts
whatever the seat does next.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from arena.games import Event, Faulted
from arena.games.perudo.bidding import FACES, MOST_PLAYERS
from arena.games.perudo.events import BidMade, CalledCalza, Challenged, Revealed, RoundBegan
from arena.house.expert.pikopiko.dice import Array
from arena.house.luck.perudo.habits import SUMS, SeatHistory

NOBODY = -1


class Rounds(NamedTuple):
    """Every round of several Perudo matches, as parallel arrays with one row for each round."""

    match: Array
    number: Array
    wild: Array
    """1 if jokers are wild."""
    loser: Array
    """The seat that lost a die, or `NOBODY`."""
    cups: Array
    """[round, seat, face - 1]: how many dice show the face, padded to `MOST_PLAYERS` seats."""


class Moments(NamedTuple):
    """The moments at which dice come to light, as parallel arrays with one element for each.

    At each moment, `seat` either looks at its own cup, or makes a call that reveals all the cups.
    """

    round: Array
    seat: Array
    before: Array
    """The previous seat still in, which made the last bid if there is one."""
    after: Array
    """The next seat still in."""
    quantity: Array
    """The last bid's quantity. This and `face` are 0 before the round's first bid."""
    face: Array
    seen: Array
    """A bit mask of the seats that have already looked at their cups this round."""
    forfeited: Array
    """A bit mask of the seats that have forfeited."""
    calza: Array


class Moves(NamedTuple):
    """Every bid and call of several Perudo matches, as parallel arrays indexed by move."""

    round: Array
    seat: Array
    looks: Array
    """The number of looks, in all the matches, that came before the move."""
    last_quantity: Array
    last_face: Array
    quantity: Array
    """The quantity bid. This and `face` are 0 for a call."""
    face: Array


class MatchArrays(NamedTuple):
    """Several Perudo matches as arrays: their rounds, looks at cups, habits, calls and moves."""

    rounds: Rounds
    looks: Moments
    habits: Array
    """[look, role, sum]: the `SeatHistory.sums` so far of three seats: the one that looks, the one
    before it and the one after it."""
    calls: Moments
    moves: Moves


@cache
def _counts(cup: tuple[int, ...]) -> bytes:
    return bytes(map(cup.count, FACES))


@cache
def _neighbours(still_in: tuple[bool, ...]) -> dict[int, tuple[int, int]]:
    """Map each seat still in to its (previous, next) seats still in."""
    seats = [seat for seat, is_in in enumerate(still_in) if is_in]
    return {seat: (seats[n - 1], seats[(n + 1) % len(seats)]) for n, seat in enumerate(seats)}


def read(matches: Sequence[Sequence[Event]]) -> MatchArrays:
    """Convert the events of several Perudo matches into arrays."""
    rounds: list[list[int]] = []
    cups: list[bytes] = []
    looks: list[int] = []
    calls: list[int] = []
    moves: list[int] = []
    noted: list[float] = []
    looked = 0
    for match, events in enumerate(matches):
        habits = [SeatHistory() for _ in range(MOST_PLAYERS)]
        first_round, forfeited = len(rounds), 0
        for event in events:
            if type(event) is RoundBegan:
                began, total = event, sum(map(len, event.dice))
                neighbours = _neighbours(tuple(map(bool, event.dice)))
                rounds.append([match, len(rounds) - first_round, not event.palifico, NOBODY])
                cups += map(_counts, event.dice + ((),) * (MOST_PLAYERS - len(event.dice)))
                seat, bid, seen = event.opener, (0, 0), 0
            elif type(event) is BidMade:
                habits[seat].note(began, seat, total, bid, (event.quantity, event.face))
                moves += len(rounds) - 1, seat, looked, *bid, event.quantity, event.face
                seat, bid = neighbours[seat][1], (event.quantity, event.face)
            elif type(event) is Challenged or type(event) is CalledCalza:
                habits[seat].note(began, seat, total, bid, None)
                moves += len(rounds) - 1, seat, looked, *bid, 0, 0
                calza = type(event) is CalledCalza
                calls += len(rounds) - 1, seat, *neighbours[seat], *bid, seen, forfeited, calza
            elif type(event) is Revealed and event.loser is not None:
                rounds[-1][-1] = event.loser
            elif type(event) is Faulted:
                forfeited |= 1 << event.seat
            if not seen >> seat & 1:
                before, after = neighbours[seat]
                looks += len(rounds) - 1, seat, before, after, *bid, seen, forfeited, False
                noted += habits[seat].sums + habits[before].sums + habits[after].sums
                seen |= 1 << seat
                looked += 1
    by_face = np.frombuffer(b"".join(cups), np.int8).reshape(-1, MOST_PLAYERS, len(FACES))
    match_of, number, wild, loser = np.array(rounds).T
    return MatchArrays(
        Rounds(match_of, number, wild, loser, by_face),
        _moments(looks),
        np.array(noted).reshape(-1, 3, SUMS),
        _moments(calls),
        Moves(*np.array(moves, np.int32).reshape(-1, len(Moves._fields)).T),
    )


def _moments(fields: list[int]) -> Moments:
    return Moments(*np.array(fields, np.int32).reshape(-1, len(Moments._fields)).T)


def seats_in(bits: Array) -> Array:
    """Unpack one bit mask of seats for each moment into booleans, as [moment, seat]."""
    found: Array = bits[:, None] >> np.arange(MOST_PLAYERS) & 1 == 1
    return found
