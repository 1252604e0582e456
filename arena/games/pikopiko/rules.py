"""The rules of Piko Piko."""

from __future__ import annotations

from bisect import bisect_left
from functools import cache
from random import Random
from typing import Annotated, Self

from msgspec import Meta

from arena.games import values
from arena.games.dice import Dice, RandomDice
from arena.games.pikopiko.events import Busted, Kept, Rolled, Took
from arena.games.protocol import IllegalMove, places_by

DICE = 8
WORM = 6
FACES = (1, 2, 3, 4, 5, WORM)
TILES = tuple(range(21, 37))


def points(face: int) -> int:
    """Return what one die adds to the turn's total: its face, or 5 for a worm."""
    return 5 if face == WORM else face


def worms(tile: int) -> int:
    """Return the number of worms on a tile: one on 21 to 24, and so on up to four on 33 to 36."""
    return (tile - 21) // 4 + 1


def total_of(kept: tuple[int, ...]) -> int:
    """Return the total points of the dice set aside."""
    return sum(kept) - kept.count(WORM)  # a worm is face 6, but counts 5


class Rules(values.Rules, frozen=True):
    """The options of a Piko Piko match. A bot reads them as `view.rules`.

    Attributes:
        flip_returned: Whether a bust flips the highest grill tile out of the game even when it is
            the tile that was just returned.
        need_worm: Whether a turn that ends with no worm set aside is a bust.
        max_turns: The number of turns, by all players together, after which the match is scored as
            it stands.
    """

    flip_returned: bool = False
    need_worm: bool = True
    max_turns: Annotated[int, Meta(ge=1, le=100_000)] = 1000


class Keep(values.Action, frozen=True):
    """The move that sets aside every rolled die that shows `face`, then stops or rolls the rest.

    A worm is face 6, and each face can be kept once in a turn. When no further roll is possible,
    the turn ends whatever `stop` says.
    """

    face: int
    stop: bool = False


Action = Keep
ACTIONS = tuple(Keep(face, stop) for face in FACES for stop in (False, True))
_LISTED = frozenset(map(id, ACTIONS))
_listed = values.finder(ACTIONS)
# Events are immutable, so the thousands of matches in flight can share them.
_rolled, _kept, _busted = cache(Rolled), cache(Kept), cache(Busted)


@cache
def _legal_actions(roll: tuple[int, ...], faces_kept: frozenset[int]) -> tuple[Keep, ...]:
    more_to_roll = len(set(roll)) > 1 and len(faces_kept) + 1 < len(FACES)
    return tuple(
        [
            action
            for action in ACTIONS
            if action.face in roll
            and action.face not in faces_kept
            and (action.stop or more_to_roll)
        ]
    )


class View(values.View, frozen=True):
    """What a Piko Piko bot sees when it must move: the whole table, since nothing is hidden.

    Attributes:
        seat: This player's seat, counted from 0.
        rules: The options of the match.
        roll: The faces of the dice just rolled, ascending. A 6 is a worm.
        kept: The face of each die set aside this turn.
        grill: The tiles left to take from the middle of the table, ascending.
        stacks: Each seat's tiles, with the top tile last.
        turn: The number of turns played so far, by all players together.
    """

    seat: int
    rules: Rules
    roll: tuple[int, ...]
    kept: tuple[int, ...]
    grill: tuple[int, ...]
    stacks: tuple[tuple[int, ...], ...]
    turn: int

    @property
    def total(self) -> int:
        """The points of the dice set aside this turn. A worm counts 5."""
        return total_of(self.kept)

    @property
    def has_worm(self) -> bool:
        """Whether a worm has been set aside this turn."""
        return WORM in self.kept

    @property
    def legal_actions(self) -> tuple[Keep, ...]:
        """Every legal move, by ascending face, with rolling on listed before stopping."""
        return _legal_actions(self.roll, frozenset(self.kept))

    def sample(self, rng: Random) -> State:
        """Return a `State` that continues from this position, for a bot to simulate.

        All future rolls are drawn from `rng`.
        """
        return State(self, RandomDice(rng))


