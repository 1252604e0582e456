"""`house_code: forbidden`. A league, a check and an upload all ask here, so that they agree."""

from collections.abc import Iterable
from pathlib import Path

from arena.config.league import League
from arena.copying.cache import Cache
from arena.copying.reading import read_entry
from arena.plugins.entrant import Entrant


def why_forbidden(
    league: League, entrant: Entrant, submissions: Path, cache: Cache | None = None
) -> str | None:
    """The reason and the cure, if the league excludes this entry for house code. It runs no code.

    `submissions` is the folder that holds its frozen copy.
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


def forbidden(league: League, entrants: Iterable[Entrant], submissions: Path) -> dict[str, str]:
    """`why_forbidden` by name, for entries frozen in a results folder, which keeps the cache."""
    with Cache(submissions.parent) as cache:
        reasons = {e.name: why_forbidden(league, e, submissions, cache) for e in entrants}
    return {name: reason for name, reason in reasons.items() if reason}
