"""Matching a league's entries to the students on its roster."""

import re
from collections.abc import Callable

from arena.config.league import League
from arena.errors import UsageError
from arena.store.students import Enrolment
from arena.submissions import Field
from arena.submissions.students import owners, read_roster
from arena.text import listing, shorten


def enrol(league: League, field: Field, say: Callable[[str], None]) -> list[Enrolment] | None:
    """Return each student on the roster with their entry, or None if the league has no roster.

    Entries that cannot be matched to exactly one student are reported through `say`.
    """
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
            "The gradebook leaves out these entries, because each fits either no student on the "
            f"roster or several: {shorten(listing(strays), 300)}. Follow the advice that "
            "`arena import` printed, or put each entry's name in the roster's `alias` column."
        )
    bot_of = {student.line: bot for bot, student in owner_of.items()}
    unclaimed = {re.sub(r" \(\d+\)$", "", name) for name in strays}
    return [Enrolment(s.id, s.name, bot_of.get(s.line), s.name in unclaimed) for s in roster]
