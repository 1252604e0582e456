"""The `arena marks` command, which writes the marks and feedback for the course site."""

from collections import defaultdict
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.options import Config, Out
from arena.text import counted, listing, printable

AUDIENCE = ORGANISERS


def command(
    config: Config,
    out: Out = None,
    round: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The round to mark.", show_default="the latest results"),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="TITLE", help="The assignment to fill in, if the roster has several."),
    ] = None,
) -> None:
    """Write the marks and the feedback, ready to upload to the course site.

    The marks are filled into the roster's own file from Moodle, Canvas,
    Blackboard or Brightspace. A mark that is in doubt is left blank and listed.
    """
    from arena.config import read_config
    from arena.contest.marking import FEEDBACK_NAME, GRADES_NAME, MARKS_NAME, write_marks
    from arena.contest.setup import results_folder
    from arena.reports.marks import figure

    league = read_config(config)
    folder = results_folder(league, out)
    done = write_marks(league, folder, round, column, tell)

    blank = defaultdict(list)
    for mark in (each for each in done.marks if each.points is None):
        student = mark.student
        who = student.name + f" ({student.id})" * (student.id not in ("", student.name))
        blank[f"{student.remark} {mark.doubt}".strip()].append(who)
    given = sum(mark.points is not None for mark in done.marks)
    marks = f"{counted(given, 'mark')} out of {figure(done.out_of)}"
    marks += f" for {done.round}" * bool(done.round)
    form = f"to upload to {done.site}" if done.site else "as id, name and points"
    use = f"to upload to {done.feedback_site}" if done.feedback_site else "a page for each student"
    lines = [
        f"Wrote {marks}, {form}: {folder / MARKS_NAME / GRADES_NAME}",
        f"Wrote the feedback, {use}: {folder / MARKS_NAME / FEEDBACK_NAME}",
    ]
    charged = [each for each in done.marks if each.deduction and each.student.points is None]
    if charged:
        days = (f"{each.student.name} ({counted(each.days_charged, 'day')})" for each in charged)
        lines.append(f"Lateness cost points for {listing(days)}.")
    if (
        league.late.due
        and charged
        and all(m.student.late_days for m in done.marks if m.student.bot)
    ):
        lines.append("Every entry is late. Check that `due` is this assignment's.")
    if done.without_feedback:
        lines.append(f"The zip has no feedback for {listing(done.without_feedback)}.")
    if blank:
        lines += ["", f"Left {counted(len(done.marks) - given, 'mark')} blank:"]
        lines += [f"- {listing(names)}: {why}" for why, names in blank.items()]
        lines.append("You can set any of these marks in the config's `adjustments` file.")
    print(*map(printable, lines), sep="\n")
