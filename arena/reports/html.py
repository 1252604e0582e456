"""Rendering report.html: this module gathers the data, and the templates lay it out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from statistics import median
from typing import Any

from arena.games import Statistic
from arena.reports import charts, figures
from arena.reports.history import history, progress
from arena.reports.model import DivisionSummary, Featured, Standing, Summary
from arena.reports.opponents import extremes
from arena.reports.pages import render_page
from arena.reports.scale import Scale, elo_scale, score_scale
from arena.reports.sharing import for_sharing
from arena.reports.steps import viewer_data
from arena.store.match import BrokenMatch

MOST_REPLAYS = 40
MOST_HEAT_REPLAYS = 64
MOST_IN_HEAT_MAP = 64


@dataclass(frozen=True)
class Replay:
    """A match that the HTML report offers to replay, with its division and the viewer's data."""

    division: DivisionSummary
    featured: Featured
    data: dict[str, Any]


@dataclass(frozen=True)
class BotMetric:
    """A statistic, such as time per move, shown for each bot beside all bots' range and median."""

    label: str
    of: Callable[[Standing], float | None]
    write: Callable[[float | None], str]
    median: float | None
    scale: Scale


def _replays(summary: Summary) -> Iterator[Replay]:
    """Yield the report's featured matches, sharing the limit on replays among the divisions.

    They are followed by the deciding matches of each cup's last heats.
    """
    each = max(2, MOST_REPLAYS // max(1, len(summary.leagues)))
    featured = [(d, found) for d in summary.leagues for found in d.featured[:each]][:MOST_REPLAYS]
    for division in (each for each in summary.divisions if each.cup):
        deciding = {found.title: found for found in division.featured}  # the last of each heat
        featured += [(division, found) for found in deciding.values()][-MOST_HEAT_REPLAYS:]
    for division, found in featured:
        try:
            yield Replay(division, found, viewer_data(found.match))
        except BrokenMatch:
            continue  # a damaged match costs only its replay, and `arena verify` reports it


def metrics_of(division: DivisionSummary) -> list[BotMetric]:
    """Return the statistics on a bot's card: the game's style statistics and the time per move."""

    def style_metric(statistic: Statistic) -> BotMetric:
        def of(line: Standing) -> float | None:
            return line.style[statistic.key]

        write = partial(figures.style, statistic)
        return _metric(division, statistic.label, of, write)

    time = _metric(division, "Time a move", attrgetter("move_ms"), figures.duration)
    return [*map(style_metric, division.game.statistics), time]


def _metric(
    division: DivisionSummary,
    label: str,
    of: Callable[[Standing], float | None],
    write: Callable[[float | None], str],
) -> BotMetric:
    known = [figure for line in division.ranking if (figure := of(line)) is not None]
    scale = Scale(min(known, default=0), max(known, default=0))
    return BotMetric(label, of, write, median(known) if known else None, scale)


def render_with_parts(template: str, replays: Sequence[Replay], **context: object) -> str:
    """Render a template into a page that has the report's styles, scripts, plots and replays."""
    return render_page(
        template,
        styles=("base.css", "report.css", "plots.css", "bots.css", "viewer.css", "bracket.css"),
        scripts=("plots.js", "report.js", "felt.js", "viewer.js"),
        charts=charts,
        history=history,
        progress=progress,
        extremes=extremes,
        elo_scale=elo_scale,
        featured=replays,
        replays=[replay.data for replay in replays],
        **context,
    )


def render_html(summary: Summary) -> str:
    """Return the text of report.html, with everything private removed."""
    summary = for_sharing(summary)
    lines = [{line.bot: line for line in division.ranking} for division in summary.divisions]
    bots = sorted((line.bot for line in summary.overall), key=lambda name: (name.casefold(), name))
    return render_with_parts(
        "report.html",
        list(_replays(summary)),
        summary=summary,
        score_scale=score_scale,
        most_in_heat_map=MOST_IN_HEAT_MAP,
        # HTML ids are numbered, so that no bot's name ends up in an id or a link.
        ids={name: f"bot-{number}" for number, name in enumerate(bots, 1)},
        lines=lines,
        fault_counts={bot: sum(d[bot].fault_count for d in lines if bot in d) for bot in bots},
        measures=[metrics_of(division) for division in summary.divisions],
    )
