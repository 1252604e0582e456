"""Printing a league's summary to the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.reports import cup_wording, figures, wording
from arena.reports.model import Cup, Summary
from arena.text import printable, shorten

_MOST_COLUMNS = 100
_MOST_FAULTS = 5
_LONGEST_DETAIL = 200


def make_console() -> Console:
    """Return a Rich console of a readable width that prints text literally, ignoring markup."""
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, _MOST_COLUMNS) if console.is_terminal else 80
    return console


def say(console: Console, *sentences: str, style: str = "") -> None:
    """Print each sentence on lines of its own, wrapped to the console and made safe to print."""
    for sentence in sentences:
        for line in Text(printable(sentence), style).wrap(console, console.width, overflow="fold"):
            line.rstrip()
            console.print(line)


def print_summary(summary: Summary) -> None:
    """Print a league's rankings, verdicts, faults and exclusions, including private details."""
    console = make_console()
    say(console, f"{summary.name}: {wording.overview(summary)}", style="bold")
    say(console, *wording.warnings(summary), style="yellow")
    excluded = list(map(wording.exclusion, summary.excluded))
    # A long list of exclusions goes first: at the end it would push the ranking off the screen.
    if many := len(excluded) > _MOST_FAULTS:
        say(console, *excluded, style="yellow")
    for division in summary.divisions:
        _print_ranking(
            console,
            f"{division.name}: {wording.setting(division)}",
            figures.ranking_table(division),
            wording.verdict(summary, division),
            [*wording.division_notes(division), *wording.advice(division)],
            division.cup,
        )
    if summary.has_overall:
        table, verdict = figures.overall_table(summary), wording.overall_verdict(summary)
        _print_ranking(console, "Overall", table, verdict, wording.overall_notes(summary))
    _print_faults(console, summary)
    if remarks := [*(() if many else excluded), *summary.notes]:
        console.print()
        say(console, *remarks, style="yellow")


def _print_ranking(
    console: Console,
    title: str,
    ranking: figures.TextTable,
    verdict: wording.Verdict,
    notes: Iterable[str],
    cup: Cup | None = None,
) -> None:
    console.print()
    say(console, title, style="bold")
    if cup:
        _print_bracket(console, cup)
    if ranking.rows:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column, heading in enumerate(ranking.header):
            if column == 1:
                table.add_column(heading, overflow="fold")
            else:
                table.add_column(heading, justify="right", no_wrap=True)
        for row in ranking.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print(table)
        console.print()
    say(console, f"{verdict.headline}.", style="bold green" if verdict.clear else "bold")
    say(console, verdict.detail, *notes)


def _print_bracket(console: Console, cup: Cup) -> None:
    for stage in cup.stages:
        console.print()
        heats = (cup_wording.in_a_line(cup, heat) for heat in stage.played)
        say(console, *filter(None, [cup_wording.byes(stage), *heats]))
    console.print()


def _print_faults(console: Console, summary: Summary) -> None:
    faulty = wording.faulty(summary)
    if faulty:
        console.print()
        say(console, "Faults", style="bold")
    for division, line in faulty[:_MOST_FAULTS]:
        say(console, f"{line.bot} in {division.name}: {wording.fault_summary(line)}.")
        commonest = line.fault_groups[0]
        if commonest.example.detail:
            say(console, f"  {shorten(commonest.example.detail, _LONGEST_DETAIL)}", style="dim")
        if command := figures.replay_command(summary, commonest.match_id):
            console.print(Text(f"  {printable(command)}", "cyan"), soft_wrap=True)
    if len(faulty) > _MOST_FAULTS:
        say(console, f"And {len(faulty) - _MOST_FAULTS} more, which the report lists.")
