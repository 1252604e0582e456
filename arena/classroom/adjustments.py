"""Reading the adjustments file, the organiser's list of extensions and of marks set by hand."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.classroom.roster import Student
from arena.classroom.sheets import (
    Row,
    check_not_rounded,
    headings_of,
    mistake,
    number_in,
    read_sheet,
)
from arena.config.league import League
from arena.errors import UsageError
from arena.reports.marks import figure
from arena.store.students import Enrolment
from arena.text import did_you_mean, listing, shorten

HEADER = "id,points,excused_days,reason"
_COLUMNS = {name.replace("_", ""): name for name in (*HEADER.split(","), "round")}
_FOR_THE_READER = {
    "",
    "name",
    "student",
    "fullname",
    "firstname",
    "lastname",
    "email",
    "team",
    "date",
}
"""Columns that are ignored. Any other might have been meant to change what a row does."""
_MEANINGS = ("id", "unpadded id", "identifier", "team", "name")
"""What a row's `id` is taken for, in the order tried. A spreadsheet drops an id's leading zeros."""


class Adjustment(NamedTuple):
    """One row of the adjustments file."""

    line: int
    id: str
    round: str
    """The one round that it applies to, or "" for all."""
    changes: dict[str, Any]
    """The fields of an Enrolment that it sets: `points`, `excused_days` or both."""
    reason: str


def read_adjustments(league: League) -> list[Adjustment]:
    """Return the rows of a league's adjustments file, if any. A mistake raises UsageError."""
    if league.adjustments is None:
        return []
    if not (path := league.adjustments.path).is_file():
        raise UsageError(
            f"{league.adjustments.where}: there is no adjustments file at {path}. Give its path "
            f"from the config's folder, or create it with the line: {HEADER}"
        )
    sheet = read_sheet(path, _is_header, HEADER)
    lacking = [name for heading, name in _COLUMNS.items() if heading not in sheet.headings]
    for heading, cell in zip(sheet.headings, sheet.header.cells, strict=True):
        if heading not in _COLUMNS and heading not in _FOR_THE_READER:
            cure = did_you_mean(heading, lacking) or (
                f" Remove it. The columns are {listing(_COLUMNS.values())}."
            )
            raise mistake(
                path, sheet.header.line, f"Arena does not know the column {cell!r}.{cure}"
            )
    return [_adjustment(path, row.line, record) for row, record in sheet.records(_COLUMNS)]


def _is_header(rows: list[Row], position: int) -> bool:
    headings = set(headings_of(rows[position]))
    return "id" in headings and len(headings & _COLUMNS.keys()) > 1


def _adjustment(path: Path, line: int, record: dict[str, str]) -> Adjustment:
    if not record["id"]:
        raise mistake(path, line, "this row has no id. Add the student's id, or delete the row.")
    check_not_rounded(path, line, record["id"])
    changes: dict[str, Any] = {}
    if written := record.get("points"):
        if (points := number_in(written)) is None:
            cure = "Write the whole mark, with no sign and up to two decimals, such as 7.5."
            raise mistake(path, line, f"points cannot be {shorten(written, 40)!r}. {cure}")
        changes["points"] = points
    if written := record.get("excuseddays"):
        if (days := number_in(written)) is None or days % 1:
            cure = "Write a whole number, such as 2, or leave the cell empty."
            raise mistake(path, line, f"excused_days cannot be {shorten(written, 40)!r}. {cure}")
        changes["excused_days"] = int(days)
    if not changes:
        cure = "Fill in a column called `points` or `excused_days`, or delete the row."
        raise mistake(path, line, f"this row changes nothing. {cure}")
    return Adjustment(
        line, record["id"], record.get("round", ""), changes, record.get("reason", "")
    )


def adjusted(
    students: Sequence[Enrolment],
    roster: Sequence[Student],
    league: League,
    round: str | None,
    full_marks: float,
) -> list[Enrolment]:
    """Return the students with the adjustments for one round in place of any that they had.

    A student's own row beats their team's, and a row for the round beats one for all rounds.
    """
    found = defaultdict[int, list[tuple[tuple[bool, bool], Adjustment]]](list)
    path = league.adjustments.path if league.adjustments else Path()
    find = _finder(students, roster)
    for row in read_adjustments(league):
        if row.round and row.round.casefold() != (round or "").casefold():
            continue
        if full_marks and row.changes.get("points", 0) > full_marks:
            said = f"{figure(row.changes['points'])} is more than the {figure(full_marks)} points"
            cure = "Write the mark in the config's points: `arena marks` scales it for the site."
            raise mistake(path, row.line, f"{said} that the grades give. {cure}")
        try:
            positions, is_own = find(row.id)
        except LookupError as why:
            raise mistake(path, row.line, str(why)) from None
        for position in positions:
            found[position].append(((is_own, bool(row.round)), row))
    return [_with(student, found[position], path) for position, student in enumerate(students)]


def _with(
    student: Enrolment, rows: list[tuple[tuple[bool, bool], Adjustment]], path: Path
) -> Enrolment:
    """Return a student with their adjustments applied.

    Each row comes with its weight, and the heavier row wins. A tie raises UsageError.
    """
    deciding: dict[str, tuple[object, Adjustment]] = {}
    for weight, row in sorted(rows, key=lambda each: each[0]):
        for field in row.changes:
            if field in deciding and deciding[field][0] == weight:
                said = f"line {deciding[field][1].line} also gives {field} for {student.name}."
                raise mistake(path, row.line, f"{said} Keep one of the two.")
            deciding[field] = weight, row
    changes = {field: row.changes[field] for field, (_, row) in deciding.items()}
    reason = " ".join(dict.fromkeys(row.reason for _, row in deciding.values() if row.reason))
    is_personal = any(is_own for (is_own, _), _ in rows)
    cleared = replace(student, points=None, excused_days=0, reason=reason, is_personal=is_personal)
    return replace(cleared, **changes)


def _finder(
    students: Sequence[Enrolment], roster: Sequence[Student]
) -> Callable[[str], tuple[list[int], bool]]:
    """Return a function that gives the positions of the students whom an id means.

    It also returns whether that is one student and not a team, and raises LookupError if unsure.
    """
    keys = {(each.id, each.name): {value for _, value in each.keys} for each in roster}
    listed = {(each.id, each.name) for each in students}
    # Someone who joined the roster after this round is known, but gets no adjustment in it.
    everyone = [
        *students,
        *(Enrolment(id, "" if id else name, None) for id, name in keys.keys() - listed),
    ]

    def labels(each: Enrolment) -> Iterator[tuple[str, str]]:
        yield from [("id", each.id), ("unpadded id", each.id.lstrip("0"))]
        yield from (("identifier", value) for value in keys.get((each.id, each.name), ()))
        yield from [("team", each.team), ("name", each.name)]

    index = defaultdict[tuple[str, str], list[int]](list)
    for position, student in enumerate(everyone):
        for kind, label in labels(student):
            if label:
                index[kind, label.casefold()].append(position)

    def find(id: str) -> tuple[list[int], bool]:
        typed = id.casefold().removeprefix("#")
        for kind in _MEANINGS:
            if positions := index.get(
                (kind, typed.lstrip("0") if kind == "unpadded id" else typed)
            ):
                if len(positions) > 1 and kind != "team":
                    raise LookupError(f"{id!r} fits several students. Write the id on the roster.")
                return positions, kind != "team"
        raise LookupError(
            f"no student or team has the id {shorten(id, 60)!r}. "
            "Copy it from gradebook.csv, or delete the row."
        )

    return find
