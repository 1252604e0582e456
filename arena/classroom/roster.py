"""Reading the roster: the class list, as a spreadsheet or a course site saves it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from arena.classroom.lateness import UNKNOWN, Timing, timing_in
from arena.classroom.people import ADDRESS, ANONYMOUS, Key, Person, keys_of, spellings, without_ids
from arena.classroom.sheets import (
    Row,
    Sheet,
    check_not_rounded,
    headings_of,
    mistake,
    quoted_cells,
    read_sheet,
)
from arena.errors import UsageError
from arena.text import printable, shorten

_HEADINGS = {
    "id": "sisuserid idnumber studentid studentnumber studentno id matrikelnummer "
    "numérodidentification númerodeid userid canvasuserid sid orgdefinedid",
    "identifier": "identifier rosteridentifier identifiant identificador identificativo "
    "identificatie",
    "name": "fullname studentname student name vollständigername nomcomplet nombrecompleto naam "
    "nomecompleto volledigenaam",
    "first": "firstname givenname forename first vorname prénom nombre voornaam nome",
    "last": "lastname surname familyname last nachname nomdefamille nom apellidos achternaam "
    "cognome sobrenome",
    "mail": "emailaddress email mail emailadresse adressedecourriel direccióndecorreo",
    "account": "account githubusername github username sisloginid loginid login",
    "alias": "alias",
    "status": "status statut estado stato",
    "team": "team teamname",
    "group": "group groupe gruppe grupo gruppo groep",
    "role": "role roles rôle rôles rolle rollen rol",
}
"""The headings that each field's column may have, best first, in lower case and letters only."""
_KNOWN = {heading for names in _HEADINGS.values() for heading in names.split()}
_IDENTIFYING = ("id", "identifier", "mail", "account")
_NO_STUDENT = re.compile(r"(?i)points possible|student, test|test student|total:?")
_STAFF = re.compile(
    r"(?i)teach|instructor|lecturer|professor|tutor|grader|reader|observer|staff|admin|enseignant"
    r"|trainer|dozent|profesor|docent|\b(h?ta|owner)\b"
)
_NO_GROUP = re.compile(r"(?i)not a member of any group.*|member of more than one group.*|-")
_PARTICIPANT = re.compile(rf"(?:{ANONYMOUS}|teilnehmer\D*)(\d+)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Student(Person):
    """One row of the roster. Only `name`, `alias` and `team` may be shown to others."""

    id: str
    """The student's id as written, or failing that their email address, their account or ""."""
    account: str = ""
    alias: str = ""
    team: str = ""
    line: int = 0
    status: str = ""
    """The Status cell of a Moodle grading worksheet, such as "No submission", or else ""."""

    @property
    def timing(self) -> Timing:
        return timing_in(self.status) if self.status else UNKNOWN

    def lasting(self, *, has_namesake: bool) -> Person:
        """Return what a record of this student should keep, to find them on a later roster."""
        # A later roster may give a label or an alias to somebody else.
        keys = frozenset(key for key in self.keys if key[0] not in ("label", "alias"))
        return Person(self.name, keys, has_namesake)


class Roster(list[Student]):
    """The students of a roster in the file's order, with the table that they were read from."""

    def __init__(self, students: Sequence[Student], staff: Sequence[Student], sheet: Sheet) -> None:
        super().__init__(students)
        self.staff, self.sheet = staff, sheet

    def has(self, field: str) -> bool:
        """Return whether the roster has a column for a field, such as "group"."""
        return field in _fields_in(self.sheet.headings)

    @property
    def warning(self) -> str:
        """A warning that Arena found no column of ids, or "" if there is no need for one.

        It is needed when the roster has a column that Arena does not know, which may hold the ids.
        """
        path, header, headings, _ = self.sheet
        if any(map(self.has, _IDENTIFYING)) or {*headings} - {""} <= _KNOWN:
            return ""
        return printable(
            f"{path}:{header.line}: Arena found no id or account column among "
            f"{quoted_cells(header.cells)}, so it knows the students by their names alone. "
            "If one of these has their ids, call it `id`."
        )


def read_roster(path: Path) -> Roster:
    """Read a roster's CSV or .xlsx file.

    Raises UsageError, with the line and the fix, if the file is unreadable or ambiguous.
    """
    sheet = read_sheet(path, _is_header, "id,name")
    students, staff, teams = [], [], dict[str, str]()
    is_from_canvas = from_canvas(sheet)
    for row, record in sheet.records(_KNOWN):
        if is_from_canvas:
            if not record["id"]:  # as in the row Points Possible, in any language
                continue
            record |= {"canvasuserid": record["id"]}
        if "endoflineindicator" in sheet.headings:  # Brightspace puts # before ids and accounts
            record = {heading: cell.removeprefix("#") for heading, cell in record.items()}
        role = " ".join(_field(record, "role"))
        if _STAFF.search(role) and "student" not in role.lower():
            with suppress(UsageError):
                staff.append(_student(path, row.line, record))
        elif not any(map(_NO_STUDENT.fullmatch, record.values())):
            student = _student(path, row.line, record)
            team = teams.setdefault(student.team.casefold(), student.team)
            students.append(replace(student, team=team))
    if not students:
        raise mistake(path, sheet.header.line, "it lists no students. Add a row for each.")
    _check(path, students)
    return Roster(students, staff, sheet)


def from_canvas(sheet: Sheet) -> bool:
    """Return whether a roster is Canvas's gradebook."""
    has_points = any("Points Possible" in row.cells for row in sheet.body[:3])
    return "id" in sheet.headings and (has_points or "sisloginid" in sheet.headings)


def _field(row: Mapping[str, str], field: str) -> list[str]:
    """Return a row's non-empty values for a field of `_HEADINGS`, the best column first."""
    return [row[heading] for heading in _HEADINGS[field].split() if row.get(heading)]


def _fields_in(headings: Sequence[str]) -> set[str]:
    return {field for field in _HEADINGS if _field(dict.fromkeys(headings, "x"), field)}


def _is_header(rows: list[Row], position: int) -> bool:
    headings = headings_of(rows[position])
    found = _fields_in(headings)
    if headings in (["name"], ["username"]):
        return all(len(row.cells) == 1 for row in rows)
    if found == {"account"}:
        return "endoflineindicator" in headings
    below = rows[position + 1].cells[0] if position + 1 < len(rows) else ""
    is_named = not found.isdisjoint({"name", "last", "identifier", "account"})
    return len(found) > 1 and (is_named or bool(_PARTICIPANT.fullmatch(below)))


def _name(row: Mapping[str, str]) -> str:
    """Return a student's full name, first name first, from whichever columns the row has."""
    first, last, whole = (_field(row, field)[:1] for field in ("first", "last", "name"))
    if first and (last or "name" in row):  # beside a first name, "Name" means surname
        return (
            whole[0]
            if whole and first[0] in whole[0].split()
            else " ".join(first + (last or whole))
        )
    if "githubusername" in row:  # prefer the teacher's label to the student's GitHub profile
        labels = [each for each in _field(row, "identifier") if not re.search(r"[\d@]", each)]
        full = [each for each in labels if " " in each]
        whole = [*full, *whole, *labels, *_field(row, "account"), *_field(row, "identifier")]
    name = next(iter(whole + first + last), "")
    return " ".join(reversed(re.split(" ?, ?", name))).strip() if name.count(",") == 1 else name


def _student(path: Path, line: int, row: Mapping[str, str]) -> Student:
    numbers = _field(row, "id") + _field(row, "identifier")
    accounts, mails = _field(row, "account"), _field(row, "mail")
    alias = row.get("alias", "")
    for number in numbers:
        check_not_rounded(path, line, number)
    participants = list(filter(_PARTICIPANT.fullmatch, numbers))
    if not (name := _name(row) or next(iter(participants + accounts), "")):
        raise mistake(path, line, "this row has no name. Add it, or delete the row.")
    keys: set[Key] = set()
    for value in numbers + mails:
        if participant := _PARTICIPANT.fullmatch(value):
            keys |= keys_of(["moodle"], participant[1])
        else:
            keys |= keys_of(["mail" if ADDRESS.fullmatch(value) else "id", "label"], value)
    for account in accounts:
        keys |= keys_of(["account", "label"], account)
    if {"sisuserid", "sisloginid", "canvasuserid"} & row.keys():
        keys |= keys_of(["canvas"], row.get("canvasuserid") or row.get("id", ""))
    if alias != without_ids(alias, keys):
        raise mistake(path, line, "an alias is shown to all, and this one holds an id. Change it.")
    # Moodle's worksheet has groups only for group work. Elsewhere, a group may be a tutor's class.
    groups = [
        each for each in _field(row, "group") if participants and not _NO_GROUP.fullmatch(each)
    ]
    status = _field(row, "status")
    return Student(
        name,
        frozenset(keys | keys_of(["alias"], alias)),
        id=next(iter(numbers + mails + accounts), ""),
        account=next(iter(accounts), ""),
        alias=alias,
        team=next((each for each in _field(row, "team") + groups if each != "-"), ""),
        line=line,
        status=status[0] if status and participants else "",
    )


def _check(path: Path, students: Sequence[Student]) -> None:
    """Raise UsageError if two rows share an id, account or alias, or could be confused."""
    names = {form: student for student in students for form in spellings(student.name)}
    seen: dict[tuple[str, str], Student] = {}
    for student in students:
        marks = {"id": student.id, "account": student.account, "alias": student.alias}
        for kind, value in (marks if student.id else marks | {"name": student.name}).items():
            first = seen.setdefault((kind, value.casefold()), student) if value else student
            if kind == "alias" and first is student:
                first = names.get(re.sub(r"\W|_", "", value.casefold()), student)
            if first is not student:
                cure = "Give each an id." if kind == "name" else "Change one, or delete a row."
                said = f"the {kind} {shorten(value, 60)!r} is also on line {first.line}."
                raise mistake(path, student.line, f"{said} {cure}")
