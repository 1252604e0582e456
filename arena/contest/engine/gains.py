"""Measuring how much Elo each new version of a bot has gained over the version that it replaced.

The previous version is rated alongside the current entrants, against the same opponents that the
new version has met. It first plays any of those matches that it has missed. Those extra matches do
not affect anyone's rank.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from arena.contest.board import History, VersionRating
from arena.contest.engine.division import LadderDivision
from arena.contest.engine.field import LadderField
from arena.contest.records.uploads import Upload
from arena.reports.division import rounded
from arena.reports.model import Gap
from arena.standings import Standings
from arena.store.reader import Reader
from arena.store.records import Lineup, Version

_MATCHES_TO_PLACE_A_RIVAL = 400


class VersionComparison(NamedTuple):
    """A pending comparison of a bot's active version with the version that it replaced."""

    bot: str
    earlier: int
    catching_up: LadderDivision
    """The schedule that takes the earlier version through the active version's line-ups."""
    rating: VersionRating
    """The active version's record, into which `measure` writes the gain."""
    matches: int
    final: bool

    @property
    def is_played(self) -> bool:
        """Whether the earlier version has had all its matches, or a strike-out has ended them."""
        return not self.catching_up.unsettled() or bool(self.catching_up.schedule.exclusions())


def comparisons_due(
    ladder: LadderDivision, field: LadderField, previous: Mapping[str, Upload], history: History
) -> Iterator[VersionComparison]:
    """Yield a comparison with its `previous` version for each bot whose gain needs measuring.

    The gain is measured each time that the active version's matches have doubled, and once more
    when all are played.
    """
    name, played, unsettled = ladder.division.name, ladder.matches_by_bot(), ladder.unsettled()
    for bot in sorted(played.keys() & previous.keys(), key=played.__getitem__):
        rating = rating_of(history, bot, name, ladder.inputs.versions[bot].number)
        final, number = bot not in unsettled, previous[bot].number
        if rating.gain_is_final or not (final or played[bot] >= 2 * rating.gain_matches):
            continue
        field.qualify(entrants := field.entry(previous[bot]).entrants)
        result = field.result(entrants[0]) if entrants else None
        if result and name in result.passed:
            catching_up = ladder.as_played_by(Version(entrants[0], number), result.passed[name])
            yield VersionComparison(bot, number, catching_up, rating, played[bot], final)
        else:
            rating.gain_is_final = True  # there is nothing to compare it with


def rating_of(history: History, bot: str, division: str, version: int) -> VersionRating:
    """Return a bot version's rating record from `history`, adding an empty one if it has none."""
    return history.setdefault(bot, {}).setdefault(division, {}).setdefault(version, VersionRating())


def measure(store: Reader, ladder: LadderDivision, comparisons: list[VersionComparison]) -> None:
    """Compute how much Elo each compared bot has gained over its previous version.

    All the previous versions are rated in one fit. Each gain is written into its comparison's
    `rating` record.
    """
    division, compared = ladder.division, {each.bot for each in comparisons}
    enough = _MATCHES_TO_PLACE_A_RIVAL / division.matches_per_bot
    lines = [
        line.with_deals(line.deals[: 1 + int(enough * len(line.deals))])
        if compared.isdisjoint(line.bots)
        else line
        for line in ladder.lineups
    ]
    lines += [_as_earlier(x, each.bot) for each in comparisons for x in each.catching_up.lineups]
    names = [*division.entrants, *(f"\t{bot}" for bot in compared)]
    ratings = Standings(store, division, names, lines).ratings
    for bot, earlier, _, rating, matches, final in comparisons:
        rating.gain_matches, rating.gain_is_final = matches, final
        if found := ratings.difference(names.index(bot), names.index(f"\t{bot}")):
            low, high = rounded(found.low, 1), rounded(found.high, 1)
            rating.gain = Gap(str(earlier), found.elo, low, high, found.significant, None)


def _as_earlier(line: Lineup, bot: str) -> Lineup:
    """Rename `bot` among the bots at one table, so that its earlier version is rated separately.

    Return the renamed copy. The new name starts with a tab, which no entrant's name can.
    """
    return replace(line, bots=tuple(f"\t{bot}" if name == bot else name for name in line.bots))
