"""Rendering the reports that programs read: report.json and rankings.csv."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from arena.reports.model import Cup, DivisionSummary, HeatSummary, Standing, Summary
from arena.reports.sharing import for_sharing
from arena.standings.rounds import RoundRanking
from arena.text import printable

FORMAT = 1
_FIGURES = ("elo", "low", "high", "rank_low", "rank_high", "matches", "wins")


def report_data(summary: Summary) -> dict[str, Any]:
    """Return the content of report.json as a dict, with everything private removed."""
    summary = for_sharing(summary)
    origin = summary.origin
    return {
        "format": FORMAT,
        "name": summary.name,
        "seed": origin.seed if origin else None,
        "seed_hash": origin.seed_hash if origin else None,
        "complete": summary.complete,
        "sandbox": summary.sandbox,
        "scheduled": summary.scheduled,
        "played": summary.played,
        "reused": summary.reused,
        "divisions": [_division(summary, division) for division in summary.divisions],
        "overall": [asdict(line) for line in summary.overall],
        "excluded": [
            {"bot": e.bot, "division": e.division, "reason": e.reason} for e in summary.excluded
        ],
        "notes": list(summary.notes),
        "rounds": [
            {"name": name, "divisions": list(map(_round_division, divisions))}
            for name, divisions in groupby(summary.rounds, key=lambda each: each.round)
        ],
    }


def _round_division(past: RoundRanking) -> dict[str, Any]:
    ranking = list(past.ranking)
    return {"name": past.division, "shift": past.shift, "linked": past.linked, "ranking": ranking}


def _division(summary: Summary, division: DivisionSummary) -> dict[str, Any]:
    return {
        "name": division.name,
        "game": division.game.name,
        "players": division.players,
        "rules": division.rules,
        "score": division.score,
        "luck": division.luck,
        "settled": division.prizes and division.prizes.settled,
        "opponents": list(division.opponents),
        "anchor": division.anchor,
        "matches": division.matches,
        "repeats": division.repeats,
        "decisions": division.decisions,
        "digest": division.digest if summary.origin else None,
        "depends_on_history": division.depends_on_history,
        "ranking": [_standing(summary, line) for line in division.ranking],
        "seats": [asdict(seat) for seat in division.seats],
        "cycles": [list(loop) for loop in division.cycles],
        **(_cup(division.cup) if division.cup else {}),
    }


def _cup(cup: Cup) -> dict[str, Any]:
    bracket = [{"name": stage.name, "heats": list(map(_heat, stage.heats))} for stage in cup.stages]
    return {"champion": cup.champion, "bracket": bracket}


def _heat(heat: HeatSummary) -> dict[str, Any]:
    return {
        "bots": [line.bot for line in heat.lines],
        "seeds": [line.seed for line in heat.lines],
        "points": [line.points for line in heat.lines],
        "through": heat.through,
        "matches": [each or None for each in heat.match_ids],
    }


def _standing(summary: Summary, line: Standing) -> dict[str, Any]:
    entry = summary.origin.entries.get(line.bot) if summary.origin else None
    return {
        "bot": line.bot,
        "version": line.version,
        "rank": line.rank,
        **{name: getattr(line, name) for name in _FIGURES},
        "faults": line.faults,
        "source": entry.source if entry else None,
        "fingerprint": entry.fingerprint if entry else None,
        "group": line.group,
        "move_ms": line.move_ms,
        "style": line.style,
    }


def render_json(summary: Summary) -> str:
    return json.dumps(report_data(summary), indent=2, allow_nan=False) + "\n"


def render_csv(summary: Summary) -> str:
    """Return the text of rankings.csv, which has a row for each bot in each division."""
    rows = (
        (d.name, line.rank, line.bot, *(getattr(line, name) for name in _FIGURES), line.fault_count)
        for d in summary.divisions
        for line in d.ranking
    )
    return spreadsheet(("division", "rank", "bot", *_FIGURES, "faults"), rows)


def spreadsheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a header and rows as CSV text that is safe to open in a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(
        [_escape_cell(cell) if isinstance(cell, str) else cell for cell in r] for r in rows
    )
    return text.getvalue()


def _escape_cell(text: str) -> str:
    """Escape a CSV cell that starts like a formula, which a spreadsheet would otherwise run."""
    text = printable(text)
    return f"'{text}" if is_a_formula(text) else text


def is_a_formula(text: str) -> bool:
    """Return whether a spreadsheet would try to run a cell with this text."""
    return text.lstrip().startswith(("=", "+", "-", "@"))
