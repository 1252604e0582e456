"""Building one division's summary from its tallied matches and its ratings."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from arena import rating
from arena.formats import format_of
from arena.reports.featured import choose_featured
from arena.reports.model import DivisionSummary, FaultGroup, Gap, Meeting, Prizes, Share, Standing
from arena.standings import Standings
from arena.standings.tally import Tally


def rounded(figure: float | None, digits: int) -> float | None:
    """Round a figure to a plain float, passing None through."""
    return None if figure is None else round(float(figure), digits) + 0.0  # never -0.0


def summarise_division(
    standings: Standings, versions: Mapping[str, int], display_name: Callable[[str], str]
) -> DivisionSummary:
    """Return everything that the reports show about one division, apart from a cup's bracket.

    `display_name` maps a bot's name to the name to show, such as an alias.
    """
    division, tally, format = standings.division, standings.tally, format_of(standings.division)
    adaptive = division.design == "adaptive"
    names, ranks = [display_name(name) for name in tally.names], format.ranks(standings)
    if format.is_rated:
        ratings = standings.ratings
        snapshots = rating.settling(
            tally.evidence, _sampling_order(tally, adaptive), ratings.anchor
        )
        cycles = rating.cycles(tally.evidence)
    else:
        ratings, snapshots, cycles = rating.unrated(tally.results), [], []

    def position(bot: int) -> tuple[bool, int, int, str]:
        # A bot with no rank comes last in a league, but in an unfinished cup it is still in.
        is_behind = (ranks[bot] is None) == format.is_rated
        return is_behind, ratings.bots[bot].part or 0, ranks[bot] or 0, names[bot]

    playing = set(division.seeds if format.has_draw else tally.names)
    order = sorted((bot for bot, name in enumerate(tally.names) if name in playing), key=position)
    ranking = _standings(tally, ratings, snapshots, names, versions, order, ranks)
    chasers = (_gap(tally, ratings, names, order[0], other) for other in order[1:])
    repeats = (len(tally.deals) - len(tally.counted)) * division.players * format.is_rated
    settled = division.settled and not repeats  # the format counted every match
    return DivisionSummary(
        name=division.name,
        game=tally.game,
        players=division.players,
        rules=division.rules,
        score=division.score,
        design=division.design,
        depends_on_history=division.inherited or division.redealt,
        luck="adjusted" if division.luck else "raw",
        prizes=Prizes(division.prizes, division.margin, settled) if adaptive else None,
        opponents=tuple(
            sorted(display_name(name) for name in division.opponents if name in tally.names)
        ),
        anchor=None if ratings.anchor is None else names[ratings.anchor],
        scheduled=standings.scheduled,
        matches=len(tally.deals) * division.players,
        decisions=int(tally.totals[:, 0].sum()),
        digest=tally.digest,
        ranking=ranking,
        chasers=tuple(gap for gap in chasers if gap),
        seats=_seat_shares(tally),
        cycles=tuple(tuple(names[bot] for bot in loop) for loop in cycles),
        checkpoints=tuple(snapshot.matches for snapshot in snapshots),
        featured=choose_featured(tally, ratings, order, display_name),
        repeats=repeats,
    )


def _standings(
    tally: Tally,
    ratings: rating.Ratings,
    snapshots: Sequence[rating.Snapshot],
    names: Sequence[str],
    versions: Mapping[str, int],
    order: Sequence[int],
    ranks: Sequence[int | None],
) -> tuple[Standing, ...]:
    """Return each bot's row of the ranking, in the given order of bots."""
    met = rating.head_to_head(tally.results)
    wins = np.zeros(len(names), dtype=np.int64)
    np.add.at(wins, tally.tables, (tally.results.places == 1).sum(axis=1, dtype=np.int8))
    played = np.bincount(tally.tables.ravel(), minlength=len(names)) * tally.results.seats
    leads = {bot: _gap(tally, ratings, names, bot, below) for bot, below in pairwise(order)}

    def standing(bot: int) -> Standing:
        line = ratings.bots[bot]
        decisions, microseconds = tally.totals[bot, :2].tolist()
        points, matches = met.points[bot].tolist(), met.matches[bot].tolist()
        return Standing(
            bot=names[bot],
            version=versions[tally.names[bot]],
            rank=ranks[bot],
            rank_low=line.rank_low,
            rank_high=line.rank_high,
            elo=rounded(line.elo, 1),
            low=rounded(line.low, 1),
            high=rounded(line.high, 1),
            open_reasons=tuple(sorted({why for why in (line.low_open, line.high_open) if why})),
            group=None if line.part is None else line.part + 1,
            matches=int(played[bot]),
            wins=int(wins[bot]),
            move_ms=rounded(microseconds / 1000 / decisions, 4) if decisions else None,
            style=_style(tally, bot),
            meetings={
                names[other]: Meeting(round(points[other] / matches[other], 4), matches[other])
                for other in order
                if matches[other]
            },
            fault_groups=_fault_groups(tally, bot),
            lead=leads.get(bot),
            history=tuple(rounded(snapshot.elo[bot], 1) for snapshot in snapshots),
        )

    return tuple(map(standing, order))


