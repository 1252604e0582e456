"""Prints what an adaptive league saves in settling the top 3 of 60, and how often it errs.

"Saving" is against an even league that stops as soon as the same rule allows. "On fixed" is against
one whose size is set beforehand, to settle nine fields in ten.

Run it from the project's root: python -m tests.benchmarks.adaptive
"""

import argparse
from dataclasses import replace

import numpy as np

from tests.benchmarks.rating_coverage import header, row
from tests.rating.adaptive_leagues import judge, play_adaptive, play_even
from tests.rating.fields import Field

BOTS, PRIZES, MARGIN = 60, 3, 20
# No league here comes near this budget, so each plays until its prizes are settled.
SETTINGS = {"prizes": PRIZES, "margin": MARGIN, "matches_per_bot": 100_000}
SPREAD, CYCLE, DICE = 150, 150, 0.95
LEAGUES_A_FIELD = 5


def drawn_fields(rng, **kind):
    """Strengths are drawn afresh every few leagues, so that no one lucky top decides."""
    while True:
        field = Field(tuple(rng.normal(0, SPREAD, BOTS)), **kind)
        yield from [field] * LEAGUES_A_FIELD


def hardest_fields(_rng, **kind):
    """Three bots are just over the margin ahead of all the rest, so any slip is a wrong prize."""
    field = Field((0,) * (BOTS - PRIZES) + (MARGIN * 1.04,) * PRIZES, **kind)
    assert MARGIN < np.ptp(replace(field, seats=2).true_elos()) < MARGIN + 1
    while True:
        yield field


SCENARIOS = {
    f"{seats} seats, {shape}, {luck}": (
        drawn_fields,
        {"seats": seats, "cycle": cycle, "dice": dice},
    )
    for seats in (2, 4)
    for shape, cycle in (("transitive", 0), ("cyclic", CYCLE))
    for luck, dice in (("raw", None), ("adjusted", DICE))
} | {"2 seats, 57 level bots 21 Elo behind, adjusted": (hardest_fields, {"dice": DICE})}


def print_scenario(name, runs, seed):
    rng = np.random.default_rng(seed)
    fields, kind = SCENARIOS[name]
    outcomes, steps, even = [], [], []
    for run, field in zip(range(runs), fields(rng, **kind), strict=False):
        results, taken = play_adaptive(field, rng, **SETTINGS)
        outcomes.append(judge(field, results, PRIZES, MARGIN))
        steps.append(len(taken) - 1)
        if run % LEAGUES_A_FIELD == 0 and (not even or fields is drawn_fields):
            even.append(play_even(field, rng, **SETTINGS).deals * field.seats)
    matches = np.array([outcome.matches for outcome in outcomes])
    held = np.array([outcome.held for outcome in outcomes])
    row(
        name,
        f"{matches.mean():,.0f}",
        f"{np.mean(even) / matches.mean():.1f}×",
        f"{np.quantile(even, 0.9) / matches.mean():.1f}×",
        f"{np.mean(steps):.0f}",
        np.mean([outcome.wrong_prize for outcome in outcomes]),
        held.mean(),
        held[:, :PRIZES].mean(),
        held[:, 0].mean(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="leagues of each scenario")
    parser.add_argument("--only", default="", help="the scenarios with these words in their name")
    arguments = parser.parse_args()
    header(
        "Field", "Matches", "Saving", "On fixed", "Steps", "Wrong prize", "Elo", "Top 3", "Winner"
    )
    for seed, name in enumerate(SCENARIOS):
        if arguments.only in name:
            print_scenario(name, arguments.runs, seed)


if __name__ == "__main__":
    main()
