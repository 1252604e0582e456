"""Turning the arguments of `arena compare` into bots and a game setup, validated before play."""

import json
import os
import shlex
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from arena.config.league import League
from arena.errors import UsageError
from arena.games import Game
from arena.games.registry import find_game
from arena.hosting.handle import Host
from arena.hosting.memory import own_memory
from arena.hosting.pool import Conditions, HostPool
from arena.kit.check.loading import house_bots
from arena.kit.check.setting import conditions_at_home, entries_here, find_in
from arena.kit.compare.settings import read_rule_choice
from arena.league.comparing import in_roles
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import NotLoaded, load
from arena.store.records import Division
from arena.submissions import resolve_bot
from arena.text import counted, did_you_mean, listing, shorten


@dataclass(frozen=True)
class MatchupArguments:
    """What the user asked to compare, as typed: two bots, their parameters and the table."""

    new: str
    old: str
    new_params: Mapping[str, Any]
    old_params: Mapping[str, Any]
    game: str | None = None
    players: int | None = None
    field: Sequence[str] = ()
    """The names or paths of the bots for the other seats."""
    rules: str | None = None
    league: League | None = None
    """The config that gives the table, the limits and any bots that it names."""
    division: str | None = None

    def conditions(self, say: Callable[[str], None]) -> Conditions:
        """Return the limits and sandbox to play under. `say` is told if there is no sandbox."""
        return conditions_at_home(self.league, say)

    def finder(self, store: Path) -> Callable[..., Entrant]:
        """Return a function that freezes a bot, given its name or path and any more params.

        A bot that the config enters has the config's params, unless those replace them.
        """
        field = self.league and entries_here(self.league, store)

        def find(use: str, params: Mapping[str, Any] | None = None) -> Entrant:
            if self.league and field:
                bot, _ = find_in(field, use, self.league, store)
                if (
                    bot in field.entrants
                    and (path := self.league.path.parent / bot.source).exists()
                ):
                    bot = msgspec.structs.replace(bot, source=os.path.normpath(path))
                return Entrant.of(
                    bot.name, bot.plugin, {**bot.params, **(params or {})}, bot.source
                )
            return resolve_bot(use, store, params=params)

        return find


@dataclass(frozen=True)
class Matchup:
    """A comparison of two bots, ready to play: the game setup, all its bots and their limits."""

    table: Table
    entrants: tuple[Entrant, ...]
    """The new bot, the old bot and then the bots for the other seats, each named by its role."""
    labels: Mapping[str, str]
    """The name to show the user for each role."""
    conditions: Conditions
    memory: int
    """Roughly how many bytes of memory one worker's hosts need."""


def prepare(
    request: MatchupArguments,
    pool: HostPool,
    conditions: Conditions,
    find: Callable[..., Entrant] | None = None,
) -> Matchup:
    """Set up a comparison of two bots: load them, and choose the game, rules and other seats.

    A mistake in the arguments raises UsageError here, before any match is played. A caller that
    has the request's `finder` passes it as `find`, since making one freezes all the config's bots.
    """
    game = find_game(request.game) if request.game is not None else None
    find = find or request.finder(pool.submissions)
    new, old = find(request.new, request.new_params), find(request.old, request.old_params)
    others = [find(use) for use in request.field]
    bots = _labelled(new, old)
    plays = {bot.name: load(bot, None, pool, conditions).ready.games for bot in bots + others}
    division = _division(request, game, set.intersection(*map(set, plays.values())))
    game = find_game(division.game) if division else game or _shared_game(bots, plays)
    for name, games in plays.items():
        if game.name not in games:
            raise UsageError(
                f"{name} does not play {game.name}: it plays {listing(games)}. "
                f"Choose another bot, or another --{'division' if division else 'game'}."
            )
    players = _players(game, replace(request, players=division.players) if division else request)
    rules = division.rules if division else read_rule_choice(game, request.rules)

    if players > 2:
        others = others or house_bots(game.name, pool, conditions)[-1:]
        bots += [others[n % len(others)] for n in range(max(players - 2, len(others)))]
    memory = sum(own_memory(load_with_params(b, game.name, pool, conditions).memory) for b in bots)
    entrants = in_roles(bots)
    return Matchup(
        Table(f"{game.name}-{players}p", game.name, game.version, players, rules),
        entrants,
        {role.name: bot.name for role, bot in zip(entrants, bots, strict=True)},
        conditions,
        memory * players * (2 if players > 2 else 1),
    )


