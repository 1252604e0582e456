"""The result type of an expert's review of another player's move."""

from dataclasses import dataclass

from arena.games import Action


@dataclass(frozen=True)
class Advice:
    """An expert's verdict on one move: the move it prefers, the cost of the difference, and why.

    An expert's `review(view, played)` returns this. `review` is called in place of `act`, on an
    instance that has observed the public events, so it judges only on what the player could see.
    """

    best: Action
    """What the expert would have played."""
    cost: float
    """How much the move played lowered the chance of winning the match, from 0 to 1."""
    exact: bool
    """Whether `cost` was computed exactly rather than estimated."""
    why: str
    """A sentence or two that compare the moves, and say which of their figures are exact."""
