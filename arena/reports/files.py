"""Writing the reports, so that a reader never finds half of one."""

import secrets
from pathlib import Path

from arena.errors import ArenaError
from arena.reports.data import render_csv, render_json
from arena.reports.league import summarise
from arena.reports.markdown import render_markdown
from arena.reports.model import Summary
from arena.store.archive import open_archive


def write_reports(folder: Path) -> Summary:
    """Write every report of a results folder into it."""
    with open_archive(folder) as archive:
        summary = summarise(archive)
    write_formats(summary, archive.folder)
    return summary


def write_formats(summary: Summary, folder: Path) -> None:
    write_whole(folder / "report.json", render_json(summary))
    write_whole(folder / "rankings.csv", render_csv(summary))
    write_whole(folder / "report.md", render_markdown(summary))


def write_whole(path: Path, text: str, *, private: bool = False) -> None:
    draft = path.parent / f".arena-{secrets.token_hex(6)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        try:
            draft.write_bytes(text.encode("utf-8", "backslashreplace"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ArenaError(
            f"Cannot write {path}: {error.strerror}. Check its folder's permissions and the "
            "disk's free space, and close any program that has it open."
        ) from None
