"""The rules of Pig.

Roll one die as often as you dare, adding it to the pot. Hold to bank the pot; roll a one and it
is lost. The first to bank `goal` wins, and the others are placed by what they have banked.
"""

from copy import copy
from random import Random
from typing import Annotated, Self

from msgspec import Meta

from arena import games


class Rules(games.Rules, frozen=True):
    goal: Annotated[int, Meta(ge=1, le=1000)] = 100
    max_turns: Annotated[int, Meta(ge=1, le=10_000)] = 500
    """Players who never hold would play for ever, so the game is then scored as it stands."""


class Roll(games.Action, frozen=True):
    pass


class Hold(games.Action, frozen=True):
    pass


class Rolled(games.Event, tag="roll", frozen=True):
    seat: int
    face: int


class Held(games.Event, tag="hold", frozen=True):
    seat: int
    pot: int


class View(games.View, frozen=True):
    seat: int
    rules: Rules
    scores: tuple[int, ...]
    pot: int = 0
    turn: int = 0

    @property
    def legal_actions(self) -> tuple[games.Action, ...]:
        return (Roll(), Hold()) if self.pot else (Roll(),)

    def sample(self, rng: Random) -> "State":
        return State(self, games.RandomDice(rng))


class State:
    def __init__(self, position: View, dice: games.Dice) -> None:
        self.to_move: int | None = position.seat
        self.events: list[games.Event] = []
        self._view = position  # nothing is hidden, so the view is the whole position
        self._dice = dice

    def view(self) -> View:
        return self._view

    def copy(self) -> Self:
        twin = copy(self)
        twin.events = self.events.copy()
        return twin

    @property
    def places(self) -> tuple[int, ...] | None:
        return games.places_by(self._view.scores) if self.to_move is None else None

    def apply(self, action: games.Action) -> None:
        now = self._view
        if self.to_move is None:
            raise games.IllegalMove("The match is over.")
        if action not in now.legal_actions:
            raise games.IllegalMove("A move is Roll(), or Hold() once there is a pot.")
        if action == Hold():
            self.events.append(Held(now.seat, now.pot))
            self._end_turn(now.pot)
            return
        (face,) = self._dice.roll(1, now.turn, now.pot)  # the pot only grows, so no address recurs
        self.events.append(Rolled(now.seat, face))
        if face == 1:
            self._end_turn(0)
        else:
            self._view = View(now.seat, now.rules, now.scores, now.pot + face, now.turn)

    def _end_turn(self, banked: int) -> None:
        now = self._view
        scores = list(now.scores)
        scores[now.seat] += banked
        self._view = View((now.seat + 1) % len(scores), now.rules, tuple(scores), 0, now.turn + 1)
        over = max(scores) >= now.rules.goal or self._view.turn >= now.rules.max_turns
        self.to_move = None if over else self._view.seat
