"""Finds a bot's bad habits: the kinds of mistake that the coach sees in many of its matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from arena.games import Game
from arena.house.coach import JudgedMove
from arena.house.mistakes import KIND_OF_MISTAKE, Mistake

_LEAST_COST = 0.002  # lower than for a single move, since a habit's small costs add up
_LEAST_TIMES = 2
_MATCHES_FOR_A_PRICE = 5  # what a move costs depends on how the match stands


@dataclass(frozen=True)
class Habit:
    """A kind of mistake that a bot made repeatedly, with how often it did and what that cost."""

    mistake: Mistake
    times: int
    matches: int
    """The number of matches in which the bot made the mistake."""
    cost: float
    """The sum of the moves' costs for each judged match, by which habits are ordered.

    It is no chance: a bot can throw away the same match many times over.
    """
    worst: JudgedMove
    """The costliest move of this kind."""
    price: float | None
    """How much one such move lowers the chance of winning, or None if too few matches had one."""


def can_coach(game: Game) -> bool:
    return game.name in KIND_OF_MISTAKE


def habits(game: Game, judged: Sequence[Sequence[JudgedMove]]) -> list[Habit]:
    """Return the kinds of mistake that a bot made more than once, costliest first.

    `judged` has one list of the bot's judged moves for each match.
    """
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
            matches=(matches := len({match for match, _ in cases})),
            cost=(total := sum(move.advice.cost for _, move in cases)) / len(judged),
            worst=max((move for _, move in cases), key=lambda move: move.advice.cost),
            price=total / len(cases) if matches >= _MATCHES_FOR_A_PRICE else None,
        )
        for mistake, cases in found.items()
        if len(cases) >= _LEAST_TIMES
    )
    return sorted(recurring, key=lambda habit: -habit.cost)
