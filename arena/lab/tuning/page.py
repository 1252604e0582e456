"""The HTML page of a tuning's results, which plots the candidates' strength by each parameter."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from arena.files.writing import write_text
from arena.kit.compare.words import table_in_words
from arena.lab.tuning import words
from arena.lab.tuning.run import Tuned
from arena.lab.tuning.search import Candidate
from arena.lab.tuning.space import Choices, Range, written
from arena.reports.pages import render_page
from arena.reports.scale import Scale

_LEAST_SPAN_ELO = 40
_TICKS = 4


class Plot(NamedTuple):
    """The horizontal layout of one parameter's scatter plot."""

    name: str
    ticks: dict[float, str]
    """The axis labels, keyed by position as a percentage of the plot's width."""
    positions: list[float]
    """Each candidate's position, as a percentage of the plot's width."""
    is_range: bool
    """Whether the axis has a range of numbers, and not choices."""


def write_page(tuned: Tuned, path: Path) -> None:
    """Write the HTML page that shows a finished tuning's plots and candidates."""
    candidates = tuned.candidates
    elos = [_elo(each) for each in candidates]
    known = [elo for elo in elos if elo is not None]
    room = max(_LEAST_SPAN_ELO - (max(known) - min(known)), 0) / 2
    plots = [
        Plot(
            name,
            _ticks(param),
            [_position(param, each.params[name]) for each in candidates],
            not isinstance(param, Choices),
        )
        for name, param in tuned.setup.space.items()
    ]
    page = render_page(
        "tuning.html",
        styles=("base.css", "report.css", "plots.css", "tuning.css"),
        scripts=(),
        replays=[],
        tuned=tuned,
        words=words,
        written=written,
        table=table_in_words(tuned.setup.matchup.table),
        plots=plots,
        elos=elos,
        height=Scale(min(known) - room, max(known) + room, 90, 5),
    )
    write_text(path, page)


def _elo(candidate: Candidate) -> float | None:
    """Return the candidate's lead over its opponents in Elo, or None if it could not play."""
    score = candidate.score
    return 400 * math.log10(score / (1 - score)) if candidate.can_play else None


def _position(param: Range | Choices, value: Any) -> float:
    """Return where a value lies on the parameter's axis, as a percentage of the plot's width."""
    if isinstance(param, Choices):
        choices = list(map(written, param.values))
        return Scale(-0.5, len(choices) - 0.5)(choices.index(written(value)))
    low, high, at = (math.log(n) if param.log else n for n in (param.low, param.high, value))
    return Scale(low, high, 4, 96)(at)


def _ticks(param: Range | Choices) -> dict[float, str]:
    if isinstance(param, Choices):
        return {_position(param, value): written(value) for value in param.values}
    low, high = param.low, param.high
    shares = (n / _TICKS for n in range(_TICKS + 1))
    even = (low * (high / low) ** s if param.log else low + s * (high - low) for s in shares)
    return {_position(param, value): f"{value:g}" for value in map(param.rounded, even)}
