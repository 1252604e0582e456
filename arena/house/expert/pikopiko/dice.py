"""Every stage that a turn can reach, and the rolls that lead from one to the next.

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
"""A turn ends on a total without a worm, or on `TOTALS` + a total with one."""
BUST = 0
"""The ending for a roll with no new face. No stop has a total of 0, so the number is free."""
START = 0
"""The stage before the first roll."""


class Stage(NamedTuple):
    faces: frozenset[int]
    left: int
    total: int

    @classmethod
    def of(cls, kept: Sequence[int]) -> "Stage":
        return cls(frozenset(kept), DICE - len(kept), sum(map(points, kept)))

    def keep(self, face: int, count: int) -> "Stage":
        return Stage(self.faces | {face}, self.left - count, self.total + count * points(face))


@dataclass(frozen=True)
class Group:
    """The stages with as many faces aside and dice left. They share one table of rolls."""

    stages: Array
    options: Array
    """[new face, count, stage]: where keeping that many leads. A count of 0 leads nowhere."""
    rolls: Array
    """[roll, new face]: how many dice show it. Roll 0 has no new face."""
    chances: Array


@cache
def _rolls(new_faces: int, dice: int) -> tuple[Array, Array]:
    """The rolls, told apart only by their new faces and in lexical order, with their chances."""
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
    def __init__(self) -> None:
        stages = [Stage.of(())]
        self.number = {stages[START]: START}
        links = []
        for number, stage in enumerate(stages):  # grows as it is read
            for face in sorted(set(FACES) - stage.faces):
                for count in range(1, stage.left + 1):
                    after = stage.keep(face, count)
                    if after not in self.number:
                        self.number[after] = len(stages)
                        stages.append(after)
                    links.append((number, face - 1, count, self.number[after]))

        self.nowhere = len(stages)
        """Stands for the stage after an impossible keep."""
        self.after = np.full((len(stages), len(FACES), DICE + 1), self.nowhere)
        """[stage, face - 1, count]: the stage after keeping those dice."""
        *where, targets = np.array(links).T
        self.after[tuple(where)] = targets
        self.left = np.array([stage.left for stage in stages])
        self.ending = np.array([stage.total + TOTALS * (WORM in stage.faces) for stage in stages])
        self.groups = [
            [
                self._group([s for s in stages if s.left == left and len(s.faces) == aside])
                for left in (range(1, DICE - aside + 1) if aside else [DICE])
            ]
            for aside in range(len(FACES))
        ]
        """The stages that can roll, by the number of faces aside."""

    def _group(self, stages: list[Stage]) -> Group:
        numbers = np.array([self.number[stage] for stage in stages])
        new = np.array([[f - 1 for f in FACES if f not in stage.faces] for stage in stages])
        dice = stages[0].left
        options = self.after[numbers[:, None], new, : dice + 1].transpose(1, 2, 0)
        return Group(numbers, options.copy(), *_rolls(new.shape[1], dice))


all_stages = cache(Stages)
