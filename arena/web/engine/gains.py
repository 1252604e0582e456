"""Measuring how much Elo each new version of a bot has gained over the previous version.

The previous version is rated alongside the current entrants, against the same opponents that the
new version has met. It first plays any of those matches that it has missed. Those extra matches do
not affect anyone's rank.
"""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from arena.league.plan import Schedule
from arena.reports.division import rounded
from arena.reports.model import Gap
from arena.standings import Standings
from arena.store.reader import Reader
from arena.store.records import Lineup
from arena.web.board import History, VersionRating
from arena.web.engine.division import LadderDivision
from arena.web.engine.field import LadderField
from arena.web.records.uploads import Upload

_MATCHES_TO_PLACE_A_RIVAL = 400


class VersionComparison(NamedTuple):
    """A pending comparison of a bot's active version with its previous accepted version."""

    bot: str
    earlier: int
    plan: Schedule
    """The schedule that takes the earlier version through the active version's line-ups."""
    showing: VersionRating
    """The active version's record, into which `measure` writes the gain."""
    matches: int
    final: bool


def comparisons_due(
    ladder: LadderDivision,
    field: LadderField,
    uploads: Mapping[str, list[Upload]],
    history: History,
) -> Iterator[VersionComparison]:
    """Yield a comparison with its previous version for each bot whose Elo gain needs measuring.

    The gain is measured each time that the active version's matches have doubled, and once more
    when all are played.
    """
    name, terms = ladder.division.name, ladder.terms
    played, unsettled = ladder.matches_by_bot(), ladder.unsettled()
    for bot in sorted(played.keys() & uploads.keys(), key=played.__getitem__):
        number, final = terms.versions[bot].number, bot not in unsettled
        showing = showing_of(history, bot, name, number)
        if showing.gain_is_final or not (final or played[bot] >= 2 * showing.gain_matches):
            continue
        before = [u for u in uploads[bot] if u.status == "accepted" and u.number < number]
        earlier = field.version(before[-1]) if before else None
        if earlier and name in field.tried([earlier])[bot].passed:
            then = dataclasses.replace(terms, versions={**terms.versions, bot: earlier})
            tables = {x.bots: x.deals.stop for x in ladder.lineups if bot in x.bots}
            plan = ladder.plan_with(then, tables)
            yield VersionComparison(bot, earlier.number, plan, showing, played[bot], final)


def showing_of(history: History, bot: str, division: str, version: int) -> VersionRating:
    """Return a bot version's rating record from `history`, adding an empty one if it has none."""
    return history.setdefault(bot, {}).setdefault(division, {}).setdefault(version, VersionRating())


def measure(store: Reader, ladder: LadderDivision, comparisons: list[VersionComparison]) -> None:
    """Compute how much Elo each compared bot has gained over its previous version.

    All the previous versions are rated in one fit. Each gain is written into its comparison's
    `showing` record.
    """
    division, compared = ladder.division, {each.bot for each in comparisons}
    enough = _MATCHES_TO_PLACE_A_RIVAL / division.matches_per_bot
    lines = [
        line.with_deals(line.deals[: 1 + int(enough * len(line.deals))])
        if compared.isdisjoint(line.bots)
        else line
        for line in ladder.lineups
    ]
    lines += [_as_earlier(x, each.bot) for each in comparisons for x in each.plan.standings.lineups]
    names = [*division.entrants, *(f"\t{bot}" for bot in compared)]
    ratings = Standings(store, division, names, lines).ratings
    for bot, earlier, _, showing, matches, final in comparisons:
        showing.gain_matches, showing.gain_is_final = matches, final
        if found := ratings.difference(names.index(bot), names.index(f"\t{bot}")):
            low, high = rounded(found.low, 1), rounded(found.high, 1)
            showing.gain = Gap(str(earlier), found.elo, low, high, found.significant, None)


def _as_earlier(line: Lineup, bot: str) -> Lineup:
    """Rename `bot` among the bots at one table, so that its earlier version is rated separately.

    Return the renamed copy. The new name starts with a tab, which no entrant's name can.
    """
    return replace(line, bots=tuple(f"\t{bot}" if name == bot else name for name in line.bots))
