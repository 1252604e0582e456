"""The search for a bot's best params, which proposes candidates and drops the weak ones.

Optuna proposes candidates a few at a time, and each plays a few deals. Then the best third play on,
and the best third of those, with the same share of the matches for each stage.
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

_BATCH_SIZE = 8  # fixed, so that the result does not depend on the number of workers
_THINNING = 3  # one candidate in this many goes on to the next stage
_MOST_REPEATS = 10


@dataclass
class Candidate:
    """One set of param values that the search tries, with its results so far."""

    name: str
    params: dict[str, Any]
    matches: int = 0
    points: float = 0.0
    """The share of its rivals that the candidate finished ahead of, summed over its matches."""
    faults: int = 0
    trouble: str = ""
    """The detail of the candidate's first fault, or why it was struck out. Empty if neither."""
    struck_out: bool = False

    @property
    def score(self) -> float:
        """The candidate's mean points per match, between 0 and 1.

        One drawn match is added, so that winning or losing every match still gives a finite Elo.
        """
        return (min(max(self.points, 0), self.matches) + 0.5) / (self.matches + 1)

    @property
    def can_play(self) -> bool:
        """Whether the bot works with these params: it has finished a match without a fault.

        It must also not have been excluded for too many timeouts, crashes or memory faults.
        """
        return not self.struck_out and self.faults < self.matches


Play = Callable[[Sequence[Candidate], int], None]
"""A function that plays until each candidate has the given number of deals at every table.

Every candidate gets the same dice.
"""


class Search:
    """A search of a parameter space in stages, within a budget of `matches`.

    If the space is small enough, every combination is tried and Optuna is not used.
    """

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
        """Run every stage of the search, and return all the candidates with the winner first."""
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
        """Play the first stage: ask Optuna for candidates in batches, and tell it their scores."""
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=self._count // 2, seed=int.from_bytes(hashed(seed)[:4])
        )
        study = optuna.create_study(sampler=sampler, direction="maximize")
        for _ in range(_MOST_REPEATS * math.ceil(self._count / _BATCH_SIZE)):
            known = len(self._known)
            trials = [study.ask() for _ in range(min(self._count - known, _BATCH_SIZE))]
            asked = [self._candidate(self._suggested(trial)) for trial in trials]
            play(list(self._known.values())[known:])
            for trial, candidate in zip(trials, asked, strict=True):
                study.tell(trial, candidate.score if candidate.can_play else 0)

    def _suggested(self, trial: optuna.Trial) -> list[Any]:
        """Return the value that an Optuna trial suggests for each parameter, in order."""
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
        """Return the candidate with these values, creating it only if they are new."""
        params = dict(zip(self._space, values, strict=True))
        new = Candidate(f"candidate {len(self._known) + 1}", params)
        return self._known.setdefault(written(params), new)


def _best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (not each.can_play, -each.score, each.faults))
