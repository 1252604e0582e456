"""Matching a league's entries with its roster."""

import re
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
    strays = [n for n, source in field.sources.items() if source != "house" and n not in expected]
    if strays:
        say(
            f"Not clearly one student's, so in no row: {shorten(listing(strays), 300)}. "
            "Do as `arena import` said, or put an entry's name in the roster's column `alias`."
        )
    bot_of = {student.line: bot for bot, student in owner_of.items()}
    unclaimed = {re.sub(r" \(\d+\)$", "", name) for name in strays}
    return [Enrolment(s.id, s.name, bot_of.get(s.line), s.name in unclaimed) for s in roster]
