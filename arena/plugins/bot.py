"""The class that every bot extends."""

import math
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, Self


class Bot:
    """A player. A new instance plays each match, with the config's `params` as its arguments."""

    game: ClassVar[str]
    """The name of the game that it plays."""
    rng: Random
    """Seeded for this match and seat, and ready before `__init__` runs."""
    seconds_left: float = math.inf
    """The CPU time left for this match, as of the start of this call."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # Made by hand, as in a unit test, a bot still has a generator.
        bot = super().__new__(cls)
        bot.rng = Random(0)
        return bot

    def __init__(self) -> None:
        pass

    def act(self, view: Any) -> Any:
        """Return the move to play: one of `view.legal_actions`."""
        raise NotImplementedError(f"{type(self).__name__} needs an act(self, view) method")

    def observe(self, event: Any) -> None:
        """Optional. Before each `act`, gets each public event since the last one, in order."""

    def finish(self, places: tuple[int, ...]) -> None:
        """Optional. Gets each seat's place, after the match's last events."""


def make_bot(kind: type[Bot], params: Mapping[str, Any], seed: int, seconds: float) -> Bot:
    bot = object.__new__(kind)
    bot.rng = Random(seed)
    bot.seconds_left = seconds
    kind.__init__(bot, **params)
    return bot
