"""What each course site does with an uploaded file, written from its source or its manual.

Nothing here uses Arena. Each function asserts what the site demands, and returns what it saves.
"""

import csv
import io
import re


def _rows(text):
    return list(csv.reader(io.StringIO(text, newline=""), strict=True))


def moodle_grades(text, most, headings=("Identifier", "Grade", "Last modified (grade)")):
    """From mod/assign/feedback/offline. Returns the grades by participant number."""
    header, *rows = _rows(text)
    identifier, grade, _ = map(header.index, headings)
    assert all(len(row) == len(header) for row in rows)
    return {
        int(row[identifier][len("Participant") :]): float(row[grade])
        for row in rows
        if row[grade] not in ("", "0") and 0 <= float(row[grade]) <= most  # both are false in PHP
    }


def moodle_feedback(files, numbers):
    """From mod/assign/feedback/file/importziplib.php. Returns the text by participant or group."""
    found = {}
    for path, text in files.items():
        folder, name = path.split("/")
        _, number, *plugin = folder.split("_")
        assert plugin == ["assignsubmission", "file"] and name[0] not in ".~"
        assert int(number) in numbers and int(number) not in found
        found[int(number)] = text
    return found


def canvas_grades(text):
    """From lib/gradebook_importer.rb. Returns the scores by assignment id, and then by user id."""
    header, *rows = _rows(text)
    assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
    section = 2 + sum(bool(re.match(r"SIS |Integration ID|Root Account", cell)) for cell in header)
    assert "Section" in header[section]
    students = [row for row in rows if "Points Possible" not in row[0]]
    return {
        int(re.fullmatch(r".* \((\d+)\)", heading)[1]): {
            int(row[1]): float(row[at]) for row in students if row[at]
        }
        for at, heading in enumerate(header)
        if at > section
    }


def canvas_feedback(files, attachments):
    """From infer_comment_context_from_filename. `attachments` has each user's attachment ids."""
    found = {}
    for name, text in files.items():
        user, attachment = [int(part) for part in name.split("_") if part.isdigit()][:2]
        assert attachment in attachments[user] and not name.split("_")[-1].startswith("link")
        found[user] = text
    return found


def blackboard_grades(text):
    """From the Grade Center's help on working offline. Returns scores by column id and username."""
    header, *rows = _rows(text)
    username = header.index("Username")
    known = {"Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"}
    return {
        int(heading.rpartition("|")[2]): {row[username]: float(row[at]) for row in rows if row[at]}
        for at, heading in enumerate(header)
        if heading not in known
    }


def brightspace_grades(text):
    """From the help on importing grades. Returns the scores by grade item and OrgDefinedId."""
    header, *rows = _rows(text)
    assert header[0] in ("OrgDefinedId", "Username") and header[-1] == "End-of-Line Indicator"
    assert all(row[-1] == "#" and len(row) == len(header) for row in rows)
    return {
        heading.partition(" Points Grade")[0]: {
            row[0].removeprefix("#"): float(row[at]) for row in rows if row[at]
        }
        for at, heading in enumerate(header)
        if " Points Grade" in heading
    }
