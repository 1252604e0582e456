"""The rows of a table that a spreadsheet saved as text."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from arena.errors import UsageError
from arena.text import printable

MOST_BYTES = 20 * 1024 * 1024
_DELIMITERS = ",;\t|"
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\0]|(?m:^```\\w*)")
Rows = list[tuple[int, list[str]]]
"""Each with the number of its line."""


def mistake(path: Path, line: int | None, message: str) -> UsageError:
    return UsageError(printable(f"{path}:{line}: {message}" if line else f"{path}: {message}"))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise mistake(path, None, f"it cannot be read ({error.strerror}). Mend the path.") from None
    if len(data) > MOST_BYTES:
        raise mistake(path, None, f"it is over {MOST_BYTES >> 20} MB. Keep just ids and names.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise mistake(path, None, "it is a workbook. Save it, or download it, as CSV UTF-8.")
    try:
        text = data.decode(json.detect_encoding(data))  # tells UTF-8, 16 and 32 apart
    except UnicodeError:  # Excel's plain "CSV", and its "Macintosh" one
        text = data.decode("cp1252" if b"\n" in data else "mac_roman", errors="replace")
    return re.sub(r"\r\r?\n|\r", "\n", _INVISIBLE.sub("", text)).rstrip("\x1a")


def _cell(text: str) -> str:
    """Less the ="007" or '007 that keeps a spreadsheet from dropping zeros."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    guarded = re.fullmatch(r"""="(.*)"|'(\d+)""", text)
    return guarded[1] or guarded[2] or "" if guarded else text


def readings(path: Path) -> Iterator[Rows]:
    """Its rows that are not empty, as split by each delimiter in turn."""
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
