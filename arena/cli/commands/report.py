"""arena report"""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results, Round

AUDIENCE = READERS


def command(
    folder: Results,
    anonymous: Annotated[
        bool,
        typer.Option("--anonymous", help="Write a copy with aliases for names, and a key to it."),
    ] = False,
    round: Round = None,
) -> None:
    """Write the reports again from the stored matches, and print the rankings."""
    from arena.reports import summarise
    from arena.reports.anonymous import write_anonymous_copy
    from arena.reports.files import reports_folder, write_formats
    from arena.reports.terminal import print_summary
    from arena.store.archive import open_archive

    if anonymous:
        copy = write_anonymous_copy(folder, round)
        print_summary(copy.summary)
        tell(f"\nThe copy to share: {copy.folder / 'report.html'}\nThe key to keep: {copy.key}")
    else:
        with open_archive(folder, round) as archive:
            summary = summarise(archive)
        write_formats(summary, reports_folder(archive))
        print_summary(summary)
        tell(f"\nThe report: {reports_folder(archive) / 'report.html'}")
