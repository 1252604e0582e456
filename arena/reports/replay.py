"""Showing one match move by move, in the terminal or as an HTML page of its own."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from arena.files.writing import write_text
from arena.games import Row
from arena.reports.figures import rules_in_words
from arena.reports.steps import (
    decided_by,
    fault_text,
    last_scene,
    outcome,
    seat_names,
    steps_of,
    viewer_data,
    who_had_the_luck,
)
from arena.reports.terminal import make_console, say
from arena.store.match import StoredMatch
from arena.text import printable

_MARGIN = " " * 6


def print_replay(match: StoredMatch) -> None:
    """Print every event of a stored match, then the final position and the result."""
    steps, names, console = steps_of(match), seat_names(match), make_console()
    say(console, f"Match {match.id} in {match.division.name}", style="bold")
    say(console, f"{match.game.title}. {rules_in_words(match.division.rules)}")
    say(console, *(f"Seat {seat}: {name}" for seat, name in enumerate(names)))
    for number, step in enumerate(steps):
        if step.private or not number:
            console.print()
        line = Text.assemble((f"{step.move or '':>4}  ", "dim"), step.text)
        console.print(line, style="bold red" if step.fault else "", soft_wrap=True)
        if step.private:
            _print_rows(console, (row for row in step.scene if row.secret), names)
        if step.fault:
            _print_indented(console, fault_text(step.fault).split("\n"), "red")
    end = last_scene(match, steps)
    if table := [row for row in end if row.seat is not None]:
        console.print()
        say(console, "At the end:")
        _print_rows(console, table, names)
    console.print()
    say(console, *filter(None, [decided_by(match, end), who_had_the_luck(match)]))
    say(console, outcome(match), style="bold")


def _print_rows(console: Console, rows: Iterable[Row], names: Sequence[str]) -> None:
    for row in rows:
        label = row.label if row.seat is None else f"{names[row.seat]} ({row.label})"
        pieces = " ".join(str(piece.value) for piece in row.pieces)
        _print_indented(console, [printable(f"{label}: {pieces}" if pieces else label)], "cyan")


def _print_indented(console: Console, lines: Iterable[str], style: str) -> None:
    for line in lines:
        console.print(Text(f"{_MARGIN}  {line}".rstrip(), style), soft_wrap=True)


def write_replay_page(match: StoredMatch, path: Path) -> None:
    """Write a self-contained HTML page that steps through one stored match."""
    from arena.reports.pages import render_page

    page = render_page(
        "replay.html",
        styles=("base.css", "viewer.css"),
        scripts=("felt.js", "viewer.js"),
        match=match,
        outcome=outcome(match),
        replays=[viewer_data(match)],
    )
    write_text(path, page)
