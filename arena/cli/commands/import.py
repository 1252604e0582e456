"""The `arena import` command, which turns a class's downloaded work into entries."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.commands.bots import print_table
from arena.text import counted, listing, printable

AUDIENCE = ORGANISERS


def command(
    sources: Annotated[
        list[Path],
        typer.Argument(
            help="A download from Moodle, Canvas, Blackboard, Brightspace, Gradescope or GitHub "
            "Classroom, zipped or not; or files and folders named after their students.",
            metavar="SOURCE...",
            show_default=False,
        ),
    ],
    into: Annotated[Path, typer.Option(help="The folder to put the entries in.")] = Path("bots"),
    roster: Annotated[
        Path | None,
        typer.Option(
            help="The class list, as CSV or .xlsx, for full names, teams and who is missing."
        ),
    ] = None,
) -> None:
    """Import a class's downloaded work, as one entry for each student or team.

    No student's code is run.
    """
    from arena.classroom.importing import REPLACED, import_work
    from arena.classroom.roster import read_roster

    students = read_roster(roster) if roster else None
    if students and students.warning:
        tell(students.warning)
    outcome = import_work(sources, into, students or (), students.staff if students else ())
    entries = outcome.entries
    rows = [
        (each.name, each.change + ", late" * each.late, each.taken or "(no bot)")
        for each in entries
    ]
    print_table([("Student", "Entry", "Took"), *rows])

    about = defaultdict(list)
    for each in entries:
        for remark in each.remarks:
            about[remark].append(each.name)
    teams = (
        each for each in entries if each.members and each.name != listing(sorted(each.members))
    )
    lines = [f"{each.name} is the entry of {listing(each.members)}." for each in teams]
    lines += [f"{listing(names)}: {remark}" for remark, names in about.items()]
    lines += [f"{each.name} will be excluded: {each.reason}" for each in entries if each.reason]
    if outcome.staff:
        lines.append(
            f"Left out the work of {listing(outcome.staff)}, whom the roster lists as staff."
        )
    if late := [each.name for each in entries if each.late]:
        lines.append(f"Late: {listing(late)}.")
    if outcome.missing:
        names = (n + (f", whose entry {old!r} stays" if old else "") for n, old in outcome.missing)
        lines.append(f"Missing: {'; '.join(names)}.")
    lines.append(f"Imported {counted(len(entries), 'entry', 'entries')} into {into}.")
    if any(each.change == "replaced" for each in entries):
        lines.append(f"The replaced entries are kept in {into / REPLACED}.")
    print("", *map(printable, lines), sep="\n", flush=True)
    for source in sources:
        if source.resolve().is_relative_to(into.resolve()) and source.exists():
            tell(f"Now move {source} out of {into}, or a league will take it for an entry.")
    if students and outcome.missing and not any(" " in student.name for student in students):
        tell(
            f"Every name on the roster was read as one word, such as {students[0].name!r}. "
            "If the names are in two columns, call those columns `first name` and `last name`."
        )
    if not roster:
        tell("With --roster, entries get full names and you see who is missing.")
