"""Solves one Piko Piko turn exactly by dynamic programming, given each ending's payoff."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from arena.games.pikopiko import Keep, View
from arena.house.expert.pikopiko.dice import BUST, START, Array, Group, Stage, all_stages

_TIE = 1e-12  # moves that differ by less are tied, so that rounding errors never pick the move
# Stages with fewer faces aside than this are solved on demand: they have most of the rolls, and a
# turn visits few of them.
_EAGER = 2


@dataclass(frozen=True)
class _Layer:
    """The possible rolls from several states of a turn, concatenated for one numpy call."""

    stages: Array
    starts: Array
    """The index of each stage's first roll."""
    options: Array
    """[new face, roll]: the stage reached by keeping that face from that roll."""
    chances: Array

    @classmethod
    def of(cls, members: list[tuple[Group, int]]) -> "_Layer":
        """Gather the possible rolls from some states of a turn, given as (group, index) pairs."""
        options = [np.take_along_axis(g.options[..., i], g.rolls.T, axis=1) for g, i in members]
        for table in options:
            table[0, 0] = all_stages().nowhere + 1  # where `_stop_values` puts a bust
        return cls(
            np.array([group.stages[i] for group, i in members]),
            np.cumsum([0] + [len(group.rolls) for group, _ in members[:-1]]),
            np.ascontiguousarray(np.concatenate(options, axis=1)),
            np.concatenate([group.chances for group, _ in members]),
        )

    def average(self, by_roll: Array) -> Array:
        """Return the expectation of `by_roll` over the dice rolls from each state of a turn.

        `by_roll` has a number for each possible roll.
        """
        return np.add.reduceat(by_roll * self.chances, self.starts)

    def best_average(self, values: Array) -> Array:
        """Return the expected value of rolling, then keeping the best face, in each turn state.

        `values` has the values of the later states.
        """
        return self.average(values.take(self.options, mode="clip").max(axis=0))


@cache
def _layers() -> tuple[list[_Layer], dict[int, _Layer]]:
    """Return the states of a Piko Piko turn that can roll, in batches, in the order of solving.

    The list has the late states, one batch for each number of faces set aside. The dict has a batch
    for each early state, by its number, so that these can be solved on demand.
    """
    members = [
        [(group, i) for group in groups for i in range(len(group.stages))]
        for groups in all_stages().groups
    ][::-1]
    late = [_Layer.of(layer) for layer in members[:-_EAGER]]
    early = {int(g.stages[i]): _Layer.of([(g, i)]) for m in members[-_EAGER:] for g, i in m}
    return late, early


def _stop_values(payoffs: Array) -> Array:
    """Return the payoff of stopping in each state of a Piko Piko turn.

    Two more entries follow: -inf for an impossible move, and the payoff of a bust.
    """
    return np.concatenate([payoffs[all_stages().ending], (-np.inf, payoffs[BUST])])


@cache
def _stage_of(kept: tuple[int, ...]) -> int:
    return all_stages().number[Stage.of(kept)]


def _stages_after(view: View, moves: Sequence[Keep]) -> list[int]:
    after, stage = all_stages().after, _stage_of(tuple(sorted(view.kept)))
    return [after.item(stage, move.face - 1, view.roll.count(move.face)) for move in moves]


class Plan:
    """The optimal strategy for one Piko Piko turn, found by backward induction.

    It maximises the expected value of `payoffs`, which has a number for each way to end the turn.
    """

    def __init__(self, payoffs: Array) -> None:
        self._stop = _stop_values(payoffs)
        self._roll = np.full_like(self._stop, -np.inf)
        self._best = self._stop.copy()
        for layer in _layers()[0]:
            self._solve(layer)

    def _solve(self, layer: _Layer) -> None:
        self._roll[layer.stages] = rolling = layer.best_average(self._best)
        self._best[layer.stages] = np.maximum(rolling, self._stop[layer.stages])

    def _solve_early(self) -> None:
        for layer in _layers()[1].values():
            self._solve(layer)

    def value(self) -> float:
        """Return the turn's expected payoff under best play, before the first roll."""
        self._solve_early()
        return float(self._roll[START])

    def move_values(self, view: View) -> dict[Keep, float]:
        """Return the expected payoff of each legal move, with best play after that move."""
        moves, early = view.legal_actions, _layers()[1]
        values = {}
        for move, stage in zip(moves, _stages_after(view, moves), strict=True):
            if move.stop:
                values[move] = self._stop.item(stage)
            elif stage in early:
                values[move] = early[stage].best_average(self._best).item()
            else:
                values[move] = self._roll.item(stage)
        return values

    def best_move(self, view: View) -> Keep:
        """Return the legal move with the highest expected payoff.

        Ties go to the highest face, and then to stopping.
        """
        values = self.move_values(view)
        good_enough = max(values.values()) - _TIE
        return next(move for move in reversed(values) if values[move] >= good_enough)

    def expect(self, measure: Array, view: View, moves: list[Keep]) -> list[float]:
        """Return the expected value of `measure` after each of `moves`, if this plan finishes the
        turn.

        `measure` has a number for each ending. With 1 for busts and 0 otherwise, say, the result is
        each move's chance of a bust.
        """
        self._solve_early()
        stopping = _stop_values(measure)
        rolling, following = stopping.copy(), stopping.copy()
        rolls_on = self._roll > self._stop + _TIE
        late, early = _layers()
        for layer in [*late, *early.values()]:
            options, stages = layer.options[::-1], layer.stages  # a tie goes to the higher face
            values = self._best[options]
            first_best = (values >= values.max(axis=0) - _TIE).argmax(axis=0)
            chosen = np.take_along_axis(options, first_best[None], axis=0)[0]
            rolling[stages] = layer.average(following[chosen])
            following[stages] = np.where(rolls_on, rolling, stopping)[stages]
        reached = zip(moves, _stages_after(view, moves), strict=True)
        return [(stopping if move.stop else rolling).item(stage) for move, stage in reached]
