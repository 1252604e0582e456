"""Filling marks into the roster's own file, in the form that its course site takes back.

A site changes whatever a file holds, so the columns of other assignments are left out.
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.classroom.people import values_of
from arena.classroom.roster import Roster, from_canvas
from arena.classroom.sheets import Row, Sheet, mistake, number_in, quoted_cells
from arena.reports.data import is_a_formula
from arena.reports.marks import figure, rounded
from arena.text import did_you_mean, printable

_MOODLE_GRADE = "grade note bewertung calificación valutazione cijfer nota avaliação"
_MOODLE_MOST = "maximumgrade notemaximale bestwertung calificaciónmáxima notamáxima"
_MOODLE_OPEN = (
    "gradecanbechanged lanotepeutêtremodifiée bewertungkanngeändertwerden "
    "lacalificaciónpuedesercambiada anotapodeseralterada lavalutazionepuòesserecambiata"
)
_MOODLE_COMMENTS = re.compile(r"[ck]om+ent|feedback|opmerking")
_CANVAS_STUDENT = "student lastname firstname id sisuserid sisloginid integrationid rootaccount"
_BLACKBOARD_STUDENT = "lastname firstname username studentid"
_BRIGHTSPACE_STUDENT = "orgdefinedid username lastname firstname email"
# The heading of an assignment that takes a number, on each site.
_CANVAS_COLUMN = re.compile(r"(?P<title>.+) \(\d+\)")
_BLACKBOARD_COLUMN = re.compile(
    r"(?P<title>.+) \[[^:]+: (?P<most>[\d.,]+)"
    r"(?! (?:Percentage|Letter|Text|Complete))( [^]]*)?\] ?\|\d+"
)
_BRIGHTSPACE_COLUMN = re.compile(
    r"(?P<title>.+) Points Grade( <Numeric MaxPoints:(?P<most>[\d.,]+).*>)?"
)


class Form(NamedTuple):
    """The layout of the CSV file in which one course site takes marks."""

    site: str
    columns: Sequence[int | str]
    """Each column, as its position in the roster, or as the heading of one to add."""
    target: int | str
    """The one of `columns` that the marks go in."""
    most: float
    """The site's maximum for that column."""
    preamble: Sequence[Sequence[str]] = ()
    """Rows that come between the header and the students."""


def form_for(roster: Roster, title: str | None, full_marks: float) -> Form | None:
    """Return the upload form of the course site that a roster came from, or None if from none.

    `title` names the assignment's column. Raise UsageError if that column is unclear or unusable.
    """
    sheet = roster.sheet
    if all(values_of(student, "moodle") for student in roster):
        return _moodle(roster, title)
    if from_canvas(sheet):
        return _canvas(sheet, title, full_marks)
    if "endoflineindicator" in sheet.headings:
        target, most = _assignment(sheet, _BRIGHTSPACE_COLUMN, title, "{} Points Grade")
        columns = [*_positions(sheet, _BRIGHTSPACE_STUDENT), target]
        end = sheet.headings.index("endoflineindicator")
        return Form("Brightspace", [*columns, end], target, most or full_marks)
    if len(student := _positions(sheet, _BLACKBOARD_STUDENT)) == 4 or (
        "username" in sheet.headings and any(map(_BLACKBOARD_COLUMN.fullmatch, sheet.header.cells))
    ):
        new = f"{{}} [Total Pts: {figure(full_marks)} Score]"
        target, most = _assignment(sheet, _BLACKBOARD_COLUMN, title, new)
        return Form("Blackboard", [*student, target], target, most or full_marks)
    return None


def _moodle(roster: Roster, title: str | None) -> Form:
    """Return the form for Moodle, which takes its whole grading worksheet back."""
    path, header, headings, body = sheet = roster.sheet
    titled = [at for at, c in enumerate(header.cells) if title and c.casefold() == title.casefold()]
    if not (fitting := titled or _positions(sheet, _MOODLE_GRADE)):
        said = f"Arena found no column for the grade among {quoted_cells(header.cells)}."
        cure = "Use the assignment's grading worksheet, and give its heading with --column."
        raise mistake(path, header.line, f"{said} {cure}")
    first = next(row for row in body if row.line == roster[0].line)
    # In a language whose heading we lack, the maximum is still the column after the grade.
    beside = next(iter(_positions(sheet, _MOODLE_MOST)), fitting[0] + 1)
    most = _maximum(sheet, first, _cell(first.cells, beside))

    def is_kept(at: int) -> bool:
        # Moodle would save a comment that had to be escaped. Without the column, it changes none.
        cells = (_cell(row.raw, at) for row in body)
        return not _MOODLE_COMMENTS.search(headings[at]) or all(c == _safe(c) for c in cells)

    return Form("Moodle", [*filter(is_kept, range(len(header.cells)))], fitting[0], most)


