"""Choosing candidates, and dropping the weak ones.

Optuna proposes candidates a few at a time, and each plays a few deals. Then the best third play
on, and the best third of those, with the same share of the matches for each stage.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import optuna

from arena.errors import ArenaError, UsageError
from arena.lab.tuning.space import Choices, Space, written
from arena.match.seeds import hashed

_AT_ONCE = 8  # not the number of workers, on which the result must not depend
_THINNING = 3
_MOST_REPEATS = 10


@dataclass
class Candidate:
    """One choice of params, and how it has done so far."""

    name: str
    params: dict[str, Any]
    matches: int = 0
    points: float = 0.0
    """Its share of the rivals that it finished ahead of, summed over its matches."""
    faults: int = 0
    trouble: str = ""
    """Its first fault, or why it was struck out."""
    struck_out: bool = False

    @property
    def score(self) -> float:
        """One drawn match keeps a clean sweep finite in Elo."""
        return (min(max(self.points, 0), self.matches) + 0.5) / (self.matches + 1)

    @property
    def can_play(self) -> bool:
        return not self.struck_out and self.faults < self.matches


Play = Callable[[Sequence[Candidate], int], None]
"""Brings each candidate up to that many deals at every table. All meet the same dice."""


class Search:
    def __init__(self, space: Space, matches: int, matches_a_deal: int) -> None:
        self._space = space
        self._deals = matches // matches_a_deal
        self._count = min(round(math.sqrt(matches * len(space)) / 4), self._deals // 4)
        if self._count < 2:
            raise UsageError("That is too few matches for so many opponents. Raise --matches.")
        size = math.prod(len(each.values) if each.values else math.inf for each in space.values())
        self._try_all = size <= self._count
        self._count = int(min(size, self._count))
        self._known: dict[str, Candidate] = {}

    def run(self, play: Play, seed: str) -> list[Candidate]:
        """Every candidate, the winner first."""
        sizes = [self._count]
        while sizes[-1] > _THINNING:
            sizes.append(math.ceil(sizes[-1] / _THINNING))
        deals = max(self._deals // len(sizes) // sizes[0], 1)
        if self._try_all:
            grid = itertools.product(*(each.values or () for each in self._space.values()))
            play([self._candidate(values) for values in grid], deals)
        else:
            self._explore(lambda candidates: play(candidates, deals), seed)

        ranked = _best_first(list(self._known.values()))
        left = self._deals - deals * len(ranked)
        for stage, size in enumerate(sizes[1:], 1):
            leaders = [each for each in ranked[:size] if each.can_play]
            more = left // (len(sizes) - stage) // size
            deals, left = deals + more, left - more * len(leaders)
            play(leaders, deals)
            rest = [each for each in ranked if each not in leaders]
            ranked = sorted(_best_first(leaders) + rest, key=lambda each: not each.can_play)
        if not (best := ranked[0]).can_play:
            raise ArenaError(
                f"Every candidate faulted, as {written(best.params)} did. {best.trouble}"
            )
        return ranked

    def _explore(self, play: Callable[[Sequence[Candidate]], None], seed: str) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=self._count // 2, seed=int.from_bytes(hashed(seed)[:4])
        )
        study = optuna.create_study(sampler=sampler, direction="maximize")
        for _ in range(_MOST_REPEATS * math.ceil(self._count / _AT_ONCE)):
            known = len(self._known)
            trials = [study.ask() for _ in range(min(self._count - known, _AT_ONCE))]
            asked = [self._candidate(self._suggested(trial)) for trial in trials]
            play(list(self._known.values())[known:])
            for trial, candidate in zip(trials, asked, strict=True):
                study.tell(trial, candidate.score if candidate.can_play else 0)

    def _suggested(self, trial: optuna.Trial) -> list[Any]:
        values = []
        for name, each in self._space.items():
            if isinstance(each, Choices):  # by position, since a choice may be a list
                values.append(each.values[trial.suggest_categorical(name, range(len(each.values)))])
            elif each.whole:
                values.append(trial.suggest_int(name, int(each.low), int(each.high), log=each.log))
            else:
                values.append(
                    each.rounded(trial.suggest_float(name, each.low, each.high, log=each.log))
                )
        return values

    def _candidate(self, values: Sequence[Any]) -> Candidate:
        params = dict(zip(self._space, values, strict=True))
        new = Candidate(f"candidate {len(self._known) + 1}", params)
        return self._known.setdefault(written(params), new)


def _best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (not each.can_play, -each.score, each.faults))
