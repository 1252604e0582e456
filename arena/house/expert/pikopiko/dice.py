"""Every stage that a Piko Piko turn can reach, and the rolls that lead from one to the next.

A stage is the faces set aside, the dice left and the total. Arrays are indexed by stage number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.pikopiko import WORM, points

Array = NDArray[Any]

DICE = 8
FACES = range(1, 7)
TOTALS = 41
ENDINGS = 2 * TOTALS
"""The number of ways to end a turn. An ending's number is the turn's total, plus `TOTALS` if a worm
was kept."""
BUST = 0
"""The number of the ending in which a roll shows no new face. No player can stop on a total of 0,
so that number is free."""
START = 0
"""The number of the stage before a turn's first roll."""


class Stage(NamedTuple):
    """A point within a turn: the faces set aside, the number of dice left and the points so far."""

    faces: frozenset[int]
    left: int
    total: int

    @classmethod
    def of(cls, kept: Sequence[int]) -> "Stage":
        """Return the stage at which the dice `kept` have been set aside."""
        return cls(frozenset(kept), DICE - len(kept), sum(map(points, kept)))

    def keep(self, face: int, count: int) -> "Stage":
        """Return the stage reached by setting aside `count` dice that show `face`."""
        return Stage(self.faces | {face}, self.left - count, self.total + count * points(face))


@dataclass(frozen=True)
class Group:
    """The states of a Piko Piko turn with equally many faces set aside and equally many dice left.

    They share one table of rolls. A new face is one that has not been set aside yet.
    """

    stages: Array
    options: Array
    """[new face, count, stage]: the stage reached by keeping that many dice of the face. A count of
    0 leads to `Stages.nowhere`."""
    rolls: Array
    """[roll, new face]: how many dice show the face. Roll 0 has no new face, and is a bust."""
    chances: Array
    """The probability of each roll."""


@cache
def _rolls(new_faces: int, dice: int) -> tuple[Array, Array]:
    """Return the distinct rolls of `dice` dice as [roll, new face] counts, and their multinomial
    probabilities.

    Rolls that differ only in faces already set aside count as one. They are in lexical order.
    """
    ways: dict[tuple[int, ...], int] = {(): 1}
    for _ in range(new_faces):
        ways = {
            (*counts, count): number * comb(dice - sum(counts), count)
            for counts, number in ways.items()
            for count in range(dice - sum(counts) + 1)
        }
    old_faces = len(FACES) - new_faces
    chances = [n * old_faces ** (dice - sum(counts)) / 6**dice for counts, n in ways.items()]
    return np.array(list(ways)), np.array(chances)


class Stages:
    """The graph of a Piko Piko turn: every reachable state, numbered, and where each move leads."""

    def __init__(self) -> None:
        stages = [Stage.of(())]
        self.number = {stages[START]: START}
        links = []
        for number, stage in enumerate(stages):  # breadth-first search: the loop extends the list
            for face in sorted(set(FACES) - stage.faces):
                for count in range(1, stage.left + 1):
                    after = stage.keep(face, count)
                    if after not in self.number:
                        self.number[after] = len(stages)
                        stages.append(after)
                    links.append((number, face - 1, count, self.number[after]))

        self.nowhere = len(stages)
        """The dummy stage number that an impossible keep leads to."""
        self.after = np.full((len(stages), len(FACES), DICE + 1), self.nowhere)
        """[stage, face - 1, count]: the stage after keeping those dice."""
        *where, targets = np.array(links).T
        self.after[tuple(where)] = targets
        self.left = np.array([stage.left for stage in stages])
        self.ending = np.array([stage.total + TOTALS * (WORM in stage.faces) for stage in stages])
        """For each stage, the ending reached by stopping there."""
        self.groups = [
            [
                self._group([s for s in stages if s.left == left and len(s.faces) == aside])
                for left in (range(1, DICE - aside + 1) if aside else [DICE])
            ]
            for aside in range(len(FACES))
        ]
        """The groups of stages that can still roll, listed by the number of faces set aside."""

    def _group(self, stages: list[Stage]) -> Group:
        numbers = np.array([self.number[stage] for stage in stages])
        new = np.array([[f - 1 for f in FACES if f not in stage.faces] for stage in stages])
        dice = stages[0].left
        options = self.after[numbers[:, None], new, : dice + 1].transpose(1, 2, 0)
        return Group(numbers, options.copy(), *_rolls(new.shape[1], dice))


all_stages = cache(Stages)
