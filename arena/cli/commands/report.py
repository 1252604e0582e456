"""arena report"""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.commands import READERS

AUDIENCE = READERS


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
) -> None:
    """Write the reports again from the stored matches, and print the rankings."""
    from arena.reports import write_reports
    from arena.reports.terminal import print_summary

    print_summary(write_reports(folder))
