"""Reading a table from a CSV file or an Excel workbook, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import UsageError
from arena.files.decoding import UNREADABLE, decode
from arena.text import printable, shorten

MOST_BYTES = 20 * 1024 * 1024
MOST_ROWS = 5000
_MOST_ROWS_ABOVE = 50
"""How many rows are searched for the header."""
_LONGEST_LINE = 1 << 20
_DELIMITERS = ",;\t|"
_NOISE = re.compile("[\u200e\u200f]|(?m:^```\\w*)")
"""Matches invisible writing-direction marks, and a Markdown fence copied along with a table."""
_GARBLED = re.compile(f"[\\x01-\\x08\\ud800-\\udfff{UNREADABLE}]")


class Row(NamedTuple):
    """One row of a table that is not empty."""

    line: int
    cells: list[str]
    """The cells with their spaces tidied, and without what a spreadsheet adds to protect text."""
    raw: Sequence[str]
    """The cells just as the file has them."""


class Sheet(NamedTuple):
    """A table that was read from a file."""

    path: Path
    header: Row
    headings: list[str]
    """The header's cells in the form in which they are compared, as `headings_of` gives them."""
    body: list[Row]

    def records(self, known: Iterable[str]) -> Iterator[tuple[Row, dict[str, str]]]:
        """Yield each row with its cells under the `known` headings that the table has.

        Comments and repeats of the header are skipped. A row that was misread raises UsageError.
        """
        path, headings, known = self.path, self.headings, set(known)
        for heading, cell in zip(headings, self.header.cells, strict=True):
            if heading in known and headings.count(heading) > 1:
                raise mistake(
                    path, self.header.line, f"two columns are called {cell!r}. Rename one."
                )
        for row in self.body:
            line, cells, _ = row
            if cells == self.header.cells or (cells[0].startswith("#") and not any(cells[1:])):
                continue
            if any(cells[len(headings) :]):
                cure = 'Put quotes round a cell with a comma in it, as in "Lee, Ann".'
                raise mistake(path, line, f"this row has more cells than the header. {cure}")
            padded = zip(headings, cells + [""] * len(headings), strict=False)
            record = {heading: cell for heading, cell in padded if heading in known}
            if any("\n" in cell for cell in record.values()):
                cure = "Remove it, or close the cell's quotes."
                raise mistake(path, line, f"a cell has a line break. {cure}")
            if garbled := next(filter(_GARBLED.search, record.values()), None):
                said = f"{shorten(garbled, 60)!r} has an unreadable letter."
                raise mistake(path, line, f"{said} Save the file as CSV UTF-8.")
            if any(record.values()):
                yield row, record


def headings_of(row: Row) -> list[str]:
    """Return a row's cells as headings are compared: in lower case, letters and digits only."""
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in row.cells]


def read_sheet(path: Path, is_header: Callable[[list[Row], int], bool], example: str) -> Sheet:
    """Read the table that begins at the first row for which `is_header(rows, position)` holds.

    Raise UsageError if the file is unreadable, too long or has no such row. `example` is a header
    to suggest.
    """
    seen: list[str] = []
    for reading in _readings(path):
        rows = list(islice(reading, _MOST_ROWS_ABOVE))
        seen = max(
            [seen, *(row.cells for row in rows[:3])], key=lambda cells: sum(map(bool, cells))
        )
        for position, header in enumerate(rows):
            if is_header(rows, position):
                body = [*rows[position + 1 :], *islice(reading, MOST_ROWS + 1)]
                if len(body) > MOST_ROWS:
                    raise mistake(
                        path, None, f"it has more than {MOST_ROWS:,} rows. Split the class."
                    )
                return Sheet(path, header, headings_of(header), body)
    saw = f" Arena saw {quoted_cells(seen)}." if seen else ""
    raise mistake(path, 1, f"no row names the columns.{saw} Begin with the line: {example}")


def quoted_cells(cells: Iterable[str]) -> str:
    """List a row's cells for a message."""
    return shorten(", ".join(repr(cell) for cell in cells if cell), 300)


def number_in(cell: str) -> float | None:
    """Parse a number with a decimal point or comma, or return None.

    A number such as 1,500 gives None too, since countries read it differently.
    """
    cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        return None
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", cell):
        cell = re.sub(r"[.,](?=.*[.,])", "", cell)
    is_number = re.fullmatch(r"(?a:\d{1,9}([.,]\d*)?|[.,]\d+)([Ee][-+]?0?[0-9])?", cell)
    return float(cell.replace(",", ".")) if is_number else None


