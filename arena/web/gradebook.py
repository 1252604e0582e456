"""Building the CSV table of contestants' grades and ranks for a contest run on the website.

It comes from the final's results. Before the final, it comes from the ladder's, with no grades.
"""

from msgspec.structs import replace

from arena.files.writing import write_text
from arena.plugins.entrant import Exclusion
from arena.reports.gradebook import gradebook
from arena.store.records import Grade, to_json
from arena.store.students import STUDENTS_NAME, Enrolment
from arena.submissions.students import read_roster
from arena.web.board import Board, open_board
from arena.web.records import Records
from arena.web.records.uploads import active_among
from arena.web.setup import SiteSetup


def gradebook_of(setup: SiteSetup, records: Records, board: Board) -> str:
    """Return each contestant's grades and ranks in a snapshot of results, as CSV text.

    Unlike the gradebook.csv that the final writes, it also covers contestants who were disqualified
    or had no upload accepted.
    """
    out, grades = _without_an_entry(records), setup.league.grades
    failed = (Grade(x.bot, g.name, g.division, g.beats, "no") for x in out for g in grades)
    manifest = replace(
        board.manifest,
        excluded=(*board.manifest.excluded, *out),
        grade_names=tuple(grade.name for grade in grades),
        grades=(*board.manifest.grades, *failed),
    )
    write_text(setup.site / STUDENTS_NAME, to_json(_students(setup, records)), private=True)
    with open_board(setup, board.kind, manifest, board.lineups) as archive:
        archive.folder = setup.site  # so that `gradebook` reads the students written above
        return gradebook(archive, board.summary) or ""


def _without_an_entry(records: Records) -> list[Exclusion]:
    """Return exclusions for the contestants who are disqualified or had no upload accepted.

    A contestant who never uploaded is not listed, unless disqualified.
    """
    found = []
    for account in records.accounts.contestants():
        uploads = records.uploads.of(account)
        if account.disqualified is not None:
            why = f"Disqualified by the organiser. {account.disqualified}".strip()
            found.append(Exclusion(account.name, None, why))
        elif uploads and not active_among(uploads):
            found.append(Exclusion(account.name, None, uploads[-1].reason or "Not yet checked."))
    return found


def _students(setup: SiteSetup, records: Records) -> list[Enrolment]:
    """Return the roster's students, followed by every contestant who is not on the roster."""
    students = []
    for student in read_roster(setup.league.roster.path) if setup.league.roster else ():
        account = records.accounts.named(student.alias or student.name)
        students.append(Enrolment(student.id, student.name, account and account.name))
    listed = {student.bot for student in students}
    others = (each.name for each in records.accounts.contestants() if each.name not in listed)
    return students + [Enrolment("", name, name) for name in others]
