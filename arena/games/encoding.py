"""A view as numbers and a move as an index, for learning. Import these names from `arena`.

Trained bots rest on these, so a game's encoding must never change.
"""

import operator
from functools import cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.games.protocol import Game, IllegalMove
from arena.games.registry import all_games


def encode(view: Any) -> NDArray[np.float32]:
    """The view as numbers from -1 to 1, of one length for a game, its rules and a table size."""
    features = _game_of(view.__class__).features(view)
    return np.fromiter(features, np.float32, len(features))


def action_mask(view: Any) -> NDArray[np.bool_]:
    """True at the index of each legal move."""
    game = _game_of(view.__class__)
    mask = bytearray(game.index_count(view))
    for index in game.move_indices(view):
        mask[index] = True
    return np.frombuffer(mask, np.bool_)


def decode(view: Any, index: SupportsIndex) -> Any:
    """The move that an index stands for in this view. Raises IllegalMove if it is masked."""
    indices = _game_of(view.__class__).move_indices(view)
    try:
        return view.legal_actions[indices.index(operator.index(index))]
    except ValueError:
        raise IllegalMove(
            f"Index {index} is no legal move here. Choose one at which action_mask(view) is true."
        ) from None


def index_of(view: Any, move: Any) -> int:
    """The index of one of the view's `legal_actions`."""
    return _game_of(view.__class__).move_indices(view)[int(view.legal_actions.index(move))]


@cache
def _game_of(view_type: type) -> Game:
    for kind in view_type.__mro__:
        for game in all_games().values():
            if game.view_type is kind:
                return game
    raise TypeError(f"Expected the view of an installed game, and got a {view_type.__name__}.")
