"""Playing the matches that the checks look at."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from arena.games.dice import Dice, SeededDice
from arena.games.protocol import Game, IllegalMove, State
from arena.games.values import Action, Rules

MOST_MOVES = 20_000


class ConformanceError(AssertionError):
    """A game breaks a promise that the referee relies on. The message says which."""


def require(kept: object, promise: str) -> None:
    if not kept:
        raise ConformanceError(promise)


def apply_listed(state: State, move: Action) -> None:
    try:
        state.apply(move)
    except IllegalMove as error:
        raise ConformanceError(f"{move} is in legal_actions, but is refused: {error}") from error


def play_out(state: State, choose: Callable[[Any], Action], players: str) -> list[Action]:
    moves: list[Action] = []
    while state.to_move is not None:
        if len(moves) == MOST_MOVES:
            raise ConformanceError(
                f"A match of {players} has not ended after {MOST_MOVES:,} moves. "
                "Give the game a limit on turns."
            )
        require(state.places is None, "places must be None until the match is over.")
        view = state.view()
        require(view.legal_actions, "legal_actions must never be empty.")
        moves.append(choose(view))
        apply_listed(state, moves[-1])
    return moves


def outlook(state: State) -> object:
    """All that can be seen of a match from outside."""
    view = None if state.to_move is None else state.view()
    return state.to_move, view, state.places, list(state.events)


@dataclass(frozen=True)
class SampleTable:
    game: Game
    rules: Rules
    players: int
    seed: int

    @property
    def names(self) -> list[str]:
        return [f"P{seat}" for seat in range(self.players)]

    @property
    def dice(self) -> Dice:
        return SeededDice(b"conformance %d" % self.seed)

    def start(self, dice: Dice | None = None) -> State:
        return self.game.start(self.rules, self.players, dice or self.dice)

    def play_at_random(self, state: State) -> list[Action]:
        draw = Random(self.seed).random  # the one method that every Python version keeps the same

        def choose(view: Any) -> Action:
            move: Action = view.legal_actions[int(draw() * len(view.legal_actions))]
            return move

        return play_out(state, choose, "random moves")
