"""Convert what a bot returned to one of its game's moves, or explain why it is not a move."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from arena.games import Action, Game
from arena.games.values import finder
from arena.text import listing, shorten


class NotAMove(Exception):
    """Raised when a bot returns something that is not one of its game's moves.

    The message says what was returned, and what was expected.
    """


class MoveCodes:
    """Converts a bot's moves to codes. A move's code is its position in the game's `actions`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._listed = finder(game.actions)
        self._examples = {type(action): action for action in game.actions}
        self.by_identity = {id(action): code for code, action in enumerate(game.actions)}
        """Each move's code by `id(move)`: the fast path for a move taken from `legal_actions`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._game,)  # an object's id means nothing in another process

    def code(self, move: Any, view: Any = None) -> int:
        """Return a move's code, or raise NotAMove. This does not check that the move is legal.

        If `view` is given, the error suggests only the kinds of move that are legal in it.
        """
        if (code := self._find(move)) is not None:
            return code
        if isinstance(move, type) and issubclass(move, Action):
            raise NotAMove(f"It returned the class {move.__name__}. Add brackets to make a move.")
        raise self._not_a_move(repr(move), move, view, _python_form)

    def code_of_json(self, move: dict[str, Any], view: Any = None) -> int:
        """Return the code of a move written as {"type": …} and its fields, or raise NotAMove."""
        meant = None
        for kind, example in self._examples.items():
            if example.type == move.get("type"):
                with suppress(TypeError):
                    meant = kind(**{k: move[k] for k in kind.__struct_fields__ if k in move})
        if (code := self._find(meant)) is not None:
            return code
        raise self._not_a_move(msgspec.json.encode(move).decode(), meant, view, _json_form)

    def _find(self, move: Any) -> int | None:
        try:
            if isinstance(move, Action):
                values = map(_plain_value, msgspec.structs.astuple(move))
                if (listed := self._listed(type(move)(*values))) is not None:
                    return self.by_identity[id(listed)]
        except TypeError:
            pass
        return None

    def _not_a_move(
        self, got: str, move: Any, view: Any, form: Callable[[Action], str]
    ) -> NotAMove:
        legal = view.legal_actions if view else self._game.actions
        why = _wrong_field(move, self._game.actions, legal) if type(move) in self._examples else ""
        forms = listing(map(form, {type(action): action for action in legal}.values()), "or")
        return NotAMove(
            f"It returned {shorten(got, 120)}, which is not a move in {self._game.title}{why}. "
            f"Expected one of view.legal_actions{f': {forms}' if view or not why else ''}."
        )


def _wrong_field(move: Action, actions: Sequence[Action], legal: Sequence[Action]) -> str:
    """Return a clause that names the move's invalid integer field, or "" if it has none."""
    for name in move.__struct_fields__:
        value = _plain_value(getattr(move, name))
        known, now = (
            {getattr(a, name) for a in x if type(a) is type(move)} for x in (actions, legal)
        )
        if any(type(each) is not int for each in known):
            continue
        if type(value) not in (int, float) or value % 1:
            return f": {name} takes whole numbers"
        if value not in known:
            return f": {name} must be from {min(now or known)} to {max(now or known)}"
    return ""


def _python_form(action: Action) -> str:
    return f"{type(action).__name__}({', '.join(action.__struct_fields__)})"


def _json_form(action: Action) -> str:
    fields = "".join(f', "{name}": …' for name in action.__struct_fields__)
    return f'{{"type": "{action.type}"{fields}}}'


def _plain_value(value: Any) -> Any:
    """Convert a numpy integer, or an array that wraps one, to `int`. Return other values as is."""
    if type(value) in (int, bool, str) or not hasattr(value, "__index__"):
        return value
    try:
        return operator.index(value)
    except TypeError:
        return value
