"""Computing the positions of the marks, lines and labels in the HTML report's plots."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.reports.figures import rank
from arena.reports.model import DivisionSummary, Share, Standing
from arena.reports.scale import Scale, main_field

_MOST_LABELLED = 12
_LABELLED_IN_A_CROWD = 5
_LABEL_HEIGHT = 7.5  # per cent of the plot's height
_SHADES = (0.02, 0.08, 0.17, 0.3)  # the distances from an even score at which a cell darkens


@dataclass(frozen=True)
class Whisker:
    """The position of an estimate's dot and its interval's bar, in per cent of a plot's width.

    An end of the bar is open if it runs past the plot or has no bound.
    """

    at: float
    start: float
    width: float
    open_low: bool
    open_high: bool
    beyond: str = ""
    """`below` or `above`, if the estimate itself is off the scale."""


def whisker(scale: Scale, figure: float, low: float | None, high: float | None) -> Whisker:
    """Place an estimate and its interval on a scale. A bound of None runs to the edge."""
    start, end = scale(-math.inf if low is None else low), scale(math.inf if high is None else high)
    return Whisker(
        scale(figure),
        start,
        round(end - start, 2),
        low is None or low < scale.low,
        high is None or high > scale.high,
        "below" if figure < scale.low else "above" if figure > scale.high else "",
    )


def shade(score: float) -> str:
    """Return the CSS class of a head-to-head cell: `a` (ahead) or `b`, and a shade from 0 to 4."""
    return f"{'a' if score > 0.5 else 'b'}{bisect(_SHADES, round(abs(score - 0.5), 4))}"


def expected_score(line: Standing, other: Standing) -> float:
    """Return the mean score, from 0 to 1, that Elo predicts for one bot against another."""
    return 1 / (1 + math.pow(10, ((other.elo or 0) - (line.elo or 0)) / 400))


def seat_scale(seats: Sequence[Share]) -> Scale:
    """Return the axis for plotting how often each seat wins, centred on an even share."""
    fair = 1 / len(seats)
    ends = [end for s in seats for end in (s.share, s.low, s.high) if end is not None]
    reach = max(0.03, *(abs(end - fair) for end in ends))
    low, high = math.floor(100 * (fair - reach)) / 100, math.ceil(100 * (fair + reach)) / 100
    return Scale(max(low, 0), min(high, 1), 12, 92)


@dataclass(frozen=True)
class Trace:
    """One bot's line in a plot of Elo, with the place of its label."""

    bot: str
    rank: str
    paths: list[str]
    """The SVG `points` of each unbroken part of the line."""
    end: float
    """The height at which the line ends."""
    label: float | None
    """The height of the bot's label, or None if the line is not labelled."""


@dataclass(frozen=True)
class SettlingPlot:
    """The plot of how each bot's Elo settled as more matches were played."""

    traces: list[Trace]
    elo_ticks: list[tuple[int, float]]
    match_ticks: list[tuple[str, float]]
    left_out: list[str]
    """The bots whose ratings are too far from the rest to plot."""


def settling(division: DivisionSummary) -> SettlingPlot | None:
    """Lay out the plot of each bot's Elo against matches played. None if there is too little data.

    The number of matches doubles from one point to the next.
    """
    elos = {line.bot: line.elo for line in division.ranking if line.elo is not None}
    # Before each bot has played a few matches the lines are only noise.
    least = 6 * len(elos) / division.players
    skipped = min(bisect(division.checkpoints, least), max(0, len(division.checkpoints) - 3))
    checkpoints = division.checkpoints[skipped:]
    if len(checkpoints) < 2 or not elos:
        return None
    worst, best = main_field(list(elos.values()))
    shown = [line for line in division.rated if worst <= elos[line.bot] <= best]
    seen = [elo for line in shown for elo in line.history[skipped:] if elo is not None]
    room = max(60.0, (best - worst) / 3)
    y_scale = Scale(max(min(seen), worst - room) - 5, min(max(seen), best + room) + 5, 98, 2)
    x_scale = Scale(math.log(checkpoints[0]), math.log(checkpoints[-1]))
    xs = [x_scale(math.log(matches)) for matches in checkpoints]
    labels = label_heights({line.bot: y_scale(elos[line.bot]) for line in shown})

    def trace(line: Standing) -> Trace:
        history = zip(xs, line.history[skipped:], strict=True)
        points = " ".join(f"{x},{y_scale.unclipped(elo)}" for x, elo in history if elo is not None)
        return Trace(
            line.bot, rank(division, line), [points], y_scale(elos[line.bot]), labels.get(line.bot)
        )

    return SettlingPlot(
        [trace(line) for line in shown],
        [(tick, y_scale(tick)) for tick in y_scale.ticks],
        [(_short_number(matches), x) for matches, x in zip(checkpoints, xs, strict=True)][::-2],
        [bot for bot, elo in elos.items() if not worst <= elo <= best],
    )


def label_heights(ends: Mapping[str, float]) -> dict[str, float]:
    """Return the vertical positions of the top few bots' labels in a line plot.

    Each label is near the end of its bot's line, but spaced out from the others.
    """
    count = _MOST_LABELLED if len(ends) <= _MOST_LABELLED else _LABELLED_IN_A_CROWD
    labelled = sorted(list(ends)[:count], key=ends.__getitem__)
    return dict(zip(labelled, spread([ends[bot] for bot in labelled], _LABEL_HEIGHT), strict=True))


def spread(heights: Sequence[float], apart: float) -> list[float]:
    """Move labels' vertical positions just far enough apart that the labels do not overlap.

    `heights` must be ascending. The results are at least `apart` from each other, within 0 and 100.
    """
    moved: list[float] = []
    for height in heights:
        moved.append(max(height, moved[-1] + apart) if moved else height)
    return [
        round(min(height, 100 - apart * (len(moved) - 1 - number)), 2)
        for number, height in enumerate(moved)
    ]


def _short_number(number: int) -> str:
    if number < 10_000:
        return f"{number:,}"
    return f"{number / 1000:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"
