"""The `arena play` command, which lets a person play against bots in the terminal."""

import contextlib
import importlib
import io
import secrets
import sys
from typing import Annotated

import typer

from arena.cli import INTERRUPTED, tell
from arena.cli.commands import CONTESTANTS
from arena.cli.options import Rules
from arena.errors import UsageError

AUDIENCE = CONTESTANTS


def command(
    game: Annotated[str, typer.Argument(metavar="G", help="The game to play.", show_default=False)],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="An opponent's name or path. Repeat the option for more opponents.",
            show_default="steady",
        ),
    ] = None,
    rules: Rules = None,
    seed: Annotated[
        str | None,
        typer.Option(
            metavar="S",
            help="The seed for the dice. Reuse it to get the same dice.",
            show_default="random",
        ),
    ] = None,
    seat: Annotated[int, typer.Option(metavar="N", help="Your seat. Seat 0 moves first.")] = 0,
) -> None:
    """Play a match yourself in the terminal, against bots."""
    from arena.games.options import make_rules
    from arena.games.registry import find_game
    from arena.hosting.pool import Conditions, HostPool
    from arena.kit.check.loading import temporary_submissions
    from arena.kit.compare.settings import read_rule_choice
    from arena.kit.local import check_table
    from arena.kit.play import PlayerLeft, play_with_person
    from arena.kit.scaffold import first_rival
    from arena.kit.shell import command_line
    from arena.league.protection import choose_confinement
    from arena.match import Limits
    from arena.submissions import resolve_bot

    chosen = find_game(game)
    options = make_rules(chosen, read_rule_choice(chosen, rules))
    against = against or [first_rival(chosen)] * (chosen.players[0] - 1)
    check_table(chosen, len(against) + 1)
    if not 0 <= seat <= len(against):
        raise UsageError(f"There is no seat {seat} at this table. Choose 0 to {len(against)}.")
    seed = secrets.token_hex(8) if seed is None else seed
    _prepare_keyboard()

    status = 0
    with temporary_submissions() as store, HostPool(store) as pool:
        rivals = [resolve_bot(bot, store) for bot in against]
        conditions = Conditions(Limits(), choose_confinement("auto", tell))
        try:
            play_with_person(pool, conditions, chosen, options, rivals, seat, seed)
        except PlayerLeft:
            tell("You left the match.")
        except KeyboardInterrupt:
            tell("\nYou left the match.")
            status = INTERRUPTED
    tell(f"For the same dice again, use {command_line('--seed', seed)}")
    raise typer.Exit(status)


def _prepare_keyboard() -> None:
    """Set up standard input for typing moves, or raise UsageError if there is no input."""
    if sys.stdin is None:
        raise UsageError("There is no input to read moves from. Run this in a terminal.")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")  # importing it makes arrow keys work in input()
