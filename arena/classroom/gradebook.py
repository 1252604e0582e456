"""Rendering gradebook.csv, the organiser's private table of each student's grades and ranks."""

from collections.abc import Sequence

from arena.files.writing import write_text
from arena.reports.data import spreadsheet
from arena.reports.files import reports_folder
from arena.reports.model import Summary
from arena.store.archive import Archive
from arena.store.records import Manifest
from arena.store.students import Enrolment, read_students

GRADEBOOK_NAME = "gradebook.csv"
_FIGURES = ("rank", "elo", "low", "high")


def write_gradebook(archive: Archive, summary: Summary) -> None:
    """Write the gradebook beside a run's reports, if the run has a roster or a grade."""
    students = read_students(archive.folder)
    if students is not None or archive.manifest.grade_names:
        text = gradebook(archive.manifest, summary, students)
        write_text(reports_folder(archive) / GRADEBOOK_NAME, text, private=True)


def gradebook(run: Manifest, summary: Summary, students: Sequence[Enrolment] | None) -> str:
    """Return the text of gradebook.csv: a row for each student or, with None, for each entry."""
    entries = run.contestants()
    results = {(grade.bot, grade.name): grade.result for grade in run.grades}
    rankings = [{line.bot: line for line in each.ranking} for each in summary.divisions]

    def row(student: Enrolment) -> list[object]:
        bot = student.bot if student.bot in entries else None
        lines = [ranking.get(bot or "") for ranking in rankings]
        reasons = [
            f"{out.division}: {out.reason}" if out.division else out.reason
            for out in run.excluded
            if out.bot == bot
        ]
        status = "missing" if bot is None else "played" if any(lines) else "excluded"
        if status == "excluded" and not reasons:
            reasons = ["No division for it was played."]
        absent, unclear = bot is None and student.absence, bot is None and student.unclear
        if absent:
            status, reasons = "excluded", [student.absence]
        elif unclear:
            reasons = ["An entry of this name played, but it may be a namesake's."]
        # An interrupted run has yet to decide some grades.
        otherwise = "undecided" if bot or unclear else "no"
        grades = (results.get((bot or "", name), otherwise) for name in run.grade_names)
        figures = (line and getattr(line, figure) for line in lines for figure in _FIGURES)
        version = run.versions.get(bot or "")
        return [
            student.id,
            student.name,
            student.bot if absent else bot,
            status,
            " ".join(reasons),
            *grades,
            version,
            *figures,
        ]

    header = ["id", "name", "bot", "status", "reason", *run.grade_names, "version"]
    header += [f"{each.name} {figure}" for each in summary.divisions for figure in _FIGURES]
    everyone = [Enrolment("", bot, bot) for bot in entries] if students is None else students
    return spreadsheet(header, map(row, everyone))
