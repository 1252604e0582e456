"""Runs one Perudo match after another at many training tables, between one player and its
opponents."""

from collections.abc import Callable, Sequence

import numpy as np

from arena.house.expert.perudo.odds import Array
from training.perudo.players import Player
from training.perudo.tables import SEATS, Simulator

Seating = Callable[[Simulator, Array], Array]
"""A function that seats the players for new matches at the given tables. It returns [table, seat]
indices into the list of players."""


class Sparring:
    """An endless series of matches at many tables, between `players[0]` and the other players.

    `players[0]` always has seat 0. A match ends, and a new one starts, once it has a winner or
    `players[0]` has no seat left in it.
    """

    def __init__(self, tables: Simulator, players: Sequence[Player], seating: Seating) -> None:
        self.tables, self.players, self._seating = tables, list(players), seating
        self._seated = np.zeros((len(tables.rows), SEATS), np.int64)
        self._start(tables.rows)

    def step(self) -> tuple[Array, Array]:
        """Make one move at every table. Return the tables whose match ended, and whether seat 0 won
        at each of them."""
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


def one_against_the_rest(tables: Simulator, rows: Array) -> Array:
    """Seat `players[1]` everywhere. `Sparring` then gives seat 0 to `players[0]`."""
    return np.ones((len(rows), SEATS), np.int64)


def share_won(tables: Simulator, player: Player, rival: Player, matches_each: int) -> float:
    """Return the share of matches that `player` wins, with `rival` in every other seat.

    Each table counts its first `matches_each` matches, since stopping all the tables at once would
    favour short matches.
    """
    sparring = Sparring(tables, [player, rival], one_against_the_rest)
    played, wins = np.zeros_like(tables.rows), 0
    while played.min() < matches_each:
        over, won = sparring.step()
        played[over] += 1
        wins += int(won[played[over] <= matches_each].sum())
    return wins / (matches_each * len(played))