def check_not_rounded(path: Path, line: int, id: str) -> None:
    """Raise UsageError if a spreadsheet has turned a long id into a number such as 1.23E+11."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", id, re.IGNORECASE):
        cure = "Format the column as text, and enter the ids again."
        raise mistake(path, line, f"a spreadsheet has rounded the id to {id}. {cure}")


def mistake(path: Path, line: int | None, message: str) -> UsageError:
    """Return a UsageError whose message starts with the file's path and, if given, the line."""
    return UsageError(printable(f"{path}:{line}: {message}" if line else f"{path}: {message}"))


def _readings(path: Path) -> Iterator[Iterator[Row]]:
    """Yield the file's rows for each delimiter that it might use, or for each of its worksheets."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise mistake(path, None, f"it cannot be read ({error.strerror}). Fix the path.") from None
    if len(data) > MOST_BYTES:
        raise _too_large(path)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from (_tidied(rows) for rows in _worksheets(path, data))
        return
    try:
        text = _NOISE.sub("", decode(data).text)
    except UnicodeError:
        raise mistake(path, None, "it is damaged. Save it, or download it, as CSV UTF-8.") from None
    yield from (_tidied(_csv_rows(path, text, delimiter)) for delimiter in _DELIMITERS)


def _too_large(path: Path) -> UsageError:
    return mistake(path, None, f"it holds over {MOST_BYTES >> 20} MB. Keep just what Arena needs.")


def _tidied(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    for line, raw in rows:
        if any(raw) and any(cells := [c if "\n" in c.strip() else _cell(c) for c in raw]):
            yield Row(line, cells, raw)


def _cell(text: str) -> str:
    """Tidy a cell's spaces, and unwrap the ="007" or '007 that protects leading zeros."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    guarded = re.fullmatch(r"""="(.*)"|'(\d+)""", text)
    return guarded[1] or guarded[2] or "" if guarded else text


def _csv_rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    def lines() -> Iterator[str]:
        for found in re.finditer(r".+\n?|\n", text):
            if len(found[0]) > _LONGEST_LINE:
                raise mistake(path, line, "this line is far too long. Save the file as CSV UTF-8.")
            yield found[0]

    line, reader = 1, csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise mistake(path, line, "a quote is not closed. Close it, or save as CSV.") from None


def _worksheets(path: Path, data: bytes) -> Iterator[list[tuple[int, list[str]]]]:
    """Yield the rows of each visible worksheet of an .xlsx file, up to just past the limit."""
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise _too_large(path)
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and the like
            closing(openpyxl.load_workbook(io.BytesIO(data), True, data_only=True)) as book,
        ):
            sheets = [_rows_of(each) for each in book.worksheets if each.sheet_state == "visible"]
    except UsageError:
        raise
    except Exception:  # the library raises many types for a damaged file
        cure = "Save it as .xlsx with no password, or as CSV UTF-8."
        raise mistake(path, None, f"it is a workbook that Arena cannot read. {cure}") from None
    yield from sheets


def _rows_of(worksheet: Any) -> list[tuple[int, list[str]]]:
    worksheet.reset_dimensions()  # a file may claim to be far larger than it is
    rows = ((line, [*map(_shown, cells)]) for line, cells in enumerate(worksheet.rows, 1))
    filled = (row for row in rows if any(row[1]))
    return list(islice(filled, _MOST_ROWS_ABOVE + MOST_ROWS + 1))


def _shown(cell: Any) -> str:
    """Return a workbook's cell as a spreadsheet shows it, so that 7 with the format 000 is 007."""
    if isinstance(cell.value, bool) or not isinstance(cell.value, int | float):
        return "" if cell.value is None else str(cell.value)
    number, format = Decimal(str(cell.value)), cell.number_format
    if abs(number) >= 10**15:  # a spreadsheet keeps only fifteen digits
        return f"{number:E}"
    if format.endswith("%"):
        return f"{number * 100}%"
    if number != int(number):
        return f"{number:.4f}"  # never three decimals, which could be taken for thousands
    return str(int(number)).zfill(len(format) if re.fullmatch("0+", format) else 0)
