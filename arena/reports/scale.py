"""Choosing the axes of plots.

Positions are percentages, so that a plot stretches with the page while its text does not.
"""

import math
import statistics
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from arena.reports.model import OverallStanding, Standing

_MOST_TICKS = 5
_LARGE_FIELD = 12
_LEAST_SPAN_ELO = 20.0
_LEAST_GAP_ELO = 150.0
_SCORE_PER_ELO = 0.0014  # near an even score
_GUTTER = 12.0
_MARGIN = 3.0


@dataclass(frozen=True)
class Scale:
    """A plot's linear axis, which maps values from `low` to `high` onto `start` to `end`.

    Calling a scale returns a value's position. A value out of range is placed at the edge.
    """

    low: float
    high: float
    start: float = 0.0
    end: float = 100.0

    def __call__(self, figure: float) -> float:
        return self.unclipped(min(self.high, max(self.low, figure)))

    def unclipped(self, figure: float) -> float:
        """Return a value's position, even if that lies beyond the ends of the axis."""
        share = (figure - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(self.start + share * (self.end - self.start), 2)

    @property
    def percent_ticks(self) -> list[float]:
        """The tick values for an axis of shares: round percentages, as fractions from 0 to 1."""
        ticks = Scale(100 * self.low, 100 * self.high).ticks
        return [tick / 100 for tick in ticks if 0 <= tick <= 100]

    @property
    def ticks(self) -> list[int]:
        """The tick values for the axis: a few round whole numbers within its range."""
        least = max(1.0, (self.high - self.low) / _MOST_TICKS)
        power = 10 ** math.floor(math.log10(least))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
        return list(range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step))


def main_field(elos: Sequence[float], least_gap: float = _LEAST_GAP_ELO) -> tuple[float, float]:
    """Return the lowest and highest rating to plot, omitting outliers that would squash the rest.

    A leader must be much further out than a straggler to be omitted, since readers look for it.
    """
    kept = _without_tail(sorted(elos), least_gap)
    spare = len(elos) // 3 - (len(elos) - len(kept))
    while True:
        for count in range(spare, 0, -1):
            below, above = kept[count] - kept[count - 1], kept[-count] - kept[-count - 1]
            if below > max(least_gap, (kept[-1] - kept[count]) / 2):
                kept = kept[count:]
                break
            if above > max(least_gap, (kept[-count - 1] - kept[0]) * 3):
                kept = kept[:-count]
                break
        else:
            return kept[0], kept[-1]
        spare -= count


def _without_tail(ascending: list[float], least_gap: float) -> list[float]:
    """Drop the lowest of many bots' ratings from a plot if they would take up too much axis.

    Such stragglers may trail off with no gap between them, so a search for gaps would miss them.
    """
    if len(ascending) < _LARGE_FIELD:
        return ascending
    middle, strong = statistics.median(ascending), ascending[-1 - len(ascending) // 10]
    fence = middle - max(least_gap, 2 * (strong - middle))
    kept = ascending[min(bisect_left(ascending, fence), len(ascending) // 3) :]
    return kept if kept[0] - ascending[0] > (kept[-1] - kept[0]) / 2 else ascending


def elo_scale(rated: Sequence[Standing]) -> Scale:
    """Return the axis for plotting a division's ratings and their intervals."""
    return fit_scale([(s.elo, s.low, s.high) for s in rated if s.elo is not None])


def score_scale(overall: Sequence[OverallStanding]) -> Scale:
    """Return the axis for plotting the overall scores and their intervals."""
    scores = [(s.score, s.low, s.high) for s in overall if s.score is not None]
    return fit_scale(scores, _SCORE_PER_ELO)


def fit_scale(
    estimates: Sequence[tuple[float, float | None, float | None]],
    elo: float = 1,
    *,
    whole_field: bool = False,
) -> Scale:
    """Return an axis that fits (estimate, low, high) triples, leaving out remote outliers.

    A side with outliers gets a gutter to mark them in. With `whole_field`, no estimate is left out.
    `elo` is the size of one Elo point in the estimates' unit.
    """
    figures = [figure for figure, _, _ in estimates]
    worst, best = main_field(figures, math.inf if whole_field else _LEAST_GAP_ELO * elo)
    sides = [(at, end) for at, *ends in estimates if worst <= at <= best for end in ends]
    bounds = [(at, end) for at, end in sides if end is not None]
    widths = [abs(end - at) for at, end in bounds if end != at]
    reach = 3 * statistics.median(widths) if widths else 0
    ends = [worst, best, *(min(best + reach, max(worst - reach, end)) for _, end in bounds)]
    if len(bounds) < len(sides):  # room for an open side's arrow
        ends += [worst - (best - worst) / 8, best + (best - worst) / 8]
    padding = max(0.0, _LEAST_SPAN_ELO * elo - (max(ends) - min(ends))) / 2
    low, high = min(ends) - padding, max(ends) + padding
    return Scale(
        low,
        high,
        _GUTTER if min(figures) < low else _MARGIN,
        100 - (_GUTTER if max(figures) > high else _MARGIN),
    )
