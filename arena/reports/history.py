"""Elo over the rounds: the plot of a division, and the table of one bot."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from arena.reports import names
from arena.reports.charts import Trace, labels_for
from arena.reports.figures import rank
from arena.reports.model import DivisionSummary
from arena.reports.scale import Scale, fitted, main_field
from arena.standings.rounds import RoundRanking

_ROUND_WIDTH = 9


@dataclass(frozen=True)
class Point:
    round: str
    version: int
    elo: float
    x: float
    y: float
    new_version: bool
    scale: int
    """Points are joined only within one scale."""


@dataclass(frozen=True)
class History:
    traces: list[Trace]
    points: dict[str, list[Point]]
    elo_ticks: list[tuple[int, float]]
    round_ticks: list[tuple[str, float]]
    left_out: list[str]
    new_scales: list[str]
    """The rounds in which every bot was new, and which so cannot be compared with earlier ones."""


def history(division: DivisionSummary, rounds: Sequence[RoundRanking]) -> History | None:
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
    up = Scale(max(min(seen), worst - max(300, best - worst)) - 10, best + 10, 97, 3)
    across = Scale(0, len(own) - 1, 3, 100)

    def points_of(bot: str) -> list[Point]:
        points: list[Point] = []
        for number, line in ((n, each[bot]) for n, each in enumerate(lines) if bot in each):
            elo, version = line["elo"], line["version"]
            new = bool(points) and version != points[-1].version
            scale = sum(not each.linked for each in own[: number + 1])
            points.append(
                Point(
                    own[number].round, version, elo, across(number), up.unclipped(elo), new, scale
                )
            )
        return points

    points = {line.bot: points_of(line.bot) for line in shown}
    ends = {bot: up(each[-1].elo) for bot, each in points.items()}
    labels = labels_for(ends)
    short = names.labels((each.round for each in own), _ROUND_WIDTH)
    return History(
        [
            Trace(
                line.bot, rank(division, line), _paths(each), ends[line.bot], labels.get(line.bot)
            )
            for line, each in zip(shown, points.values(), strict=True)
        ],
        points,
        [(tick, up(tick)) for tick in up.ticks],
        [(short[each.round], across(n)) for n, each in enumerate(own)],
        [bot for bot in elos if bot not in points],
        [each.round for each in own[1:] if not each.linked],
    )


def _paths(points: Sequence[Point]) -> list[str]:
    joined = groupby(points, key=lambda point: point.scale)
    return [" ".join(f"{point.x},{point.y}" for point in each) for _, each in joined]


@dataclass(frozen=True)
class InRound:
    """One bot in one round."""

    round: str
    line: dict[str, Any]
    """As in report.json."""
    field: int
    new_version: bool
    new_scale: bool


def progress(
    division: DivisionSummary, rounds: Sequence[RoundRanking], bot: str
) -> tuple[list[InRound], Scale | None]:
    """The rounds in which the bot was rated, and a scale that fits them all."""
    rows: list[InRound] = []
    unlinked = False
    for kept in (each for each in rounds if each.division == division.name):
        unlinked |= not kept.linked
        for line in (x for x in kept.ranking if x["bot"] == bot and x["elo"] is not None):
            field = sum(other["group"] == line["group"] for other in kept.ranking)
            new = bool(rows) and line["version"] != rows[-1].line["version"]
            rows.append(InRound(kept.round, line, field, new, bool(rows) and unlinked))
            unlinked = False
    estimates = [(row.line["elo"], row.line["low"], row.line["high"]) for row in rows]
    return rows, fitted(estimates, whole_field=True) if rows else None