def _sampling_order(tally: Tally, weighted: bool) -> NDArray[np.intp]:
    """Order a division's results so that every prefix is a fair sample of the whole.

    This is for the plot of Elo against matches played. It returns indices of deals (sets of dice):
    the first deal of every group of bots, then every second deal, and so on. Weighted deals are
    fair only in their own proportions, so they are just shuffled.
    """
    deals = tally.deals[tally.counted]
    scattered = np.arange(len(deals), dtype=np.uint32) * np.uint32(2654435769)
    return np.argsort(scattered) if weighted else np.lexsort((scattered, deals))


def _gap(
    tally: Tally, ratings: rating.Ratings, names: Sequence[str], bot: int, other: int
) -> Gap | None:
    """Return one bot's lead in Elo over another, or None if their ratings cannot be compared."""
    found = ratings.difference(bot, other)
    if found is None:
        return None
    is_repeating = tally.evidence is not tally.results  # more matches would be more repeats
    more = 0 if found.significant else ratings.matches_to_separate(bot, other)
    return Gap(
        names[other],
        round(found.elo, 1) + 0.0,
        rounded(found.low, 1),
        rounded(found.high, 1),
        found.significant,
        None if more and is_repeating else more,
    )


def _style(tally: Tally, bot: int) -> dict[str, float | None]:
    """Return a bot's value for each of the game's style statistics. None where there is no data."""
    counts = dict(zip(tally.game.counters, tally.totals[bot, 2:].tolist(), strict=True))
    return {
        s.key: round(counts[s.count] / counts[s.out_of], 4) if counts[s.out_of] else None
        for s in tally.game.statistics
    }


def _fault_groups(tally: Tally, bot: int) -> tuple[FaultGroup, ...]:
    groups = (
        FaultGroup(found.count, found.example, found.match.id, mixed=wording is None)
        for alike in tally.faults[bot].values()
        for wording, found in alike.items()
    )
    return tuple(sorted(groups, key=lambda group: (group.mixed, -group.count)))


def _seat_shares(tally: Tally) -> tuple[Share, ...]:
    """Return each seat's share of the wins, with its 95% interval. A shared win is split.

    As in the ratings, the interval allows for matches with related dice not being independent.
    """
    if not len(tally.deals):
        return ()
    by_seat = tally.by_seat[tally.counted]
    clusters = np.unique(tally.evidence.clusters, return_inverse=True)[1]
    sizes = np.bincount(clusters)
    winners = (by_seat == 1).sum(axis=2, dtype=np.int8).clip(min=1)
    shares = []
    for seat in range(tally.results.seats):
        won = np.divide(by_seat[:, :, seat] == 1, winners, dtype=np.float32).mean(axis=1)
        share = float(won.mean(dtype=np.float64))
        low = high = None
        if len(sizes) > 1:
            # Add one cluster's worth of variance, so that a few deals that agree prove nothing.
            scatter = ((np.bincount(clusters, won) - share * sizes) ** 2).sum() + 0.25
            error = np.sqrt(scatter * len(sizes) / (len(sizes) - 1)) / len(clusters)
            width = float(stdtrit(len(sizes) - 1, 0.975) * error)
            low, high = max(0.0, share - width), min(1.0, share + width)
        shares.append(Share(round(share, 4), rounded(low, 4), rounded(high, 4)))
    return tuple(shares)
