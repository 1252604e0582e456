"""The `arena grade` command, which gives one entry the grades that a league would give it."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import CONTESTANTS
from arena.text import printable

AUDIENCE = CONTESTANTS


def command(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="The entry's path or name.", show_default=False)
    ],
    config: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The organiser's config.", show_default=False),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the grades as Gradescope's results.json.")
    ] = False,
) -> None:
    """Grade one entry as the league would, before lateness and adjustments.

    The exit status is 0 whatever the grades are.
    """
    import json

    from arena.config import read_config
    from arena.kit.grade import grade, results_json
    from arena.reports.marks import as_text

    mark = grade(bot, read_config(config), tell)
    if as_json:
        print(json.dumps(results_json(mark), indent=2))
        return
    print(printable(as_text(mark), lines=True))
    if any(out.bot == mark.student.bot for out in mark.run.excluded):
        tell(f"To see why it cannot play: arena check {bot} --config {config}")
