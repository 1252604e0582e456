"""Call a bot's methods during its matches.

Hosts, `play_match` and the debugger all use this driver, so a bot plays the same way in each.
"""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from arena.games import Event, Game
from arena.plugins.bot import Bot, give, make_bot
from arena.plugins.generators import Generators, Switch
from arena.plugins.moves import MoveCodes


class SeatedBot(Generators):
    """The state of one seat in one match: its bot instance, random generators and time left."""

    __slots__ = ("bot", "seconds_left")

    def __init__(self, seed: int, seconds: float) -> None:
        Generators.__init__(self, seed)
        self.bot: Any = None
        """The bot instance, or None until `Driver.wake` creates it."""
        self.seconds_left = seconds


class Driver:
    """Creates and calls the instances of one bot class, in any number of interleaved matches.

    `switch` must be installed during every call. A call can raise NotAMove, or whatever the bot
    raises.
    """

    def __init__(
        self, kind: type[Bot], params: Mapping[str, Any], game: Game, switch: Switch
    ) -> None:
        self._kind, self._params, self._switch = kind, params, switch
        self._nested_params = any(not _is_flat(value) for value in params.values())
        self._codes = MoveCodes(game)
        self._listed_codes = self._codes.by_identity
        self.needs_events = False
        """Whether `move_again` has seen a bot instance set its own `observe` or `finish`.

        Such a bot must be sent events, even though its class does not ask for them.
        """

    def wake(self, seated: SeatedBot, news: Iterable[Event]) -> Bot:
        """Prepare a seat's bot to move or finish, and return the bot.

        This switches to the seat's random generators, creates the bot if need be, and passes each
        event of `news` to its `observe`. Call it before each move.
        """
        switch = self._switch
        switch.current = seated
        if switch.uses_numpy:
            switch.follow()
        if seated.bot is None:
            params = copy.deepcopy(self._params) if self._nested_params else self._params
            seated.bot = make_bot(self._kind, params, seated.seed, seated.seconds_left)
        bot: Bot = seated.bot
        give(bot, "seconds_left", seated.seconds_left)
        for event in news:
            bot.observe(event)
        return bot

    def act(self, bot: Bot, view: Any) -> int:
        """Ask the bot for its move, and return the move's position in the game's `actions`."""
        move = bot.act(view)
        code = self._listed_codes.get(id(move))
        return self._codes.code(move, view) if code is None else code

    def move_again(self, seated: SeatedBot, view: Any) -> int:
        """Ask a bot for its move by a faster path, if it exists already and has no new events.

        This does the work of `wake` and `act` in one call.
        """
        switch, bot = self._switch, seated.bot
        switch.current = seated
        if switch.uses_numpy:
            switch.follow()
        try:
            bot.seconds_left = seated.seconds_left
        except Exception:  # calling `give` every time would slow every bot
            give(bot, "seconds_left", seated.seconds_left)
        move = bot.act(view)
        if "observe" in (own := bot.__dict__) or "finish" in own:
            self.needs_events = True
        code = self._listed_codes.get(id(move))
        return self._codes.code(move, view) if code is None else code


def _is_flat(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)
