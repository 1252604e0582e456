"""A fast Perudo simulator for training, which plays many matches at once in arrays.

It covers every table size and rule set. The referee is too slow for tens of millions of moves, but
the legal raises still come from the game's own rules, and a test checks that the two agree.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from arena.games.perudo.bidding import BIDS, Bid, Rules, legal_actions
from arena.house.expert.perudo import habits
from arena.house.expert.perudo.features import RECALL
from arena.house.expert.perudo.odds import MOST_DICE, Array, surplus
from training.perudo.spots import Spots, at_least

SEATS = 6
CHALLENGE_MOVE, CALZA_MOVE = 0, -1
"""The special quantities that stand for the two calls. A move here is a quantity and a face, with
faces counted from 0."""
BIDDING_RULES = tuple(
    Rules(raises=raises, jokers=jokers)
    for raises in ("strict", "free")
    for jokers in ("double", "high")
)
# The three presets of the rules, as flags for free raises, high jokers, palifico and calza.
PRESETS = np.array([[0, 0, 0, 0], [1, 0, 1, 1], [1, 1, 0, 0]])


class Variety(NamedTuple):
    """How often the training tables play each kind of match."""

    players: dict[int, float]
    """The chance of each number of players."""
    presets: tuple[float, float, float, float]
    """The chance of each of the three `PRESETS` of the rules, and then of random options."""
    five_dice: float
    """The chance that players start with five dice, rather than a random number from 1 to 10."""


EVERY_TABLE = Variety({2: 0.6, 3: 0.1, 4: 0.15, 5: 0.04, 6: 0.11}, (0.55, 0.22, 0.13, 0.1), 0.88)
DEFAULT_DUEL = Variety({2: 1.0}, (1, 0, 0, 0), 1)


@cache
def _raises() -> Array:
    """Return a lookup table of the lowest and highest legal quantity of each face after any bid.

    Its axes are [rules, palifico, last quantity, last face, lowest or highest, face].
    """
    table = np.zeros((len(BIDDING_RULES), 2, MOST_DICE + 1, 6, 2, 6), np.int64)
    table[..., 0, :] = MOST_DICE + 1
    for (kind, rules), palifico, last in product(enumerate(BIDDING_RULES), (0, 1), (None, *BIDS)):
        least, most = table[kind, palifico][(last.quantity, last.face - 1) if last else (0, -1)]
        for bid in legal_actions(last, rules, MOST_DICE, bool(palifico), False):
            if isinstance(bid, Bid):
                least[bid.face - 1] = min(least[bid.face - 1], bid.quantity)
                most[bid.face - 1] = bid.quantity
    return table


@cache
def _rings() -> Array:
    """Return a lookup table of the order of play, as [bit mask of the seats still in, seat, n].

    For each seat it lists the seats that made the previous `RECALL` moves, latest first, and then
    the seat that moves next.
    """
    table = np.zeros((1 << SEATS, SEATS, RECALL + 1), np.int64)
    for bits, seat in product(range(1, 1 << SEATS), range(SEATS)):
        others = [(seat - step) % SEATS for step in range(1, SEATS)]
        others = [other for other in others if bits >> other & 1] or [seat]
        table[bits, seat] = [*(([*others, seat]) * RECALL)[:RECALL], others[-1]]
    return table


class FinishedRounds(NamedTuple):
    """The rounds that ended in one move at every table, and what each seat got from them."""

    rows: Array
    """The tables whose round ended."""
    worth: Array
    """[round, seat]: the reward, which is 0 for losing a die and 1 when a rival loses one. A die
    regained by calza is scored on the same scale."""


class Simulator:
    """The state of `size` simultaneous Perudo matches, in arrays indexed by table and then by seat.

    Call `start` on a table before its first match, and again whenever its match is over.
    """

    def __init__(self, size: int, rng: np.random.Generator, variety: Variety = EVERY_TABLE) -> None:
        def whole(*shape: int) -> Array:
            return np.zeros((size, *shape), np.int64)

        self.rng, self.rows, self.variety = rng, np.arange(size), variety
        self.options, self.full_cup = whole(len(PRESETS[0])), whole()
        self.counts, self.had_palifico = whole(SEATS), whole(SEATS)
        self.total, self.players, self.seats_in = whole(), whole(), whole()
        self.seat, self.made, self.palifico = whole(), whole(), whole()
        self.held, self.matches = whole(SEATS, 6), whole(6)
        self.quantities, self.faces = whole(RECALL), whole(RECALL)
        # `marks` has each habit's sum and count. `habits` has their means, and is updated only when
        # a round ends, since the marks depend on cups that are hidden until then.
        self.marks = np.zeros((size, SEATS, 2, habits.HABITS), np.float32)
        self.habits = np.zeros((size, SEATS, habits.HABITS), np.float32)

    def start(self, rows: Array) -> None:
        """Start a new match, with random rules and a random number of players, at the tables
        `rows`."""
        rng, size, (sizes, presets, five_dice) = self.rng, len(rows), self.variety
        players = rng.choice(list(sizes), size, p=list(sizes.values()))
        preset = rng.choice(len(presets), size, p=presets)[:, None]
        mixture = rng.integers(2, size=(size, len(PRESETS[0])))
        self.options[rows] = np.where(preset < len(PRESETS), PRESETS[preset[:, 0] % 3], mixture)
        self.full_cup[rows] = np.where(rng.random(size) < five_dice, 5, rng.integers(1, 11, size))
        self.counts[rows] = (np.arange(SEATS) < players[:, None]) * self.full_cup[rows, None]
        self.had_palifico[rows] = self.palifico[rows] = self.habits[rows] = 0
        self.marks[rows] = [[0.0], [habits.PRIOR_MOVES]]
        self.seat[rows] = rng.integers(players)
        self._roll(rows)

    def spots(self, rows: Array) -> Spots:
        """Return what the player to move knows at each of the tables `rows`."""
        seat, total, palifico = self.seat[rows], self.total[rows], self.palifico[rows]
        free, high, _, calza = self.options[rows].T
        quantities, faces = self.quantities[rows].T.copy(), self.faces[rows].T.copy()
        raises = _raises()[2 * free + high, palifico, quantities[0], faces[0]]
        least, most = raises.transpose(1, 2, 0).copy()
        most = np.minimum(most, total)
        ring = rows * SEATS + _rings()[self.seats_in[rows], seat].T.copy()
        cups, players, made = self.counts.take(ring), self.players[rows], self.made[rows]
        calza = calza * (1 - palifico) * (players > 2) * (made > 0)
        own, known = self.counts[rows, seat], self.habits.reshape(-1, habits.HABITS)
        return Spots(
            np.array([own, cups[-1], total, players, made, palifico, calza, free, high]),
            self.held[rows, seat].T.copy(),
            np.where(least <= most, least, 1),
            np.where(least <= most, most, 0),
            quantities,
            faces,
            cups[:-1],
            known.take(ring[:-1] * habits.HABITS + habits.HONESTY),
            np.concatenate((known[ring[0]].T, known[ring[-1]].T)),
        )

    def play(self, quantity: Array, face: Array) -> FinishedRounds:
        """Make one move at every table, and return the rounds that those moves ended."""
        self._mark(quantity, face)
        rows = np.flatnonzero(quantity > 0)
        for history, latest in (self.quantities, quantity), (self.faces, face):
            history[rows, 1:] = history[rows, :-1]
            history[rows, 0] = latest[rows]
        self.made[rows] += 1
        self.seat[rows] = _rings()[self.seats_in[rows], self.seat[rows], -1]
        rows = np.flatnonzero(quantity <= 0)
        return self._reveal(rows, quantity[rows] == CALZA_MOVE)

    def _mark(self, quantity: Array, face: Array) -> None:
        """Add each table's move to the totals from which the mover's habits are computed."""
        rows, seat = self.rows, self.seat
        own, opens, bids = self.counts[rows, seat], self.made == 0, quantity > 0

        def weigh(quantity: Array, face: Array) -> tuple[Array, Array, Array]:
            wild, held = (face > 0) * (1 - self.palifico), self.held[rows, seat, face]
            odds = at_least(quantity - held, self.total - own, wild)
            return surplus(held, own, wild), odds, surplus(quantity, self.total, wild)

        backing, safety, height = weigh(quantity, face)
        _, odds, last_height = weigh(self.quantities[:, 0], self.faces[:, 0])
        picks = face != self.faces[:, 0]
        of_bid = habits.bid_marks(backing, safety, height, height - last_height, opens, picks)
        marks = [(applies * bids, mark) for applies, mark in of_bid]
        marks += [(applies & ~opens, mark) for applies, mark in habits.answer_marks(odds, ~bids)]
        gains = np.array([(applies * mark, applies) for applies, mark in marks], np.float32)
        self.marks[rows, seat] += gains.T

    def _reveal(self, rows: Array, calza: Array) -> FinishedRounds:
        """Settle the challenge or calza at the tables `rows`, and start their next rounds."""
        caller = self.seat[rows]
        excess = self.matches[rows, self.faces[rows, 0]] - self.quantities[rows, 0]
        bidder = _rings()[self.seats_in[rows], caller, 0]
        seat = np.where(~calza & (excess < 0), bidder, caller)
        room = self.counts[rows, seat] < self.full_cup[rows]
        gain = np.where(calza & (excess == 0), room, -1)

        players = self.players[rows, None]
        shares = np.where(np.arange(SEATS) == seat[:, None], players - 1, -1)
        worth = (players - 1 + gain[:, None] * shares) / players

        self.habits[rows] = self.marks[rows, :, 0] / self.marks[rows, :, 1]
        self.counts[rows, seat] += gain
        left = self.counts[rows, seat]
        first_drop = (gain < 0) & (left == 1) & (self.had_palifico[rows, seat] == 0)
        self.palifico[rows] = self.options[rows, 2] * first_drop * (players[:, 0] > 2)
        self.had_palifico[rows, seat] |= self.palifico[rows]
        self.seat[rows] = np.where(left > 0, seat, _rings()[self.seats_in[rows], seat, -1])
        self._roll(rows)
        return FinishedRounds(rows, worth)

    def _roll(self, rows: Array) -> None:
        counts = self.counts[rows]
        self.total[rows], self.players[rows] = counts.sum(1), (counts > 0).sum(1)
        self.seats_in[rows] = (counts > 0) @ (1 << np.arange(SEATS))
        owners = np.repeat(np.arange(counts.size), counts.ravel())
        dice = 6 * owners + self.rng.integers(6, size=len(owners))
        held = np.bincount(dice, minlength=6 * counts.size).reshape(-1, SEATS, 6)
        held[..., 1:] += held[..., :1] * (1 - self.palifico[rows, None, None])
        self.held[rows], self.matches[rows] = held, held.sum(1)
        self.made[rows] = self.quantities[rows] = 0
        self.faces[rows] = -1
