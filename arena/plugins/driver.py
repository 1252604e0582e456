"""Calling a bot. Hosts, `play_match` and the debugger all do it here, so it plays alike in each."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from arena.games import Event, Game
from arena.plugins.bot import Bot, make_bot
from arena.plugins.generators import Generators, Switch
from arena.plugins.moves import MoveCodes


class SeatedBot(Generators):
    """A bot in one seat of one match."""

    __slots__ = ("bot", "seconds_left")

    def __init__(self, seed: int, seconds: float) -> None:
        Generators.__init__(self, seed)
        self.bot: Any = None
        """Made when it is first woken."""
        self.seconds_left = seconds


class Driver:
    """Drives one bot class through any number of matches.

    `switch` must be installed meanwhile. A call raises NotAMove, or whatever the bot raises.
    """

    def __init__(
        self, kind: type[Bot], params: Mapping[str, Any], game: Game, switch: Switch
    ) -> None:
        self._kind, self._params, self._switch = kind, params, switch
        self._nested_params = any(not _is_flat(value) for value in params.values())
        self._codes = MoveCodes(game)
        self._listed_code = self._codes.by_identity.get
        self.found_a_listener = False
        """In `move_again`, a bot has given itself an `observe` or a `finish`."""

    def wake(self, seated: SeatedBot, news: Iterable[Event]) -> Bot:
        """Its bot, made if need be and told the news. Call it before each move."""
        switch = self._switch
        switch.current = seated
        if switch.numpy is not None:
            switch.follow()
        if seated.bot is None:
            params = copy.deepcopy(self._params) if self._nested_params else self._params
            seated.bot = make_bot(self._kind, params, seated.seed, seated.seconds_left)
        bot: Bot = seated.bot
        bot.seconds_left = seated.seconds_left
        for event in news:
            bot.observe(event)
        return bot

    def act(self, bot: Bot, view: Any) -> int:
        """The bot's move, as a position in the game's `actions`."""
        move = bot.act(view)
        code = self._listed_code(id(move))
        return self._codes.code(move, view) if code is None else code

    def move_again(self, seated: SeatedBot, view: Any) -> int:
        """`wake` and `act` in one call, for a bot that has been woken before and has no news."""
        switch, bot = self._switch, seated.bot
        switch.current = seated
        if switch.numpy is not None:
            switch.follow()
        bot.seconds_left = seated.seconds_left
        move = bot.act(view)
        if "observe" in (own := bot.__dict__) or "finish" in own:
            self.found_a_listener = True
        code = self._listed_code(id(move))
        return self._codes.code(move, view) if code is None else code


def _is_flat(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)
