"""Calling a bot. Hosts, `play_match` and the debugger all do it here, so it plays alike in each."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from arena.games import Event, Game
from arena.plugins.bot import Bot, make_bot
from arena.plugins.generators import Generators, Switch
from arena.plugins.moves import MoveCodes


class Driver:
    """Drives one bot class through any number of matches, each named by its seat's seed.

    `switch` must be installed meanwhile. A call raises NotAMove, or whatever the bot raises.
    """

    def __init__(
        self, kind: type[Bot], params: Mapping[str, Any], game: Game, switch: Switch
    ) -> None:
        self._kind, self._params, self._switch = kind, params, switch
        self._nested_params = any(not _is_flat(value) for value in params.values())
        self._codes = MoveCodes(game)
        self._listed_code = self._codes.by_identity.get
        self._matches: dict[int, tuple[Bot, Generators]] = {}
        self.woken = self._matches.keys()
        self.found_a_listener = False
        """In `move_again`, a bot has given itself an `observe` or a `finish`."""

    def wake(self, seed: int, news: Iterable[Event], seconds_left: float) -> Bot:
        """The bot of that match, made if need be and told the news. Call it before each move."""
        switch = self._switch
        known = self._matches.get(seed)
        switch.current = generators = known[1] if known else Generators(seed)
        if switch.numpy is not None:
            switch.follow()
        if known:
            bot = known[0]
        else:
            params = copy.deepcopy(self._params) if self._nested_params else self._params
            bot = make_bot(self._kind, params, seed, seconds_left)
            self._matches[seed] = bot, generators
        bot.seconds_left = seconds_left
        for event in news:
            bot.observe(event)
        return bot

    def act(self, bot: Bot, view: Any) -> int:
        """The bot's move, as a position in the game's `actions`."""
        move = bot.act(view)
        code = self._listed_code(id(move))
        return self._codes.code(move, view) if code is None else code

    def move_again(self, seed: int, view: Any, seconds_left: float) -> int:
        """`wake` and `act` in one call, for a bot that has been woken before and has no news."""
        switch = self._switch
        bot, switch.current = self._matches[seed]
        if switch.numpy is not None:
            switch.follow()
        bot.seconds_left = seconds_left
        move = bot.act(view)
        if "observe" in (own := bot.__dict__) or "finish" in own:
            self.found_a_listener = True
        code = self._listed_code(id(move))
        return self._codes.code(move, view) if code is None else code

    def forget(self, seed: int) -> None:
        self._matches.pop(seed, None)

    def forget_all(self) -> None:
        self._matches.clear()


def _is_flat(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)
