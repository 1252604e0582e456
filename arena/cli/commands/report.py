"""The `arena report` command, which rebuilds a league's reports from its stored matches."""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results, Round
from arena.errors import UsageError
from arena.text import counted

AUDIENCE = READERS


def command(
    folder: Results,
    anonymous: Annotated[
        bool,
        typer.Option(
            "--anonymous",
            help="Write a copy of the reports with aliases for names, and a key to the aliases.",
        ),
    ] = False,
    feedback: Annotated[
        bool,
        typer.Option("--feedback", help="Also write a private feedback page for each contestant."),
    ] = False,
    round: Round = None,
) -> None:
    """Rebuild the reports from the stored matches, and print the rankings."""
    from arena.contest.running import write_all
    from arena.contest.setup import is_kept_by_a_site, pointing_to_editions
    from arena.reports import summarise
    from arena.reports.anonymous import write_anonymous_copy
    from arena.reports.feedback import FEEDBACK_NAME, write_feedback
    from arena.reports.files import reports_folder
    from arena.reports.terminal import print_summary
    from arena.store.archive import open_archive

    is_kept = is_kept_by_a_site(folder)
    if is_kept and (anonymous or feedback):
        raise UsageError(
            f"{folder} is kept by a served contest, and nothing in it may change. "
            "Copy the folder elsewhere, and give the path of the copy."
        )
    if anonymous:
        copy = write_anonymous_copy(folder, round)
        print_summary(copy.summary)
        tell(f"\nThe copy to share: {copy.folder / 'report.html'}\nThe key to keep: {copy.key}")
        if not feedback:
            return
    with pointing_to_editions(folder), open_archive(folder, round) as archive:
        summary, out = summarise(archive), reports_folder(archive)
        if not anonymous:
            print_summary(summary)  # first, since the folder may be read-only
            if not is_kept:
                write_all(archive, summary)
            tell(f"\nThe report: {out / 'report.html'}")
        if feedback:
            tell("The coach is reviewing each contestant's matches.")
            pages = counted(len(write_feedback(archive, summary)), "private page")
            tell(f"Wrote {pages} to {out / FEEDBACK_NAME}. Give each contestant only their own.")
