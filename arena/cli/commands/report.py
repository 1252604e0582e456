"""arena report"""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results

AUDIENCE = READERS


def command(
    folder: Results,
    anonymous: Annotated[
        bool,
        typer.Option("--anonymous", help="Write a copy with aliases for names, and a key to it."),
    ] = False,
) -> None:
    """Write the reports again from the stored matches, and print the rankings."""
    from arena.reports import write_reports
    from arena.reports.anonymous import write_anonymous_copy
    from arena.reports.terminal import print_summary

    if anonymous:
        copy = write_anonymous_copy(folder)
        print_summary(copy.summary)
        tell(f"\nThe copy to share: {copy.folder / 'report.html'}\nThe key to keep: {copy.key}")
    else:
        print_summary(write_reports(folder))
        tell(f"\nThe report: {(folder if folder.is_dir() else folder.parent) / 'report.html'}")
