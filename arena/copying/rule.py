"""The `house_code: forbidden` rule, which excludes entries that play by the house expert.

A league run, `arena check` and an upload all apply the rule through this module, so they agree.
"""

from collections.abc import Iterable
from pathlib import Path

from arena.config.league import League
from arena.copying.cache import Cache
from arena.copying.reading import read_entry
from arena.plugins.entrant import WITHHELD, Entrant, Reason


def why_forbidden(
    league: League, entrant: Entrant, submissions: Path, cache: Cache | None = None
) -> str | None:
    """Return why the league excludes this entry for using the house expert, or None if it does not.

    The reason includes the cure. `submissions` is the folder that holds the entry's frozen copy.
    None of the entry's code is run.
    """
    if league.house_code == "allowed" or entrant.plugin.kind == "house":
        return None
    found = read_entry(entrant.plugin, submissions, cache or Cache()).house_code
    if not (found and found.certain):
        return None
    return (
        f"This league has `house_code: forbidden`, and {found.evidence}. "
        "Choose moves with code of your own. To practise against the expert, use `arena compare`."
    )


def forbidden(league: League, entrants: Iterable[Entrant], submissions: Path) -> dict[str, Reason]:
    """Return the reason, by name, for each entrant that is excluded for using the house expert.

    `submissions` must be in a results folder, since the cache is kept in its parent.
    """
    with Cache(submissions.parent) as cache:
        reasons = {e.name: why_forbidden(league, e, submissions, cache) for e in entrants}
    return {name: Reason("house code", WITHHELD, why) for name, why in reasons.items() if why}
