"""The top three of a cup, or of all the leagues together, for the end of the show."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from arena.formats.heat import PODIUM
from arena.reports import cup_wording, wording
from arena.reports.model import DivisionSummary, OverallStanding, Standing, Summary


class Podium(NamedTuple):
    """A podium's title, its steps as (rank, names) from the top down, and a sentence under it."""

    title: str
    steps: list[tuple[int, str]]
    remark: str


def of_cup(division: DivisionSummary) -> Podium:
    """Return the podium of a finished cup."""
    assert division.cup
    return Podium(division.name, _steps(division.ranking), cup_wording.caveat(division.cup))


def overall(summary: Summary) -> Podium | None:
    """Return the podium of the overall score, or None if that ranks nobody."""
    if not (steps := _steps(summary.overall)):
        return None
    if summary.has_overall:
        verdict = wording.overall_verdict(summary)
    else:
        verdict = wording.verdict(summary, summary.leagues[0])
    remark = "The lead is more than luck explains."
    if not verdict.clear:
        remark = "It is close: luck could explain the lead."
    if len(summary.leagues) < len(summary.divisions):
        remark = f"Only league matches count here. {remark}"
    return Podium("Overall", steps, remark)


def _steps(ranking: Iterable[Standing | OverallStanding]) -> list[tuple[int, str]]:
    top = ((line.rank, line.bot) for line in ranking if line.rank and line.rank <= PODIUM)
    return [
        (rank, wording.some([bot for _, bot in tied], 3))
        for rank, tied in groupby(top, key=lambda each: each[0])
    ]
