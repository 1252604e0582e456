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
        typer.Option(metavar="FILE", help="Use this league's divisions, limits and parameters."),
    ] = None,
    seconds: Annotated[
        int,
        typer.Option(min=1, max=86_400, metavar="N", help="The longest to play a slow bot for."),
    ] = 60,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Tell whether a league would accept a bot, and why not."""
    from arena.config import read_config
    from arena.kit.check.verdict import check

    report = check(bot, read_config(config) if config else None, seconds, tell)
    print(report.as_json() if as_json else report.as_text())
    raise typer.Exit(0 if report.ok else 1)
