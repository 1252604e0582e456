"""Choosing what `arena check` tests: the bot as a league would enter it, and the game setups.

A setup, or table, is a game with its rules and number of seats.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from arena.config.league import BotChoice, League
from arena.errors import UsageError
from arena.games import Game
from arena.games.options import options_of
from arena.games.registry import find_game
from arena.hosting.pool import Conditions
from arena.league.protection import choose_confinement
from arena.match import Limits, Table
from arena.plugins.entrant import Entrant
from arena.submissions import Field, Rejected, gather, resolve_bot
from arena.submissions.sources import Finder
from arena.text import listing


def conditions_at_home(league: League | None, say: Callable[[str], None]) -> Conditions:
    """Return the limits of a league, or else the default ones, with the sandbox if there is one.

    `sandbox: required` is meant for the organiser's machine, and must not stop a contestant from
    trying a bot on a machine that has no sandbox. `say` is told if this one has none.
    """
    sandbox = "off" if league and league.sandbox == "off" else "auto"
    return Conditions(league.limits if league else Limits(), choose_confinement(sandbox, say))


def find_entrant(use: str, league: League | None, store: Path) -> tuple[Entrant, list[str]]:
    """Return the bot named `use` as the league would enter it, and notes for the user.

    The notes say which file was taken as the bot, which of its requirements are not installed, and
    if the league does not enter it, or also enters it with other parameters.
    """
    if league is None:
        notes: list[str] = []
        return resolve_bot(use, store, say=notes.append), notes
    return find_in(entries_here(league, store), use, league, store)


def find_in(field: Field, use: str, league: League, store: Path) -> tuple[Entrant, list[str]]:
    """Return the bot named `use` and notes, as `find_entrant` does, given the `entries_here`."""
    for out in field.excluded:
        if out.bot == use:
            raise Rejected(out.bot, out.reason)
    bot = next((each for each in field.entrants if each.name == use), None)
    notes: list[str] = []
    if bot:
        notes += [note for note in field.notes if note.startswith(f"{use}: ")]
        notes += [f"{use}: {bot.remark}"] if bot.remark else []
    else:
        bot = resolve_bot(use, store, say=notes.append)
    entries = [each for each in field.entrants if each.plugin == bot.plugin]
    if not entries:
        notes.append(f"{league.path} does not enter it, so it was checked with no parameters.")
        return bot, notes
    entry = next((each for each in entries if each.name == bot.name), entries[0])
    if others := [each.name for each in entries if each.params != entry.params]:
        notes.append(
            f"It is also entered with other parameters, as {listing(others)}. Check each by name."
        )
    return entry, notes


def entries_here(league: League, store: Path) -> Field:
    """Freeze those of a league's bots that are on this machine.

    A contestant has the organiser's config, but not the other contestants' bots.
    """
    present = tuple(choice for choice in league.bots if _is_here(choice, league))
    return gather(replace(league, bots=present), store)


def _is_here(choice: BotChoice, league: League) -> bool:
    """Return whether an item of the config's `bots` finds any bot on this machine."""
    try:
        return bool(Finder(league.path.parent, set()).all(choice))
    except UsageError:
        return False


def tables_for(games: Sequence[str], league: League | None) -> list[Table]:
    """Return the setups (game, rules and number of seats) in which to test a bot at these games.

    They are the league's divisions or, with no league, every number of seats with every rule
    preset.
    """
    if league:
        return [each.table() for each in league.divisions if each.game in games]
    in_turn = zip_longest(*(_every_table(find_game(name)) for name in sorted(games)))
    return [table for tables in in_turn for table in tables if table]


def _every_table(game: Game) -> list[Table]:
    """Return a setup to test a bot in for each of a game's player counts and rule presets.

    The smallest and largest counts come first, under varied presets, since a slow bot may not reach
    every setup.
    """
    smallest, *larger = game.players
    sizes = [smallest, *reversed(larger)]
    presets = list(game.presets.items())
    tables = []
    for shift in range(len(presets)):
        for position, players in enumerate(sizes):
            preset, rules = presets[(position + shift) % len(presets)]
            name = f"{game.name}-{players}p ({preset})"
            tables.append(Table(name, game.name, game.version, players, options_of(rules)))
    return tables
