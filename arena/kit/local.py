"""Bots that play in this process, and are told and seeded just as in a league."""

import contextlib
import copy
import random
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2s
from pathlib import Path
from typing import Any

from arena import house
from arena.errors import UsageError
from arena.games import Action, Event, Game, IllegalMove, Rules
from arena.games.dice import SeededDice
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.hosting.limits import Limits
from arena.plugins.bot import Bot, make_bot
from arena.plugins.entrant import Plugin
from arena.plugins.generators import Generators, Switch
from arena.plugins.loader import LoadError, check_params, folder_of, load_bots
from arena.plugins.moves import MoveCodes, NotAMove
from arena.store.keys import bot_seed
from arena.text import did_you_mean, listing, shorten

_GLOBAL_GENERATORS = threading.RLock()  # a process has only one set


class LocalSeat:
    """One bot in one match. `switch` must be installed while it plays."""

    def __init__(
        self,
        kind: type[Bot],
        params: Mapping[str, Any],
        game: Game,
        seed: int,
        switch: Switch,
        seconds: float,
    ) -> None:
        self._kind, self._params, self._game, self._seed = kind, params, game, seed
        self._switch, self._generators = switch, Generators(seed)
        self._codes = MoveCodes(game)
        self._seconds_left = seconds
        self._bot: Bot | None = None
        self._told = 0

    def act(self, view: Any, events: Sequence[Event]) -> Action:
        """`events` are all the match's so far. Raises NotAMove, or whatever the bot raises."""
        with self._turn(events) as bot:
            return self._game.actions[self._codes.code(bot.act(view))]

    def finish(self, places: tuple[int, ...], events: Sequence[Event]) -> None:
        with self._turn(events) as bot:
            bot.finish(places)

    @contextlib.contextmanager
    def _turn(self, events: Sequence[Event]) -> Iterator[Bot]:
        self._switch.current = self._generators
        self._switch.follow()
        began = time.thread_time()
        if self._bot is None:
            params = copy.deepcopy(self._params)
            self._bot = make_bot(self._kind, params, self._seed, self._seconds_left)
        self._bot.seconds_left = self._seconds_left
        news, self._told = events[self._told :], len(events)
        for event in news:
            if not event.private:
                self._bot.observe(event)
        yield self._bot
        self._seconds_left -= time.thread_time() - began


def key_of(seed: str) -> bytes:
    """What fixes the dice and the bots' generators, in a match that is part of no league."""
    return blake2s(b"single match " + seed.encode("utf-8", "backslashreplace")).digest()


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
    game, key = find_game(game_name), key_of(seed)
    check_table(game, len(bots))
    entries = [_entry(bot, game) for bot in bots]
    state = game.start(make_rules(game, rules), len(bots), SeededDice(key))
    with _seeded_generators(key) as switch:
        seats = [
            LocalSeat(kind, params, game, bot_seed(key, seat), switch, Limits().match_seconds)
            for seat, (kind, params) in enumerate(entries)
        ]
        while (seat := state.to_move) is not None:
            who = f"{entries[seat][0].__name__} in seat {seat}"
            try:
                move = seats[seat].act(state.view(), state.events)
            except NotAMove as error:
                raise IllegalMove(f"{who} did not move. {error}") from None
            try:
                state.apply(move)
            except IllegalMove as rule:
                raise IllegalMove(f"{who} played {move!r}. {rule}\n{state.view()}") from None
        assert state.places is not None
        for player in seats:
            player.finish(state.places, state.events)
    return state.places, state.events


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
