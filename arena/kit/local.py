"""Bots that play in this process, and are told and seeded just as in a league."""

import contextlib
import random
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena import house
from arena.errors import UsageError
from arena.games import Event, Game, IllegalMove, Rules
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.match import Limits, Match
from arena.match.seeds import bot_seed, single_match_key
from arena.plugins.bot import Bot
from arena.plugins.driver import Driver
from arena.plugins.entrant import Plugin
from arena.plugins.generators import Switch
from arena.plugins.loader import LoadError, check_params, folder_of, load_bots
from arena.plugins.moves import NotAMove
from arena.text import did_you_mean, listing, shorten

_GLOBAL_GENERATORS = threading.RLock()  # a process has only one set


class LocalSeat:
    """A bot in one seat of one match, with a clock but no limit."""

    def __init__(self, driver: Driver, match: Match, number: int, seconds: float) -> None:
        self._driver, self._match, self._number = driver, match, number
        self._seed, self._seconds_left = bot_seed(match.key, number), seconds

    def act(self) -> int:
        """Raises NotAMove, or whatever the bot raises."""
        began = time.thread_time()
        code = self._driver.act(self._wake(), self._match.view())
        self._seconds_left -= time.thread_time() - began
        return code

    def finish(self) -> None:
        self._wake().finish(self._match.result)

    def _wake(self) -> Bot:
        return self._driver.wake(self._seed, self._match.news(self._number), self._seconds_left)


def check_table(game: Game, players: int) -> None:
    if players not in game.players:
        least, most = game.players[0], game.players[-1]
        seats = f"{least}" if least == most else f"{least} to {most}"
        raise UsageError(f"{game.title} takes {seats} players, and this table has {players}.")


def play_locally(
    game_name: str,
    bots: Sequence[object],
    seed: str,
    rules: Rules | str | Mapping[str, Any] | None,
) -> tuple[tuple[int, ...], list[Event]]:
    if not isinstance(game_name, str) or not isinstance(bots, list | tuple):
        raise UsageError("Give a game's name and a list of bots: play_match(GAME, [A, B]).")
    game, key = find_game(game_name), single_match_key(seed)
    check_table(game, len(bots))
    entries = [_entry(bot, game) for bot in bots]
    match = Match(game, make_rules(game, rules), len(bots), key)
    with _seeded_generators(key) as switch:
        seats = [
            LocalSeat(Driver(kind, params, game, switch), match, seat, Limits().match_seconds)
            for seat, (kind, params) in enumerate(entries)
        ]
        while (seat := match.to_move) is not None:
            who = f"{entries[seat][0].__name__} in seat {seat}"
            try:
                code = seats[seat].act()
            except NotAMove as error:
                raise IllegalMove(f"{who} did not move. {error}") from None
            try:
                match.play(code)
            except IllegalMove as rule:
                move = game.actions[code]
                raise IllegalMove(f"{who} played {move!r}. {rule}\n{match.view()}") from None
        for each in seats:
            each.finish()
    return match.places, match.state.events


@contextlib.contextmanager
def _seeded_generators(key: bytes) -> Iterator[Switch]:
    switch = Switch()
    with _GLOBAL_GENERATORS:
        # An earlier `from random import choice` is bound to a generator that no switch reaches.
        callers = random.getstate()
        random.seed(key)
        try:
            with switch.installed():
                yield switch
        finally:
            random.setstate(callers)


def _entry(bot: object, game: Game) -> tuple[type[Bot], Mapping[str, Any]]:
    params: Mapping[str, Any] = {}
    if isinstance(bot, tuple | list) and len(bot) == 2 and isinstance(bot[1], Mapping):
        bot, params = bot
    kind = _house_bot(bot, game) if isinstance(bot, str) else bot
    if not (isinstance(kind, type) and issubclass(kind, Bot)):
        raise UsageError(
            f"{shorten(repr(bot), 80)} cannot take a seat. Give a class that extends arena.Bot, "
            "with no () after it; a house bot's name; or a pair such as (MyBot, {'limit': 0.5})."
        )
    plays = getattr(kind, "game", "*")
    if plays != "*" and find_game(plays) is not game:
        raise UsageError(f"{kind.__name__} plays {plays}, not {game.name}.")
    try:
        check_params(kind, params)
    except LoadError as error:
        raise UsageError(str(error)) from None
    return kind, params


def _house_bot(name: str, game: Game) -> type[Bot]:
    if name not in house.VERSIONS:
        cure = did_you_mean(name, house.VERSIONS)
        cure = cure or f" Choose {listing(house.VERSIONS, 'or')}, or import a class and pass that."
        raise UsageError(f"There is no house bot {name!r}.{cure}")
    plugin = Plugin("house", name, "")
    kinds = load_bots(plugin, folder_of(plugin, Path()))
    if game.name not in kinds:
        raise UsageError(f"{name} plays {listing(kinds)}, not {game.name}.")
    return kinds[game.name]
