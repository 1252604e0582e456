"""Reading the roster: the class list, as a spreadsheet, Moodle, Canvas or Classroom saves it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.classroom.people import ADDRESS, Key, Person, keys_of, spellings, without_ids
from arena.classroom.sheets import Rows, mistake, readings
from arena.files.decoding import UNREADABLE
from arena.text import shorten

MOST_STUDENTS = 5000
_HEADINGS = {
    "id": "sisuserid idnumber studentid studentnumber studentno id matrikelnummer "
    "numérodidentification númerodeid userid canvasuserid",
    "identifier": "identifier rosteridentifier",
    "name": "fullname studentname student name vollständigername nomcomplet nombrecompleto naam",
    "first": "firstname givenname forename first vorname prénom nombre voornaam",
    "last": "lastname surname familyname last nachname nomdefamille nom apellidos achternaam",
    "mail": "emailaddress email mail emailadresse adressedecourriel direccióndecorreo",
    "account": "account githubusername github username sisloginid loginid login",
    "alias": "alias",
    "status": "status",
}
"""The headings that each field's column may have, best first, in lower case and letters only."""
_NO_STUDENT = re.compile(r"(?i)points possible|student, test|test student|total:?")
_UNREADABLE = re.compile(f"[\\x01-\\x08\\ud800-\\udfff{UNREADABLE}]")
_PARTICIPANT = re.compile(r"(?i)(?:participante? ?|teilnehmer\D*|deelnemer ?)(\d+)")


@dataclass(frozen=True, kw_only=True)
class Student(Person):
    """One row of the roster. Only `name` and `alias` may be shown to others."""

    id: str
    """The student's id as written, or failing that their email address, their account or ""."""
    account: str = ""
    alias: str = ""
    line: int = 0
    late: bool = False
    """Whether the roster, if it is a Moodle grading worksheet, marks the student's work late."""

    def lasting(self, *, has_namesake: bool) -> Person:
        """Return what a record of this student should keep, to find them on a later roster."""
        # A later roster may give a label or an alias to somebody else.
        keys = frozenset(key for key in self.keys if key[0] not in ("label", "alias"))
        return Person(self.name, keys, has_namesake)


def read_roster(path: Path) -> list[Student]:
    """Read a roster's CSV file, and return its students in the file's order.

    Raises UsageError, with the line and the fix, if the file is unreadable or ambiguous.
    """
    for rows in readings(path):
        for position, (_, cells) in enumerate(rows[:50]):
            headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
            if _is_header(headings, rows):
                students = _students(path, headings, rows[position:])
                _check(path, students)
                return students
    raise mistake(path, 1, "no row names the columns. Begin with the line: id,name")


def _field(row: Mapping[str, str], field: str) -> list[str]:
    """Return a row's non-empty values for a field of `_HEADINGS`, the best column first."""
    return [row[heading] for heading in _HEADINGS[field].split() if row.get(heading)]


def _is_header(headings: Sequence[str], rows: Rows) -> bool:
    found = {field for field in _HEADINGS if _field(dict.fromkeys(headings, "x"), field)}
    is_a_list = headings == ["name"] and all(len(cells) == 1 for _, cells in rows)
    return is_a_list or (len(found) > 1 and not found.isdisjoint({"name", "last", "identifier"}))


def _students(path: Path, headings: Sequence[str], rows: Rows) -> list[Student]:
    """Parse `rows`, of which the first is the header, skipping rows that are not students."""
    (top, header), *body = rows
    known = {heading for names in _HEADINGS.values() for heading in names.split()}
    for heading, cell in zip(headings, header, strict=True):
        if heading in known and headings.count(heading) > 1:
            raise mistake(path, top, f"two columns are called {cell!r}. Rename one.")
    if len(body) > MOST_STUDENTS:
        raise mistake(path, None, f"it has more than {MOST_STUDENTS:,} rows. Split the class.")
    students = []
    for line, cells in body:
        if cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        row = {h: cell for h, cell in zip(headings, cells, strict=False) if h in known}
        if any(cells[len(headings) :]):
            cure = 'Put quotes round a name with a comma in it, as in "Lee, Ann".'
            raise mistake(path, line, f"this row has more cells than the header. {cure}")
        if any("\n" in cell for cell in row.values()):
            cure = "Remove it, or close the cell's quotes."
            raise mistake(path, line, f"a cell has a line break. {cure}")
        if garbled := next(filter(_UNREADABLE.search, row.values()), None):
            said = f"{shorten(garbled, 60)!r} has an unreadable letter."
            raise mistake(path, line, f"{said} Save the file as CSV UTF-8.")
        if {"sisloginid", "id"} <= {*headings} and not row.get("id"):
            continue  # Canvas's "Points Possible" row, in any language
        if any(row.values()) and not any(map(_NO_STUDENT.fullmatch, row.values())):
            students.append(_student(path, line, dict.fromkeys({*headings} & known, "") | row))
    if not students:
        raise mistake(path, top, "it lists no students. Add a row for each.")
    return students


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
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", number, re.IGNORECASE):
            cure = "Format the column as text, and enter the ids again."
            raise mistake(path, line, f"a spreadsheet has rounded the id to {number}. {cure}")
    if not (name := _name(row)):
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
    return Student(
        name,
        frozenset(keys | keys_of(["alias"], alias)),
        id=next(iter(numbers + mails + accounts), ""),
        account=next(iter(accounts), ""),
        alias=alias,
        line=line,
        late=re.search(r"(?i)\b(late|zu spät|en retard)\b", row.get("status", "")) is not None,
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
