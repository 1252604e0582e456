"""Rank a division: each bot's Elo and rank, and the gaps between bots, all with intervals."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from arena.rating._centre import centre, check_anchor, main_group
from arena.rating._covariance import covariance, half_widths
from arena.rating._evidence import Evidence
from arena.rating._graph import groups
from arena.rating._luck import fit_results
from arena.rating._pairs import count_matches
from arena.rating._results import Results
from arena.rating._scale import CENTRE_ELO, ELO_PER_STRENGTH, ERROR_RATE, LEVEL, Floats, Ints
from arena.rating._selection import selection_stretch

OpenReason = Literal[
    "no_matches",
    "one_cluster",  # the bot, or the anchor, played one deal or line-up: luck cannot be gauged
    "never_wins",  # the bot or its group took no point from some bot at the centre
    "never_loses",  # the bot or its group gave no point to one; a bot may be in both cases
    "anchor_never_wins",  # the anchor may be any distance below, so `high` is open
    "anchor_never_loses",  # the anchor may be any distance above, so `low` is open
]

# The factors by which `matches_to_separate` tries growing the league, up to about a million.
GROWTHS = 1.05 ** np.arange(1, 284)


@dataclass(frozen=True)
class BotRating:
    """One entrant's Elo and rank, with their intervals. The figures are None if it has not played.

    Attributes:
        part: The index of its group in `Ratings.parts`. Elo and ranks compare only within a part.
        low, high: The 95% interval of its Elo; None for a side that the results cannot bound.
        low_open, high_open: The reason why that side is None.
        rank: Its rank, from 1. Tied bots share the better rank.
        rank_low, rank_high: The best and the worst rank that the results allow.
    """

    matches: int = 0
    part: int | None = None
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    low_open: OpenReason | None = None
    high_open: OpenReason | None = None
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None


@dataclass(frozen=True)
class Difference:
    """One bot's lead over another in Elo, with a 95% interval. An unbounded side is None."""

    elo: float
    low: float | None
    high: float | None

    @property
    def significant(self) -> bool:
        """Whether the lead is statistically significant, that is, its interval excludes 0."""
        return (self.low is not None and self.low > 0) or (self.high is not None and self.high < 0)


@dataclass(frozen=True)
class Ratings:
    """The ranking of one division.

    Attributes:
        bots: Each entrant's rating, indexed by the entrant's number.
        parts: The groups of entrants that chains of matches link, largest first. Each is listed
            from its best bot down, and no match links two groups.
        anchor: The entrant pinned at 1500; None if none was asked for or it has no match.
    """

    bots: tuple[BotRating, ...]
    parts: tuple[tuple[int, ...], ...]
    anchor: int | None
    evidence: Evidence = field(repr=False, compare=False)

    def difference(self, bot: int, other: int) -> Difference | None:
        """Return `bot`'s Elo lead over `other`, or None if no chain of matches links them."""
        if self.bots[bot].part is None or self.bots[bot].part != self.bots[other].part:
            return None
        if bot == other:
            return Difference(0.0, 0.0, 0.0)
        contrast, clusters = self.evidence.gaps(np.array([bot]), np.array([other]))
        (gap,), (low,), (high,) = self.evidence.intervals(contrast, clusters)
        scored_on = self.evidence.fitted.scored_on
        has_low = clusters[0] > 1 and scored_on[bot, other]
        has_high = clusters[0] > 1 and scored_on[other, bot]
        return Difference(
            elo=float(gap * ELO_PER_STRENGTH),
            low=float(low * ELO_PER_STRENGTH) if has_low else None,
            high=float(high * ELO_PER_STRENGTH) if has_high else None,
        )

    def matches_to_separate(self, bot: int, other: int) -> int | None:
        """Estimate how many more matches each of two bots needs for their gap to be significant.

        This assumes that the gap stays as it is. Return 0 if it is significant already, and None if
        there is no gap, or no interval, to estimate from.
        """
        difference = self.difference(bot, other)
        if difference is None:
            return None
        if difference.significant:
            return 0
        if (difference.low if difference.elo > 0 else difference.high) is None:
            return None
        contrast, counted = self.evidence.gaps(np.array([bot]), np.array([other]))
        lead = contrast if difference.elo > 0 else -contrast
        variances = self.evidence.variances_below(lead, counted) / GROWTHS
        clusters = (counted * GROWTHS).astype(np.int64)
        widths = half_widths(variances, clusters, ERROR_RATE) * ELO_PER_STRENGTH
        enough = GROWTHS[widths < abs(difference.elo)]
        played = min(self.bots[bot].matches, self.bots[other].matches)
        return math.ceil((enough[0] - 1) * played) if len(enough) else None


