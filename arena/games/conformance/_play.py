"""Helpers that play the sample matches on which the conformance checks run."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from arena.games.dice import Dice, SeededDice
from arena.games.protocol import Game, IllegalMove, State
from arena.games.values import Action, Rules

MOST_MOVES = 20_000


class ConformanceError(AssertionError):
    """Raised when a game breaks a requirement of the referee. The message says which."""


def require(condition: object, message: str) -> None:
    """Raise ConformanceError with `message` unless `condition` is true."""
    if not condition:
        raise ConformanceError(message)


def apply_listed(state: State, move: Action) -> None:
    """Play a move taken from `legal_actions`, and raise ConformanceError if the game refuses it."""
    try:
        state.apply(move)
    except IllegalMove as error:
        raise ConformanceError(f"{move} is in legal_actions, but is refused: {error}") from error


def play_out(state: State, choose: Callable[[Any], Action], players: str) -> list[Action]:
    """Play a match to its end with the moves that `choose` picks, and return those moves.

    `players` describes the moves, such as "random moves", for the error if the match never ends.
    """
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


def snapshot(state: State) -> object:
    """Return everything observable about a state, so that two states can be compared."""
    view = None if state.to_move is None else state.view()
    return state.to_move, view, state.places, list(state.events)


@dataclass(frozen=True)
class SampleTable:
    """The game, rules, number of players and seed of one repeatable match for the checks."""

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
        """Play `state` to its end with seeded random moves, and return the moves."""
        draw = Random(self.seed).random  # the only method that is stable across Python versions

        def choose(view: Any) -> Action:
            move: Action = view.legal_actions[int(draw() * len(view.legal_actions))]
            return move

        return play_out(state, choose, "random moves")
