"""The report files of a results folder."""

from pathlib import Path

from arena.reports.data import render_csv, render_json
from arena.reports.league import summarise
from arena.reports.markdown import render_markdown
from arena.reports.model import Summary
from arena.reports.whole_file import write_whole
from arena.store.archive import open_archive


def write_reports(folder: Path) -> Summary:
    """Write every report of a results folder into it."""
    with open_archive(folder) as archive:
        summary = summarise(archive)
    write_formats(summary, archive.folder)
    return summary


def write_formats(summary: Summary, folder: Path) -> None:
    from arena.reports.html import render_html  # late, since Jinja is slow to import

    write_whole(folder / "report.json", render_json(summary))
    write_whole(folder / "rankings.csv", render_csv(summary))
    write_whole(folder / "report.md", render_markdown(summary))
    write_whole(folder / "report.html", render_html(summary))