def load_with_params(bot: Entrant, game: str, pool: HostPool, conditions: Conditions) -> Host:
    """Load a bot that has already loaded once, to list its games, for one of those games.

    An error must then come from the parameters, so it is raised as a UsageError.
    """
    try:
        return load(bot, game, pool, conditions)
    except NotLoaded as failure:
        raise (UsageError(str(failure)) if failure.is_error else failure) from None


def _renamed(bot: Entrant, name: str) -> Entrant:
    return msgspec.structs.replace(bot, name=name)


def _labelled(new: Entrant, old: Entrant) -> list[Entrant]:
    """Return the two bots, renamed with the simplest labels that tell them apart."""
    spellings = (
        [_with_params(bot.name, bot) for bot in (new, old)],
        [_with_params(bot.source, bot) for bot in (new, old)],
        [f"the new {new.name}", f"the old {old.name}"],
    )
    first, second = next(names for names in spellings if names[0] != names[1])
    return [_renamed(new, first), _renamed(old, second)]


def _with_params(name: str, bot: Entrant) -> str:
    given = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in bot.params.items())
    return f"{name}({shorten(', '.join(given), 60)})" if bot.params else name


def _division(request: MatchupArguments, game: Game | None, played: Set[str]) -> Division | None:
    """Return the config's division to play at: the one named, or else the only one that fits.

    `played` holds the games that all the bots play. Without a config, return None.
    """
    league, name = request.league, request.division
    if league is None:
        if name is not None:
            raise UsageError("--division names a division of a config. Add --config FILE.")
        return None
    if request.rules is not None:
        raise UsageError("--config gives the rules. Remove --rules, or else --config.")
    names = [each.name for each in league.divisions]
    if name is not None and name not in names:
        cure = did_you_mean(name, names) or f" Choose {listing(names, 'or')}."
        raise UsageError(f"{league.path} has no division {name!r}.{cure}")
    fitting = [
        each
        for each in league.divisions
        if name in (None, each.name) and request.players in (None, each.players)
        if game is None or game.name == each.game
    ]
    if not fitting:
        which = (
            f"The division {name} of {league.path} does not have"
            if name
            else f"No division of {league.path} has"
        )
        raise UsageError(f"{which} that game and number of seats. Remove --game and --players.")
    fitting = [each for each in fitting if each.game in played] or fitting[:1]
    if len({(each.game, each.players, repr(each.rules)) for each in fitting}) > 1:
        options = listing((f"--division {shlex.quote(each.name)}" for each in fitting), "or")
        raise UsageError(
            f"The bots could meet in several divisions of {league.path}. Add {options}."
        )
    return fitting[0]


def _shared_game(pair: Sequence[Entrant], plays: Mapping[str, list[str]]) -> Game:
    """Return the one game that both bots play. Raise UsageError if there are none or several."""
    new, old = (bot.name for bot in pair)
    shared = sorted(set(plays[new]) & set(plays[old]))
    if not shared:
        raise UsageError(
            f"{new} plays {listing(plays[new])}, and {old} plays {listing(plays[old])}. "
            "Compare two bots that play the same game."
        )
    if len(shared) > 1:
        options = listing((f"--game {game}" for game in shared), "or")
        raise UsageError(f"The bots share {counted(len(shared), 'game')}. Add {options}.")
    return find_game(shared[0])


def _players(game: Game, request: MatchupArguments) -> int:
    """Return the number of seats: --players, or else two plus one for each --field bot."""
    players = request.players
    if players is None:
        players = min(max(2 + len(request.field), game.players[0]), game.players[-1])
    if players not in game.players or players < 2:
        raise UsageError(
            f"{game.name} cannot seat {players}. "
            f"Set --players from {max(game.players[0], 2)} to {game.players[-1]}."
        )
    if players == 2 and request.field:
        raise UsageError(
            "A table of 2 has no seat for --field. Raise --players, or remove --field."
        )
    return players
