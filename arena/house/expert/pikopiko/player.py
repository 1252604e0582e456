"""The Piko Piko expert's play, and its verdict on other players' moves."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from arena import Bot
from arena.games.pikopiko import Keep, View, worms
from arena.house.expert.advice import Advice
from arena.house.expert.pikopiko.dice import Array
from arena.house.expert.pikopiko.network import WIN, shipped_network, utility
from arena.house.expert.pikopiko.tables import BIT, NO_TILE, WORMS, Tables
from arena.house.expert.pikopiko.turn import Plan

_OPENING = 4  # a match's first turns recur in other matches, so their solutions are cached
_DIGITS = 9  # payoffs are rounded, so that every machine's arithmetic picks the same move
_WORM_BONUS = 1e-5 * WORMS[BIT]  # keeps play sensible when the match is as good as decided


class _Turn(NamedTuple):
    """A solved turn: the best plan, and what each way of ending the turn leads to."""

    plan: Plan
    results: Array
    """For each ending, the tile taken, or `NO_TILE` for a bust."""
    wins: Array
    """For each ending, the player's estimated chance of winning the match."""


def _think(view: View) -> _Turn:
    """Solve the turn of the player to move, with the network's values as the endings' payoffs."""
    tables = Tables.of(view)
    results = tables.results()
    prospects = shipped_network(len(view.stacks)).by_result(tables, results)[..., 0]
    payoffs = (utility(prospects) + _WORM_BONUS).round(_DIGITS)
    results = results[:, 0]
    return _Turn(Plan(payoffs[results]), results, prospects[WIN, 0, results])


_recall = lru_cache(maxsize=512)(_think)  # 25 MB when full


class Expert(Bot):
    """The house expert's Piko Piko bot, which solves each turn exactly by dynamic programming.

    A network learnt in self-play supplies the value of each way to end the turn.
    """

    game = "pikopiko"

    def __init__(self) -> None:
        self._table: View | None = None

    def _turn(self, view: View) -> _Turn:
        """Return the solution of the current turn, which is computed once and kept for its later
        moves."""
        table = replace(view, roll=(), kept=())
        if table != self._table:
            self._table = table
            self._thought = _recall(table) if view.turn < _OPENING else _think(table)
        return self._thought

    def act(self, view: View) -> Keep:
        moves = view.legal_actions
        return self._turn(view).plan.best_move(view) if len(moves) > 1 else moves[0]

    def review(self, view: View, played: Keep) -> Advice:
        """Compare `played` with the expert's move, assuming that the expert plays the rest of the
        turn after either move."""
        if played not in view.legal_actions:  # rolling on, with nothing left to roll
            played = Keep(played.face, stop=True)
        plan, results, wins = self._turn(view)
        moves = [plan.best_move(view), played]
        exact = view.turn + 1 >= view.rules.max_turns
        if played == moves[0]:
            return Advice(played, 0.0, exact, "The expert plays the same.")

        busts = results == NO_TILE
        stack = view.stacks[view.seat]
        at_stake = worms(stack[-1]) if stack else 0
        gains = np.where(busts, -at_stake, WORMS[BIT[results]])
        win, bust, gain = (plan.expect(m.astype(float), view, moves) for m in (wins, busts, gains))
        why = (
            f"The move played busts {bust[1]:.0%} of the time and averages {gain[1]:+.2f} worms; "
            f"the expert's, {bust[0]:.0%} and {gain[0]:+.2f} (exact, if the expert finishes the "
            f"turn). The chance of winning is {win[1]:.1%} against {win[0]:.1%} "
            f"({'exact' if exact else 'estimated'})."
        )
        return Advice(moves[0], min(max(win[0] - win[1], 0.0), 1.0), exact, why)
