"""Match after match at many tables, between the first of some players and the others."""

from collections.abc import Callable, Sequence

import numpy as np

from arena.house.expert.perudo.odds import Array
from training.perudo.players import Player
from training.perudo.tables import SEATS, Tables

Seating = Callable[[Tables, Array], Array]
"""For new matches at some tables: [table, seat], the number of the player who sits there."""


class Sparring:
    """The first player always has seat 0. A match is over once that player has no seat left."""

    def __init__(self, tables: Tables, players: Sequence[Player], seating: Seating) -> None:
        self.tables, self.players, self._seating = tables, list(players), seating
        self._seated = np.zeros((len(tables.rows), SEATS), np.int64)
        self._start(tables.rows)

    def step(self) -> tuple[Array, Array]:
        """Move at every table. Gives the tables whose match ended, and if seat 0 won there."""
        tables = self.tables
        quantity, face = np.zeros((2, len(tables.rows)), np.int64)
        to_move = self._seated[tables.rows, tables.seat]
        for number in np.unique(to_move)[::-1]:
            rows = np.flatnonzero(to_move == number)
            quantity[rows], face[rows] = self.players[number].move(tables, rows)
        endings = tables.play(quantity, face)
        for player in self.players:
            player.hear(endings)

        rows = endings.rows
        still_in = ((self._seated[rows] == 0) & (tables.counts[rows] > 0)).any(1)
        over = rows[(tables.players[rows] < 2) | ~still_in]
        won = tables.counts[over, 0] > 0
        self._start(over)
        return over, won

    def _start(self, rows: Array) -> None:
        self.tables.start(rows)
        self._seated[rows] = self._seating(self.tables, rows)
        self._seated[rows, 0] = 0
        for player in self.players:
            player.sit(self.tables, rows)


def one_against_the_rest(tables: Tables, rows: Array) -> Array:
    return np.ones((len(rows), SEATS), np.int64)


def share_won(tables: Tables, player: Player, rival: Player, matches_each: int) -> float:
    """The share of matches that `player` wins, with `rival` in every other seat.

    Each table counts the same number, since stopping them all at once would favour short matches.
    """
    sparring = Sparring(tables, [player, rival], one_against_the_rest)
    played, wins = np.zeros_like(tables.rows), 0
    while played.min() < matches_each:
        over, won = sparring.step()
        played[over] += 1
        wins += int(won[played[over] <= matches_each].sum())
    return wins / (matches_each * len(played))
