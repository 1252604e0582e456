"""Encode views as numbers and moves as indices, for machine learning.

Import these names from `arena`. Trained bots depend on a game's encoding, so it must never change.
"""

import operator
from functools import cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.games.protocol import Game, IllegalMove
from arena.games.registry import all_games


def encode(view: Any) -> NDArray[np.float32]:
    """Return the view as an array of numbers from -1 to 1, to feed to a model.

    The length is the same for every view with the same game, rules and number of seats.
    """
    features = _game_of(view.__class__).features(view)
    return np.fromiter(features, np.float32, len(features))


def action_mask(view: Any) -> NDArray[np.bool_]:
    """Return a boolean array that is True at the index of each legal move in the view."""
    game = _game_of(view.__class__)
    mask = bytearray(game.index_count(view))
    for index in game.move_indices(view):
        mask[index] = True
    return np.frombuffer(mask, np.bool_)


def decode(view: Any, index: SupportsIndex) -> Any:
    """Return the move that an index of `action_mask(view)` stands for.

    Raises IllegalMove if the mask is False at that index.
    """
    indices = _game_of(view.__class__).move_indices(view)
    try:
        return view.legal_actions[indices.index(operator.index(index))]
    except ValueError:
        raise IllegalMove(
            f"Index {index} is not a legal move here. Choose one where action_mask(view) is true."
        ) from None


def index_of(view: Any, move: Any) -> int:
    """Return the index of a legal move in `action_mask(view)`. This is the inverse of `decode`."""
    return _game_of(view.__class__).move_indices(view)[int(view.legal_actions.index(move))]


@cache
def _game_of(view_type: type) -> Game:
    for kind in view_type.__mro__:
        for game in all_games().values():
            if game.view_type is kind:
                return game
    raise TypeError(f"Expected the view of an installed game, and got a {view_type.__name__}.")