class State:
    """A Piko Piko match in progress. A bot gets one from `view.sample(rng)`.

    Call `apply` with a move for the seat `to_move` until that is None, and then read `places`.

    Attributes:
        to_move: The seat that must move next, or None when the match is over.
        events: Every event since the match started or was sampled.
        rules, roll, kept, grill, stacks, turn: As in `View`.
    """

    __slots__ = (
        "_dice", "_faces_aside", "_seat", "events", "grill", "kept", "roll", "rules", "stacks",
        "to_move", "turn",
    )  # fmt: skip

    def __init__(self, position: View, dice: Dice) -> None:
        self.rules = position.rules
        self.roll = position.roll
        self.kept = position.kept
        self.grill = position.grill
        self.stacks = position.stacks
        self.turn = position.turn
        self.to_move: int | None = position.seat
        self.events: list[values.Event] = []
        self._seat = position.seat
        self._faces_aside = len(set(position.kept))
        self._dice = dice

    @classmethod
    def start(cls, rules: Rules, players: int, dice: Dice) -> Self:
        """Return a new match, with a full grill and seat 0's first roll made."""
        state = cls(View(0, rules, (), (), TILES, ((),) * players, 0), dice)
        state._roll()
        return state

    def view(self) -> View:
        """Return the view of the seat to move."""
        return View(
            self._seat, self.rules, self.roll, self.kept, self.grill, self.stacks, self.turn
        )

    def copy(self, rng: Random | None = None) -> Self:
        """Return a copy of this match, which draws its future dice from `rng`.

        Without `rng`, the two share a generator, so playing one changes the other's later rolls.
        """
        twin = type(self)(self.view(), self._dice if rng is None else RandomDice(rng))
        twin.to_move = self.to_move
        twin.events = self.events.copy()
        return twin

    @property
    def places(self) -> tuple[int, ...] | None:
        """Each seat's place from 1, or None until the match is over.

        The most worms wins, and the highest tile breaks a tie.
        """
        if self.to_move is not None:
            return None
        return places_by([(sum(map(worms, s)), max(s, default=0)) for s in self.stacks])

    def apply(self, action: Keep) -> None:
        """Play a move for the seat to move, or raise IllegalMove and change nothing.

        The next roll is made at once, and a roll with no new face busts without a move.
        """
        if self.to_move is None:
            raise IllegalMove("The match is over.")
        keep = action if id(action) in _LISTED else _listed(action)
        if keep is None:
            raise IllegalMove("A move is Keep(face, stop), with a face from 1 to 6.")
        face = keep.face
        if face in self.kept:
            raise IllegalMove("Each face can be set aside only once in a turn.")
        if not (dice := self.roll.count(face)):
            raise IllegalMove(f"No die in the roll {self.roll} shows that face.")

        self.kept += (face,) * dice
        self._faces_aside += 1
        stop = keep.stop or dice == len(self.roll) or self._faces_aside == len(FACES)
        self.events.append(_kept(self._seat, face, stop))
        if stop:
            self._score_turn()
        else:
            self._roll()

    def _roll(self) -> None:
        rolled = _rolled(
            self._seat, self._dice.roll(DICE - len(self.kept), self.turn, self._faces_aside)
        )
        self.events.append(rolled)
        self.roll = rolled.dice
        for face in self.roll:
            if face not in self.kept:
                return
        self._bust()

    def _score_turn(self) -> None:
        if self.rules.need_worm and WORM not in self.kept:
            self._bust()
        elif (total := total_of(self.kept)) in self.grill:
            self._take(total, None)
        elif (victim := self._rival_showing(total)) is not None:
            self._take(total, victim)
        elif lower := bisect_left(self.grill, total):
            self._take(self.grill[lower - 1], None)
        else:
            self._bust()

    def _rival_showing(self, tile: int) -> int | None:
        """Return the rival's seat that has `tile` on top of its stack, or None."""
        for seat, stack in enumerate(self.stacks):
            if stack and stack[-1] == tile and seat != self._seat:
                return seat
        return None

    def _take(self, tile: int, victim: int | None) -> None:
        if victim is None:
            at = self.grill.index(tile)
            self.grill = self.grill[:at] + self.grill[at + 1 :]
        else:
            self._set_stack(victim, self.stacks[victim][:-1])
        self._set_stack(self._seat, (*self.stacks[self._seat], tile))
        self.events.append(Took(self._seat, tile, victim))
        self._next_turn()

    def _bust(self) -> None:
        returned = flipped = None
        if stack := self.stacks[self._seat]:
            returned = stack[-1]
            self._set_stack(self._seat, stack[:-1])
            self.grill = tuple(sorted((*self.grill, returned)))
            if self.rules.flip_returned or self.grill[-1] != returned:
                flipped = self.grill[-1]
                self.grill = self.grill[:-1]
        self.events.append(_busted(self._seat, returned, flipped))
        self._next_turn()

    def _set_stack(self, seat: int, stack: tuple[int, ...]) -> None:
        self.stacks = (*self.stacks[:seat], stack, *self.stacks[seat + 1 :])

    def _next_turn(self) -> None:
        self.turn += 1
        self.kept = self.roll = ()
        self._faces_aside = 0
        if not self.grill or self.turn >= self.rules.max_turns:
            self.to_move = None
        else:
            self.to_move = self._seat = (self._seat + 1) % len(self.stacks)
            self._roll()