def rate(results: Results, anchor: int | None = None, *, winners_curse: bool = False) -> Ratings:
    """Fit a division's Elo ratings by Bradley-Terry, with cluster-robust 95% intervals.

    The bot `anchor` is pinned at 1500. Without an anchor, the well-measured bots average 1500.
    `winners_curse` lowers the leaders' lower bounds, to allow for the luck that put them first.
    """
    check_anchor(anchor, results.bots)
    fitted = fit_results(results)
    evidence = Evidence(fitted, *covariance(results, fitted))
    matches = count_matches(results)
    bots = [BotRating(low_open="no_matches", high_open="no_matches")] * results.bots
    parts = []
    for number, part in enumerate(groups(fitted.connected)):
        lines = _rate_part(evidence, part, number, anchor, matches, winners_curse)
        for bot, line in lines.items():
            bots[bot] = line
        parts.append(tuple(bot for _, bot in sorted((bots[bot].rank, bot) for bot in lines)))
    anchored = anchor is not None and bots[anchor].part is not None
    return Ratings(tuple(bots), tuple(parts), anchor if anchored else None, evidence)


def unrated(results: Results) -> Ratings:
    """Return ratings that give each bot's number of matches and no Elo, as for a knockout."""
    nothing = Results(results.bots, results.tables[:0], results.places[:0], results.clusters[:0])
    bots = tuple(BotRating(int(matches)) for matches in count_matches(results))
    return replace(rate(nothing), bots=bots)


def ranks(figures: Floats) -> Ints:
    """Rank the figures from 1 for the highest. Equal figures share the better rank."""
    higher: Ints = (figures > figures[:, None] + LEVEL).sum(axis=1)
    return 1 + higher


def _rate_part(
    evidence: Evidence,
    part: Ints,
    number: int,
    anchor: int | None,
    matches: Ints,
    winners_curse: bool,
) -> dict[int, BotRating]:
    """Return the rating of each bot in `part`, a group of bots that chains of matches link."""
    fitted = evidence.fitted
    core = centre(fitted, part, anchor)
    elos, lows, highs = CENTRE_ELO + ELO_PER_STRENGTH * _gaps_from_centre(evidence, part, core)
    if winners_curse:
        lows = elos - (elos - lows) * selection_stretch(evidence, part)
    places = ranks(fitted.strengths[part])
    # Each bot is tested against every rival at once.
    beats = evidence.surely_above(part, ERROR_RATE / (len(part) - 1))
    # Blame the anchor for an unbounded side if the main group of bots would have bounded it.
    field_at_large = main_group(fitted, part)
    lines = {}
    for index, bot in enumerate(part.tolist()):
        low_open: OpenReason | None = None
        high_open: OpenReason | None = None
        if math.isinf(lows[index]):
            low_open = high_open = "one_cluster"
        else:
            if not fitted.scored_on[bot, core].all():
                wins_elsewhere = fitted.scored_on[bot, field_at_large].all()
                low_open = "anchor_never_loses" if wins_elsewhere else "never_wins"
            if not fitted.scored_on[core, bot].all():
                loses_elsewhere = fitted.scored_on[field_at_large, bot].all()
                high_open = "anchor_never_wins" if loses_elsewhere else "never_loses"
        lines[bot] = BotRating(
            matches=int(matches[bot]),
            part=number,
            elo=float(elos[index]),
            low=None if low_open else float(lows[index]),
            high=None if high_open else float(highs[index]),
            low_open=low_open,
            high_open=high_open,
            rank=int(places[index]),
            rank_low=1 + int(beats[:, index].sum()),
            rank_high=len(part) - int(beats[index].sum()),
        )
    return lines


def _gaps_from_centre(evidence: Evidence, part: Ints, core: Ints) -> Floats:
    """Return how far each bot in `part` is rated above the mean of the reference bots `core`.

    The three rows are the gaps in log-odds, their lower 95% bounds and their upper bounds.
    """
    contrasts = np.eye(len(evidence.clusters))[part]
    contrasts[:, core] -= 1 / len(core)
    clusters = np.minimum(evidence.clusters[part], evidence.clusters[core].max())
    figures = evidence.intervals(contrasts, clusters)
    if len(core) == 1:
        figures[:, part == core[0]] = 0.0
    return figures
