"""Playing bots inside this process, with the same events and random seeds as in a league."""

import contextlib
import os
import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from arena import house
from arena.errors import UsageError
from arena.games import Event, Game, IllegalMove, Rules
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.kit.importing import ONE_BOT_AT_A_TIME, import_bot
from arena.match import Limits, Match, replay
from arena.match.seeds import bot_seed, single_match_key
from arena.plugins.bot import Bot
from arena.plugins.driver import Driver, SeatedBot
from arena.plugins.generators import Generators, Switch
from arena.plugins.loader import LoadError, check_params
from arena.plugins.moves import NotAMove
from arena.text import shorten


class LocalSeat:
    """A bot in one seat of one match, run in this process.

    The bot's remaining time counts down as in a league, but no limit is enforced.
    """

    def __init__(self, driver: Driver, match: Match, number: int, seconds: float) -> None:
        self._driver, self.match, self._number = driver, match, number
        self._seated = SeatedBot(bot_seed(match.key, number), seconds)

    def act(self) -> int:
        """Ask the bot for a move, and return the move's index in the game's list of actions.

        Raises NotAMove, or whatever the bot raises.
        """
        began = time.thread_time()
        code = self._driver.act(self._wake(), self.match.view())
        self._seated.seconds_left -= time.thread_time() - began
        return code

    def finish(self) -> None:
        """Tell the bot the last events and the result of the match."""
        self._wake().finish(self.match.result)

    def _wake(self) -> Bot:
        """Return the bot, after telling it the events that it has not yet seen."""
        return self._driver.wake(self._seated, self.match.news(self._number))


def check_table(game: Game, players: int) -> None:
    """Raise UsageError if the game cannot be played by this many players."""
    if players not in game.players:
        least, most = game.players[0], game.players[-1]
        seats = f"{least}" if least == most else f"{least} to {most}"
        raise UsageError(f"{game.title} takes {seats} players, and this table has {players}.")


class LocalBots:
    """A group of bots that play one match after another in this process.

    Each bot is given as a class, a name or a path, or as a pair of one of those and its params.
    """

    def __init__(self, game: Game, bots: Sequence[object]) -> None:
        entries = [_entry(bot, game) for bot in bots]
        self._switch = Switch()
        self._drivers = [Driver(kind, params, game, self._switch) for kind, params in entries]
        self._names = [kind.__name__ for kind, _ in entries]
        self._all_house = all(kind.__module__.startswith("arena.house.") for kind, _ in entries)
        self._seats: dict[int, tuple[str, LocalSeat]] = {}
        self._given = game.name, tuple(map(_from_anywhere, bots))

    def __getstate__(self) -> tuple[Any, ...]:
        """Return what is pickled: the game, the bots as they were given, their match and seats.

        The running bots are left out, since they may not pickle.
        """
        return *self._given, self._match if self._seats else None, list(self._seats)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        """Unpickle the bots: load them, and replay the match so far to rebuild their state."""
        game, bots, match, seats = state
        LocalBots.__init__(self, find_game(game), bots)
        if match is None:
            return
        steps = replay(match)
        first = next(steps)
        self.sit(first[0], seats)
        with self._seeded_generators():
            for position, move in chain([first], steps):
                if move is not None and position.to_move in self._seats:
                    self._seats[position.to_move][1].act()
        self._match = match
        for _, seat in self._seats.values():
            seat.match = match

    def sit(self, match: Match, seats: Iterable[int]) -> None:
        """Seat the bots, in order, in these seats of a match. The caller plays any other seat."""
        self._match, self._seats = match, {}
        for name, driver, seat in zip(self._names, self._drivers, seats, strict=True):
            self._seats[seat] = name, LocalSeat(driver, match, seat, Limits().match_seconds)

    def play(self) -> None:
        """Play the bots' moves until it is the caller's turn. If the match ends, tell the bots."""
        match = self._match
        if match.to_move is not None and match.to_move not in self._seats:
            return
        # House bots use only `self.rng`, and switching generators takes longer than their moves.
        with contextlib.nullcontext() if self._all_house else self._seeded_generators():
            while (seat := match.to_move) is not None:
                if seat not in self._seats:
                    return
                self._move(seat)
            for _, each in self._seats.values():
                each.finish()

    def _move(self, seat: int) -> None:
        match, (name, bot) = self._match, self._seats[seat]
        try:
            code = bot.act()
        except NotAMove as error:
            raise IllegalMove(f"{name} in seat {seat} did not move. {error}") from None
        try:
            match.play(code)
        except IllegalMove as rule:
            played = f"{name} in seat {seat} played {match.game.actions[code]!r}."
            raise IllegalMove(f"{played} {rule}\n{match.view()}") from None

    @contextlib.contextmanager
    def _seeded_generators(self) -> Iterator[None]:
        """Give the bots seeded global random generators, and restore the caller's on exit."""
        switch = self._switch
        with ONE_BOT_AT_A_TIME:
            # A name from an earlier `from random import choice` stays bound to the original global
            # generator, which the switch cannot replace. So seed that generator too.
            callers = random.getstate()
            random.seed(self._match.key + bytes(len(self._match.moves)))
            try:
                with switch.installed():
                    yield
                    switch.current = Generators(0)  # so that the last bot's state is saved
                    if switch.uses_numpy:
                        switch.follow()
            finally:
                random.setstate(callers)


def play_locally(
    game_name: str,
    bots: Sequence[object],
    seed: str,
    rules: Rules | str | Mapping[str, Any] | None,
) -> tuple[tuple[int, ...], list[Event]]:
    """Play one whole match in this process, and return each seat's place and the events."""
    if not isinstance(game_name, str) or not isinstance(bots, list | tuple):
        raise UsageError("Give a game's name and a list of bots: play_match(GAME, [A, B]).")
    game = find_game(game_name)
    check_table(game, len(bots))
    players = LocalBots(game, bots)
    match = Match(game, make_rules(game, rules), len(bots), single_match_key(seed))
    players.sit(match, range(len(bots)))
    players.play()
    return match.places, match.state.events


def _from_anywhere(bot: object) -> object:
    """Make a bot's path absolute, so that it can be unpickled in another working folder."""
    if isinstance(bot, tuple | list):
        return _from_anywhere(bot[0]), *bot[1:]
    is_path = isinstance(bot, str | os.PathLike) and bot not in house.NAMES and Path(bot).exists()
    return Path(str(bot)).absolute() if is_path else bot


def _entry(bot: object, game: Game) -> tuple[type[Bot], Mapping[str, Any]]:
    """Return the class and params of a bot given as a class, name, path or (bot, params) pair."""
    params: Mapping[str, Any] = {}
    if isinstance(bot, tuple | list) and len(bot) == 2 and isinstance(bot[1], Mapping):
        bot, params = bot
    kind = import_bot(bot, game) if isinstance(bot, str | os.PathLike) else bot
    if not (isinstance(kind, type) and issubclass(kind, Bot)):
        raise UsageError(
            f"{shorten(repr(bot), 80)} cannot take a seat. Give a class that extends arena.Bot, "
            "with no () after it; a bot's name or path; or a pair such as (MyBot, {'limit': 0.5})."
        )
    plays = getattr(kind, "game", "*")
    if plays != "*" and find_game(plays) is not game:
        raise UsageError(f"{kind.__name__} plays {plays}, not {game.name}.")
    try:
        check_params(kind, params)
    except LoadError as error:
        raise UsageError(str(error)) from None
    return kind, params
