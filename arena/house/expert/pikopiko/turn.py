"""One turn solved exactly, by dynamic programming, for any payoffs of its endings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from arena.games.pikopiko import Keep, View
from arena.house.expert.pikopiko.dice import BUST, START, Array, Group, Stage, all_stages

_TIE = 1e-12  # moves that differ by less are tied, so that the order of a sum decides nothing
_EAGER = 2  # stages with fewer faces aside have most of the rolls, and a turn meets few of them


@dataclass(frozen=True)
class _Layer:
    """The rolls of several stages end to end, so that numpy takes them in one call."""

    stages: Array
    starts: Array
    options: Array
    """[new face, roll]: the stage that keeping it leads to."""
    chances: Array

    @classmethod
    def of(cls, members: list[tuple[Group, int]]) -> "_Layer":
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
        return np.add.reduceat(by_roll * self.chances, self.starts)

    def best_average(self, values: Array) -> Array:
        return self.average(values.take(self.options, mode="clip").max(axis=0))


@cache
def _layers() -> tuple[list[_Layer], dict[int, _Layer]]:
    """The late stages by faces aside, latest first; and the early ones, each by itself."""
    members = [
        [(group, i) for group in groups for i in range(len(group.stages))]
        for groups in all_stages().groups
    ][::-1]
    late = [_Layer.of(layer) for layer in members[:-_EAGER]]
    early = {int(g.stages[i]): _Layer.of([(g, i)]) for m in members[-_EAGER:] for g, i in m}
    return late, early


def _stop_values(payoffs: Array) -> Array:
    return np.concatenate([payoffs[all_stages().ending], (-np.inf, payoffs[BUST])])


@cache
def _stage_of(kept: tuple[int, ...]) -> int:
    return all_stages().number[Stage.of(kept)]


def _stages_after(view: View, moves: Sequence[Keep]) -> list[int]:
    after, stage = all_stages().after, _stage_of(tuple(sorted(view.kept)))
    return [after.item(stage, move.face - 1, view.roll.count(move.face)) for move in moves]


class Plan:
    """The play that makes the most of `payoffs`, which has a number for each ending."""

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
        """The expected payoff before the first roll."""
        self._solve_early()
        return float(self._roll[START])

    def move_values(self, view: View) -> dict[Keep, float]:
        """The expected payoff of each legal move, with best play after it."""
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
        """Of moves that tie, it keeps the highest face, and stops."""
        values = self.move_values(view)
        good_enough = max(values.values()) - _TIE
        return next(move for move in reversed(values) if values[move] >= good_enough)

    def expect(self, measure: Array, view: View, moves: list[Keep]) -> list[float]:
        """The mean of another number for each ending, after each move and then this plan."""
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
