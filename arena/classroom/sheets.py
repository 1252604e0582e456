"""Reading the rows of a CSV file, whichever delimiter and encoding a spreadsheet saved it with."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from arena.errors import UsageError
from arena.files.decoding import decode
from arena.text import printable

MOST_BYTES = 20 * 1024 * 1024
_DELIMITERS = ",;\t|"
_NOISE = re.compile("[\u200e\u200f]|(?m:^```\\w*)")
"""Matches invisible writing-direction marks, and a Markdown fence copied along with a table."""
Rows = list[tuple[int, list[str]]]
"""The rows of a CSV file, each as (line number, cells)."""


def mistake(path: Path, line: int | None, message: str) -> UsageError:
    """Return a UsageError whose message starts with the file's path and, if given, the line."""
    return UsageError(printable(f"{path}:{line}: {message}" if line else f"{path}: {message}"))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise mistake(path, None, f"it cannot be read ({error.strerror}). Fix the path.") from None
    if len(data) > MOST_BYTES:
        raise mistake(path, None, f"it is over {MOST_BYTES >> 20} MB. Keep just ids and names.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise mistake(path, None, "it is a workbook. Save it, or download it, as CSV UTF-8.")
    try:
        return _NOISE.sub("", decode(data).text)
    except UnicodeError:
        raise mistake(path, None, "it is damaged. Save it, or download it, as CSV UTF-8.") from None


def _cell(text: str) -> str:
    """Tidy a cell's spaces, and unwrap the ="007" or '007 that protects leading zeros."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    guarded = re.fullmatch(r"""="(.*)"|'(\d+)""", text)
    return guarded[1] or guarded[2] or "" if guarded else text


def readings(path: Path) -> Iterator[Rows]:
    """Yield the file's non-empty rows once for each delimiter that the file might use."""
    text = _text(path)
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows: Rows = []
        line = 1
        try:
            for row in reader:
                if any(cells := [cell if "\n" in cell.strip() else _cell(cell) for cell in row]):
                    rows.append((line, cells))
                line = reader.line_num + 1
        except csv.Error:
            raise mistake(path, line, "a quote is not closed. Close it, or save as CSV.") from None
        yield rows
