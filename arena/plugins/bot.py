"""`Bot`, the class that every bot extends."""

import math
from collections.abc import Mapping
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Self


class Bot:
    """The base class of every bot. A subclass sets `game` and defines `act`.

        class First(Bot):
            game = "perudo"

            def act(self, view):
                return view.legal_actions[0]

    A new instance plays each match, with the config's `params` as keyword arguments to `__init__`,
    which need not call `super().__init__()`. Many matches interleave in one process, so keep
    whatever belongs to one match on `self`, and load large tables at module level.

    Attributes:
        game: The name of the game that the bot plays, such as "perudo" or "pikopiko".
        rng: A `random.Random`, seeded for this match and seat before `__init__` runs. In a bot that
            you construct yourself, its seed is 0.
        seconds_left: The CPU time left for this match, as of the start of the current call.
    """

    game: ClassVar[str]
    seconds_left = math.inf
    if TYPE_CHECKING:  # pydantic would take an annotation for a field of the subclass
        rng: Random

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # A bot that is constructed directly, as in a unit test, needs a generator too.
        bot = super().__new__(cls)
        give(bot, "rng", Random(0))
        return bot

    def __init__(self) -> None:
        pass

    def act(self, view: Any) -> Any:
        """Return the move to play, which must be one of `view.legal_actions`.

        `view` is the game's `View`, and holds everything that this player may know. In a league, an
        exception or an illegal move forfeits the match.
        """
        raise NotImplementedError(f"{type(self).__name__} needs an act(self, view) method")

    def observe(self, event: Any) -> None:
        """Receive one public event of the match. Override this method to follow the play.

        Before each `act`, and before `finish`, it is called with each new event in order, the bot's
        own moves included. `event.type` names the kind of event.
        """

    def finish(self, places: tuple[int, ...]) -> None:
        """Receive each seat's place when the match is over. Overriding this method is optional.

        First place is 1, and tied seats share the better place: (1, 1, 3).
        """


def give(bot: Bot, name: str, value: object) -> None:
    """Set one of Arena's attributes on a bot, even if its class is frozen or checks attributes."""
    try:  # noqa: SIM105 (`suppress` would cost as much as a move)
        object.__setattr__(bot, name, value)
    except AttributeError:  # the class has a read-only property of that name
        pass


def make_bot(kind: type[Bot], params: Mapping[str, Any], seed: int, seconds: float) -> Bot:
    """Create a bot for one match, setting `rng` and `seconds_left` before its `__init__` runs."""
    try:
        bot = object.__new__(kind)
    except TypeError:  # it also extends a built-in type such as dict, or it is abstract
        bot = kind.__new__(kind, **params)
    give(bot, "rng", rng := Random(seed))
    give(bot, "seconds_left", seconds)
    kind.__init__(bot, **params)
    if not hasattr(bot, "rng"):  # a pydantic model replaces all its attributes in `__init__`
        give(bot, "rng", rng)
    return bot
