"""Recognising what a bot returned as one of its game's moves."""

import operator
from typing import Any

import msgspec

from arena.games import Action, Game
from arena.games.values import finder
from arena.text import listing, shorten


class NotAMove(Exception):
    """The message says what came back, and what was expected."""


class MoveCodes:
    """A move's code is its position in the game's `actions`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._listed = finder(game.actions)
        self._examples = {type(action): action for action in game.actions}
        self.by_identity = {id(action): code for code, action in enumerate(game.actions)}
        """The quick way, for a move picked out of `legal_actions`."""

    def code(self, move: Any) -> int:
        try:
            if isinstance(move, Action):
                values = map(_plain_value, msgspec.structs.astuple(move))
                if (listed := self._listed(type(move)(*values))) is not None:
                    return self.by_identity[id(listed)]
        except TypeError:
            pass
        if isinstance(move, type) and issubclass(move, Action):
            raise NotAMove(f"It returned the class {move.__name__}. Add brackets to make a move.")
        forms = (f"{kind.__name__}({', '.join(kind.__struct_fields__)})" for kind in self._examples)
        raise NotAMove(self._complaint(repr(move), listing(forms, "or")))

    def code_of_json(self, move: dict[str, Any]) -> int:
        """The code of a move written as {"type": …} and its fields."""
        for kind, example in self._examples.items():
            if example.type == move.get("type"):
                try:
                    return self.code(
                        kind(**{k: move[k] for k in kind.__struct_fields__ if k in move})
                    )
                except (NotAMove, TypeError):
                    break
        forms = (
            "{"
            + ", ".join([f'"type": "{a.type}"', *(f'"{k}": …' for k in a.__struct_fields__)])
            + "}"
            for a in self._examples.values()
        )
        raise NotAMove(self._complaint(msgspec.json.encode(move).decode(), listing(forms, "or")))

    def _complaint(self, got: str, forms: str) -> str:
        return (
            f"It returned {shorten(got, 120)}, which is not a move in {self._game.title}. "
            f"Expected one of view.legal_actions: {forms}, with whole numbers."
        )


def _plain_value(value: Any) -> Any:
    """numpy's integers and booleans equal Python's, but may be wrapped in an array."""
    if type(value) in (int, bool, str) or not hasattr(value, "__index__"):
        return value
    try:
        return operator.index(value)
    except TypeError:
        return value
