"""The `arena new` command, which writes a starter bot."""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import CONTESTANTS
from arena.errors import UsageError
from arena.text import listing, printable

AUDIENCE = CONTESTANTS


def command(
    name: Annotated[str, typer.Argument(help="What to call the bot.", show_default=False)],
    game: Annotated[
        str | None, typer.Option(metavar="G", help="The game that the bot plays. Required.")
    ] = None,
    language: Annotated[
        str,
        typer.Option(
            metavar="L",
            help="python, cpp, java, rust or javascript. All but Python get the folder bots/NAME/.",
        ),
    ] = "python",
    package: Annotated[
        bool,
        typer.Option(
            "--package", help="Write an installable package with a test in NAME/ instead."
        ),
    ] = False,
) -> None:
    """Create a working starter bot in bots/, ready to edit."""
    from arena.games.registry import all_games, find_game
    from arena.kit import scaffold

    name = scaffold.bot_name(name)
    if game is None:
        choices = listing((f"--game {known}" for known in all_games()), "or")
        raise UsageError(f"Which game does {name} play? Add {choices}.")
    chosen = find_game(game)
    other = scaffold.find_language(language)
    if package and other:
        raise UsageError("Only a bot in Python can be a package. Leave out --package.")
    if package:
        written, bot = scaffold.start_package(name, chosen), name
    else:
        written = scaffold.start_bot(name, chosen, other)
        bot = (written[0].parent if other else written[0]).as_posix()
    for path in written:
        print(printable(f"Wrote {path}"))

    tell(f"\nThe file to edit is {written[0]}. Next:" if other else "\nNext:")
    if package:
        tell(f"  pip install -e ./{name}\n  pytest {name}")
    tell(f"  arena check {bot}")
    tell(f"  arena compare {bot} {scaffold.first_rival(chosen)} --game {chosen.name}")
    if package:
        tell(f"To enter it in a league, add `- {name}` under `bots` in the config.")
