"""Writing similar.csv, the organiser's private list of hints of copying."""

from collections.abc import Callable, Sequence
from pathlib import Path

from arena.classroom.hints import EXPERT, Hint
from arena.files.writing import write_text
from arena.text import counted, listing

SIMILAR_NAME = "similar.csv"


def write_similar(folder: Path, hints: Sequence[Hint], say: Callable[[str], None]) -> None:
    """Write the hints of copying to similar.csv, and tell the organiser if there are any."""
    from arena.reports.data import spreadsheet  # late, since the reports are slow to import

    path = folder / SIMILAR_NAME
    write_text(path, spreadsheet(Hint._fields, hints), private=True)
    if hints:
        names = [hint.bot for hint in hints if hint.other == EXPERT]
        built = f" {listing(names)} may be built on the house expert." if names else ""
        say(f"{path} has {counted(len(hints), 'hint')} of copying, for you alone.{built}")
