"""Writing the report files of a results folder."""

from pathlib import Path

from arena.files.writing import write_text
from arena.reports.data import render_csv, render_json
from arena.reports.league import summarise
from arena.reports.markdown import render_markdown
from arena.reports.model import Summary
from arena.store.archive import Archive, open_archive
from arena.store.database import ROUNDS_NAME, STORE_NAME
from arena.store.students import Enrolment, read_students

SHOW_NAME = "show.html"


def write_reports(folder: Path) -> Summary:
    """Write the shared reports of a results folder's latest run."""
    with open_archive(folder) as archive:
        summary = summarise(archive)
        write_formats(summary, reports_folder(archive))
    return summary


def reports_folder(archive: Archive) -> Path:
    """Return the folder in which to write the reports of a league's stored results.

    A named round, or an old match database that was set aside, gets its own folder, so that the
    current reports are not overwritten.
    """
    folder = archive.folder if archive.path.name == STORE_NAME else archive.path.with_suffix("")
    return folder if archive.round is None else folder / ROUNDS_NAME / archive.round


def students_of(archive: Archive) -> list[Enrolment] | None:
    """Return the students as they were in the round being read, or None if there is no roster.

    Earlier releases kept only the latest run's students, who then stand in without their lateness.
    """
    students = read_students(reports_folder(archive))
    if students is None and (latest := read_students(archive.folder)):
        return [Enrolment(s.id, s.name, s.bot, s.unclear, s.absence) for s in latest]
    return students


def write_formats(summary: Summary, folder: Path) -> None:
    """Write report.json, rankings.csv, report.md, report.html and any cup's show into a folder."""
    from arena.reports.html import render_html  # late, since Jinja is slow to import
    from arena.reports.pages import remove_if_ours
    from arena.reports.show.page import GENERATOR, render_show

    write_text(folder / "report.json", render_json(summary))
    write_text(folder / "rankings.csv", render_csv(summary))
    write_text(folder / "report.md", render_markdown(summary))
    write_text(folder / "report.html", render_html(summary))
    if any(division.cup for division in summary.divisions):
        write_text(folder / SHOW_NAME, render_show(summary))
    else:  # a cup may since have left the config
        remove_if_ours(folder / SHOW_NAME, GENERATOR)
