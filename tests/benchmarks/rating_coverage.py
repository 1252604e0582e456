"""Prints how often the intervals hold a known truth, and the sequential test's error rates.

Run it from the project's root: python -m tests.benchmarks.rating_coverage
"""

import argparse
import itertools
from functools import partial

from tests.rating.scenarios import ADJUSTED, HARD, OVERALL, USUAL, WITHOUT_CYCLES
from tests.rating.simulation import (
    comparisons,
    coverage,
    false_cycles,
    least_exact_coverage,
    lucky_comparisons,
    overall_coverage,
)

# The true lead in Elo, and the share of deals that are decisive.
COMPARISONS = [(0, 0.2), (10, 0.2), (0, 0.5), (10, 0.5), (5, 0.2), (10, 0.04), (100, 0.5), (0, 0)]


def header(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.1%}" for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_leagues(title: str, leagues: dict, runs: int) -> None:
    header(title, "Elo", "Elo, worst bot", "Difference", "Rank, worst bot")
    for seed, (name, league) in enumerate(leagues.items()):
        held = coverage(league, runs, seed)
        row(name, held.elo, held.worst_bot, held.difference, held.rank)


def print_exact(_runs: int) -> None:
    header("Two bots: deals", "Worst gap, no deal split", "Worst gap, no deal lost")
    for deals in (5, 20, 50, 200, 500):
        row(str(deals), *(least_exact_coverage(deals, clones) for clones in (False, True)))


def print_overall(runs: int) -> None:
    header("Overall score", "All bots", "Worst bot")
    for name, leagues in OVERALL.items():
        by_bot = overall_coverage(leagues, runs)
        row(name, by_bot.mean(), by_bot.min())


def print_cycles(runs: int) -> None:
    header("League without a cycle", "Cycle reported")
    for name, league in WITHOUT_CYCLES.items():
        row(name, false_cycles(league, runs))


def print_comparisons(runs: int) -> None:
    verdicts = ("better", "equal", "worse", "undecided")
    header("True lead", "Decisive deals", *verdicts, "Interval holds", "Mean deals")
    for seed, (elo, decisive) in enumerate(COMPARISONS):
        found = comparisons(elo, decisive, runs, seed=seed)
        shares = (found.verdicts[verdict] for verdict in verdicts)
        row(f"{elo} Elo", f"{decisive:.0%}", *shares, found.held, f"{found.mean_deals:,.0f}")


def print_lucky_comparisons(runs: int) -> None:
    header("True lead", "Luck", "better", "equal", "worse", "Interval holds", "Mean deals")
    for seed, (elo, dice) in enumerate(itertools.product((0, 10, 100), (None, 0.95))):
        found = lucky_comparisons(elo, dice, runs, seed=seed)
        shares = (found.verdicts[verdict] for verdict in ("better", "equal", "worse"))
        luck = "adjusted" if dice else "raw"
        row(f"{elo} Elo", luck, *shares, found.held, f"{found.mean_deals:,.0f}")


TABLES = {
    "usual": partial(print_leagues, "Usual sizes", USUAL),
    "hard": partial(print_leagues, "Hard cases", HARD),
    "adjusted": partial(print_leagues, "Luck taken out", ADJUSTED),
    "exact": print_exact,
    "overall": print_overall,
    "cycles": print_cycles,
    "compare": print_comparisons,
    "compare-adjusted": print_lucky_comparisons,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="simulations of each scenario")
    parser.add_argument("--only", choices=TABLES, help="print one part alone")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else TABLES:
        TABLES[name](arguments.runs)


if __name__ == "__main__":
    main()
