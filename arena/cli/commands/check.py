"""The `arena check` command, which tests whether a league would accept a bot."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import CONTESTANTS

AUDIENCE = CONTESTANTS


def command(
    bot: Annotated[str, typer.Argument(help="A bot's name or path.", show_default=False)],
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Check with the divisions, limits and parameters in this league's YAML file.",
        ),
    ] = None,
    seconds: Annotated[
        int,
        typer.Option(
            min=1,
            max=86_400,
            metavar="N",
            help="Stop playing a slow bot after about this many seconds.",
        ),
    ] = 60,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Check whether a league would accept a bot, and explain any problem.

    The bot plays matches against the house bots. The exit status is 1 if a
    league would exclude it or it would forfeit matches.
    """
    from arena.config import read_config
    from arena.kit.check.verdict import check

    report = check(bot, read_config(config) if config else None, seconds, tell)
    print(report.as_json() if as_json else report.as_text())
    raise typer.Exit(0 if report.ok else 1)
