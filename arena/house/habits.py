"""A bot's habits: the coach's judgements of many matches, added up by kind of mistake."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from arena.games import Game
from arena.house.coach import JudgedMove
from arena.house.mistakes import KIND_OF_MISTAKE, Mistake

_LEAST_COST = 0.002  # lower than for a single move, since a habit's small costs add up
_LEAST_TIMES = 2


@dataclass(frozen=True)
class Habit:
    mistake: Mistake
    times: int
    matches: int
    """How many of the matches show it."""
    cost: float
    """What it took from the chance of winning, for each match that was judged."""
    worst: JudgedMove


def can_coach(game: Game) -> bool:
    return game.name in KIND_OF_MISTAKE


def habits(game: Game, judged: Sequence[Sequence[JudgedMove]]) -> list[Habit]:
    """The kinds of mistake that recur, costliest first. `judged` has one list for each match."""
    kind_of = KIND_OF_MISTAKE[game.name]
    found: dict[Mistake, list[tuple[int, JudgedMove]]] = defaultdict(list)
    for match, moves in enumerate(judged):
        for move in moves:
            if move.advice.cost >= _LEAST_COST:
                found[kind_of(move.view, move.played, move.advice.best)].append((match, move))
    recurring = (
        Habit(
            mistake,
            times=len(cases),
            matches=len({match for match, _ in cases}),
            cost=sum(move.advice.cost for _, move in cases) / len(judged),
            worst=max((move for _, move in cases), key=lambda move: move.advice.cost),
        )
        for mistake, cases in found.items()
        if len(cases) >= _LEAST_TIMES
    )
    return sorted(recurring, key=lambda habit: -habit.cost)