def _canvas(sheet: Sheet, title: str | None, full_marks: float) -> Form:
    """Return the form for Canvas: the students' columns up to Section, and a row of maximums."""
    target, most = _assignment(sheet, _CANVAS_COLUMN, title, "{}")[0], full_marks
    if isinstance(target, int):
        id = sheet.headings.index("id")
        above = [row for row in sheet.body[:3] if not _cell(row.cells, id)] or [sheet.header]
        most = _maximum(sheet, above[-1], _cell(above[-1].cells, target))
    section: Sequence[int | str] = _positions(sheet, "section") or ["Section"]
    columns = [*_positions(sheet, _CANVAS_STUDENT), *section, target]
    maximums = ["    Points Possible", *[""] * (len(columns) - 2), figure(most)]
    return Form("Canvas", columns, target, most, [maximums])


def _positions(sheet: Sheet, headings: str) -> list[int]:
    return [sheet.headings.index(each) for each in headings.split() if each in sheet.headings]


def _cell(cells: Sequence[str], at: int | str) -> str:
    return cells[at] if isinstance(at, int) and at < len(cells) else ""


def _assignment(
    sheet: Sheet, heading: re.Pattern[str], title: str | None, new: str
) -> tuple[int | str, float | None]:
    """Return the assignment's column, and its maximum if the heading gives one.

    If the roster has no assignment at all, the column is a new one, with `title` put into `new`.
    """
    path, header = sheet.path, sheet.header
    found = {at: each for at, cell in enumerate(header.cells) if (each := heading.fullmatch(cell))}
    if not found:
        if title:
            return new.format(title), None
        raise mistake(
            path,
            header.line,
            "it has no column for an assignment that is marked in points. Download it again with "
            "that column, or give a title for a new one with --column TITLE.",
        )
    wanted = " ".join((title or "").casefold().split())
    chosen = [
        at for at, f in found.items() if wanted in ("", f[0].casefold(), f["title"].casefold())
    ]
    if len(chosen) != 1:
        titles = [found[at][0] for at in chosen] if title else []
        titles = titles or [each["title"] for each in found.values()]
        said = "several assignments" if chosen else f"no assignment {title!r} marked in points"
        guess = did_you_mean(title or "", titles) if not chosen else ""
        cure = guess or f" Choose one with --column: {quoted_cells(titles)}."
        raise mistake(path, header.line, f"it has {said}.{cure}")
    most = found[chosen[0]].groupdict().get("most")
    return chosen[0], _maximum(sheet, header, most) if most else None


def _maximum(sheet: Sheet, row: Row, written: str) -> float:
    if not (most := number_in(written)):
        said = f"the assignment's maximum is {written[:40]!r}, which Arena cannot scale marks to."
        cure = "Have the site mark it in points, with a maximum above 0, and download this again."
        raise mistake(sheet.path, row.line, f"{said} {cure}")
    return most


def in_the_site(roster: Roster, form: Form) -> dict[int, str]:
    """Return the mark that the site already has for each student who has one, by line."""
    cells = {row.line: _cell(row.cells, form.target) for row in roster.sheet.body}
    return {
        n: cell for n, cell in cells.items() if cell.upper() == "EX" or number_in(cell) is not None
    }


def locked_lines(roster: Roster) -> set[int]:
    """Return the lines of a Moodle worksheet whose grade cannot be changed."""
    columns = _positions(roster.sheet, _MOODLE_OPEN)
    refusals = ("no", "non", "nein", "não")
    return {
        r.line
        for r in roster.sheet.body
        for at in columns
        if _cell(r.cells, at).lower() in refusals
    }


def filled(roster: Roster, form: Form, shares: Mapping[int, float]) -> str:
    """Return the text of a site's file. `shares` has each mark as a share of full marks, by line.

    A student with no share keeps the cell that the site gave, so that the upload changes nothing.
    """
    header, body = roster.sheet.header, roster.sheet.body
    lines, text = {student.line for student in roster}, io.StringIO()
    write = csv.writer(text).writerow
    write([header.cells[at] if isinstance(at, int) else at for at in form.columns])
    for cells in form.preamble:
        write(cells)
    for row in (row for row in body if row.line in lines):
        values = {at: _as_given(roster.sheet, row, at) for at in form.columns}
        if row.line in shares:  # with decimals, since to PHP and so to Moodle "0" is false
            values[form.target] = str(rounded(shares[row.line] * form.most))
        write([*values.values()])
    return text.getvalue()


def _as_given(sheet: Sheet, row: Row, at: int | str) -> str:
    is_a_comment = isinstance(at, int) and _MOODLE_COMMENTS.search(sheet.headings[at])
    return _safe(_cell(row.raw if is_a_comment else row.cells, at))


def _safe(cell: str) -> str:
    """Escape a cell that a spreadsheet would run, but keep its line breaks and a plain "-"."""
    return "'" * (cell != "-" and is_a_formula(cell)) + printable(cell, lines=True)
