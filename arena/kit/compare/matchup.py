"""Turning the arguments of `arena compare` into bots and a game setup, validated before play."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.games import Game
from arena.games.registry import find_game
from arena.hosting.handle import Host
from arena.hosting.memory import own_memory
from arena.hosting.pool import Conditions, HostPool
from arena.kit.check.loading import house_bots
from arena.kit.compare.settings import read_rule_choice
from arena.league.comparing import in_roles
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import NotLoaded, load
from arena.submissions import resolve_bot
from arena.text import counted, listing, shorten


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


def prepare(request: MatchupArguments, pool: HostPool, conditions: Conditions) -> Matchup:
    """Set up a comparison of two bots: load them, and choose the game, rules and other seats.

    A mistake in the arguments raises UsageError here, before any match is played.
    """
    game = find_game(request.game) if request.game is not None else None
    new = resolve_bot(request.new, pool.submissions, params=request.new_params)
    old = resolve_bot(request.old, pool.submissions, params=request.old_params)
    others = [resolve_bot(use, pool.submissions) for use in request.field]
    bots = _labelled(new, old)
    plays = {bot.name: load(bot, None, pool, conditions).ready.games for bot in bots + others}
    game = game or _shared_game(bots, plays)
    for name, games in plays.items():
        if game.name not in games:
            raise UsageError(
                f"{name} does not play {game.name}: it plays {listing(games)}. "
                "Choose another bot, or another --game."
            )
    players = _players(game, request)
    rules = read_rule_choice(game, request.rules)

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
