"""The `arena init` command, which sets up a folder for a new league."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.text import printable

AUDIENCE = ORGANISERS


def command(
    folder: Annotated[
        Path,
        typer.Argument(
            help="The league's folder. It is created if it does not exist.", show_default=False
        ),
    ],
) -> None:
    """Start a new league: write configs/league.yaml and bots/, ready to run."""
    from arena.games.registry import all_games
    from arena.kit.scaffold import CONFIG, start_league
    from arena.kit.shell import command_line

    for path in start_league(folder):
        print(printable(f"Wrote {path}"))
    tell("\nNext:")
    if folder.resolve() != Path.cwd():
        tell("  " + command_line("cd", f"./{folder}" if str(folder)[0] == "-" else folder))
    tell(f"  arena new mybot --game {next(iter(all_games()))}")
    tell(f"  arena run {CONFIG.as_posix()}")
