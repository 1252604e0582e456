"""Matching a league's entries with its roster."""

from collections.abc import Callable

from arena.config.league import League
from arena.errors import UsageError
from arena.store.students import Enrolment
from arena.submissions import Field
from arena.submissions.students import owners, read_roster
from arena.text import listing, shorten


def enrol(league: League, field: Field, say: Callable[[str], None]) -> list[Enrolment] | None:
    """Each student with their entry. None without a roster."""
    if league.roster is None:
        return None
    if not league.roster.path.is_file():
        raise UsageError(
            f"{league.roster.where}: there is no roster at {league.roster.path}. "
            "Give its path from the config's folder."
        )
    roster = read_roster(league.roster.path)
    owner_of = owners(roster, field.sources, league.path.parent)
    expected = {grade.beats for grade in league.grades} | owner_of.keys()
    entries = (name for name, source in field.sources.items() if source != "house")
    if strays := shorten(listing(name for name in entries if name not in expected), 300):
        say(
            f"Not clearly one student's, and so not in the gradebook: {strays}. "
            "To give one to a student, put its name in the roster's column `alias`."
        )
    bot_of = {student.line: bot for bot, student in owner_of.items()}
    return [Enrolment(each.id, each.name, bot_of.get(each.line)) for each in roster]
