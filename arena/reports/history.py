"""Laying out Elo over a contest's rounds: a plot for a division, and a table for one bot."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from arena.reports import names
from arena.reports.charts import Trace, label_heights
from arena.reports.figures import rank
from arena.reports.model import DivisionSummary
from arena.reports.scale import Scale, fit_scale, main_field
from arena.standings.rounds import RoundRanking

_ROUND_WIDTH = 9


@dataclass(frozen=True)
class RoundPoint:
    """One bot's Elo in one round, with its position in the plot of the rounds."""

    round: str
    version: int
    elo: float
    x: float
    y: float
    new_version: bool
    scale: int
    """The number of the Elo scale that the point is on. A line joins points of one scale only."""


@dataclass(frozen=True)
class RoundsPlot:
    """The plot of each bot's Elo over the rounds of one division."""

    traces: list[Trace]
    points: dict[str, list[RoundPoint]]
    elo_ticks: list[tuple[int, float]]
    round_ticks: list[tuple[str, float]]
    left_out: list[str]
    """The bots whose ratings are too far from the rest to plot."""
    new_scales: list[str]
    """The rounds in which every bot was new, so that Elo cannot be compared with earlier rounds."""


def history(division: DivisionSummary, rounds: Sequence[RoundRanking]) -> RoundsPlot | None:
    """Lay out the plot of a division's Elo by round. None with under two rounds, or no ratings."""
    own = [each for each in rounds if each.division == division.name]
    lines = [{line["bot"]: line for line in each.ranking if line["group"] == 1} for each in own]
    elos = {
        standing.bot: found
        for standing in division.ranking
        if (found := [each[standing.bot]["elo"] for each in lines if standing.bot in each])
    }
    if len(own) < 2 or not elos:
        return None
    worst, best = main_field([max(found) for found in elos.values()])
    shown = [
        line for line in division.ranking if worst <= max(elos.get(line.bot, [worst - 1])) <= best
    ]
    seen = [elo for line in shown for elo in elos[line.bot]]
    y_scale = Scale(max(min(seen), worst - max(300, best - worst)) - 10, best + 10, 97, 3)
    x_scale = Scale(0, len(own) - 1, 3, 100)

    def points_of(bot: str) -> list[RoundPoint]:
        points: list[RoundPoint] = []
        for number, line in ((n, each[bot]) for n, each in enumerate(lines) if bot in each):
            elo, version = line["elo"], line["version"]
            new = bool(points) and version != points[-1].version
            scale = sum(not each.linked for each in own[: number + 1])
            points.append(
                RoundPoint(
                    own[number].round,
                    version,
                    elo,
                    x_scale(number),
                    y_scale.unclipped(elo),
                    new,
                    scale,
                )
            )
        return points

    points = {line.bot: points_of(line.bot) for line in shown}
    ends = {bot: y_scale(each[-1].elo) for bot, each in points.items()}
    labels = label_heights(ends)
    short = names.labels((each.round for each in own), _ROUND_WIDTH)
    return RoundsPlot(
        [
            Trace(
                line.bot, rank(division, line), _paths(each), ends[line.bot], labels.get(line.bot)
            )
            for line, each in zip(shown, points.values(), strict=True)
        ],
        points,
        [(tick, y_scale(tick)) for tick in y_scale.ticks],
        [(short[each.round], x_scale(n)) for n, each in enumerate(own)],
        [bot for bot in elos if bot not in points],
        [each.round for each in own[1:] if not each.linked],
    )


def _paths(points: Sequence[RoundPoint]) -> list[str]:
    """Return the SVG `points` of the line that plots a bot's Elo over a contest's rounds.

    The line is split wherever a round's Elo is on a new scale.
    """
    joined = groupby(points, key=lambda point: point.scale)
    return [" ".join(f"{point.x},{point.y}" for point in each) for _, each in joined]


@dataclass(frozen=True)
class ProgressRow:
    """One bot's result in one round, as a row of the table of its progress."""

    round: str
    line: dict[str, Any]
    """The bot's row of the round's ranking, as in report.json."""
    field: int
    """How many bots this bot was ranked among."""
    new_version: bool
    new_scale: bool


def progress(
    division: DivisionSummary, rounds: Sequence[RoundRanking], bot: str
) -> tuple[list[ProgressRow], Scale | None]:
    """Return a bot's result in each round that rated it, and an axis that fits those results."""
    rows: list[ProgressRow] = []
    unlinked = False
    for past in (each for each in rounds if each.division == division.name):
        unlinked |= not past.linked
        for line in (x for x in past.ranking if x["bot"] == bot and x["elo"] is not None):
            field = sum(other["group"] == line["group"] for other in past.ranking)
            new = bool(rows) and line["version"] != rows[-1].line["version"]
            rows.append(ProgressRow(past.round, line, field, new, bool(rows) and unlinked))
            unlinked = False
    estimates = [(row.line["elo"], row.line["low"], row.line["high"]) for row in rows]
    return rows, fit_scale(estimates, whole_field=True) if rows else None
