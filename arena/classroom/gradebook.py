"""Writing gradebook.csv, the organiser's private table of each student's grades, ranks and mark."""

import hashlib
import itertools
import warnings
from collections.abc import Sequence
from pathlib import Path

from arena.files.writing import write_text
from arena.reports.data import spreadsheet
from arena.reports.files import reports_folder, students_of
from arena.reports.marks import Mark, figure
from arena.reports.model import Summary
from arena.store.archive import Archive
from arena.store.records import Manifest
from arena.store.students import Enrolment

GRADEBOOK_NAME = "gradebook.csv"
_HASHES_NAME, _EDITS_NAME = ".gradebook.sha256", "gradebook-edits"
_FIGURES = ("rank", "elo", "low", "high")
_ABOUT_THE_MARK = ("team", "late_days", "points", "note")


def write_gradebook(archive: Archive, summary: Summary) -> None:
    """Write the gradebook beside a run's reports, if the run has a roster or a grade."""
    students = students_of(archive)
    if students is not None or archive.manifest.grade_names:
        save_gradebook(reports_folder(archive), gradebook(archive.manifest, summary, students))


def save_gradebook(folder: Path, text: str) -> None:
    """Write a folder's gradebook. If the old one was edited by hand, keep it and give a warning."""
    path, hashes = folder / GRADEBOOK_NAME, folder / _HASHES_NAME
    old = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
    if old and hashes.is_file() and old.encode() not in hashes.read_bytes():
        places = (folder / _EDITS_NAME / f"{number}.csv" for number in itertools.count(1))
        kept = next(place for place in places if not place.exists())
        kept.parent.mkdir(mode=0o700, exist_ok=True)
        path.rename(kept)
        warnings.warn(
            f"{path} was edited by hand, but Arena writes it anew each time. Your copy is kept as "
            f"{kept}. To change a mark for good, use the config's `adjustments` file.",
            stacklevel=2,
        )
        old = ""
    new = hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()
    write_text(hashes, f"{old}\n{new}\n", private=True)  # both, in case the next write fails
    write_text(path, text, private=True)


def gradebook(run: Manifest, summary: Summary, students: Sequence[Enrolment] | None) -> str:
    """Return the text of gradebook.csv: a row for each student or, with None, for each entry."""
    entries = run.contestants()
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
        mark = Mark(run, student)
        grades = (
            figure(points) if points is not None and run.worth(name).shares else mark.results[name]
            for name, points in mark.earned.items()
        )
        figures = (line and getattr(line, name) for line in lines for name in _FIGURES)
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
            student.team,
            student.late_days,
            mark.cell,
            mark.note,
        ]

    header = ["id", "name", "bot", "status", "reason", *run.grade_names, "version"]
    header += [f"{each.name} {name}" for each in summary.divisions for name in _FIGURES]
    # A grade may have one of these names, and its column must stay as it is.
    header += [f"{name} (2)" if name in header else name for name in _ABOUT_THE_MARK]
    everyone = [Enrolment.of_entry(bot) for bot in entries] if students is None else students
    return spreadsheet(header, map(row, everyone))
