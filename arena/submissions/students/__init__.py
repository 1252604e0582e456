"""Importing a class's work: reading its roster and download, and matching entries to students."""

from arena.submissions.students.importing import Imported, Outcome, import_work
from arena.submissions.students.owners import owners
from arena.submissions.students.roster import Student, read_roster

__all__ = ["Imported", "Outcome", "Student", "import_work", "owners", "read_roster"]
