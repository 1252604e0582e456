"""Prints how often a cup's favourites go through, beside the odds that their league gave them.

Run it from the project's root: python -m tests.benchmarks.odds
The last rows use real bots: the sample config's league, and every pair of its bots in many heats.
"""

import argparse
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import yaml

from arena import run_league
from arena.rating import Forecast, HeatRules
from arena.standings import Standings
from arena.store.archive import open_archive
from tests.benchmarks.rating_coverage import header, row
from tests.rating.heats import EXTRA_DEALS, World, by_band
from tests.support import ROOT

WORLDS = {
    "2 seats": World(),
    "2 seats, 60 matches a bot": World(matches_per_bot=60),
    "2 seats, a close field": World(spread=30),
    "2 seats, cyclic": World(cycle=150),
    "2 seats, heats of one deal": World(deals=1),
    "4 seats": World(seats=4),
    "4 seats, cyclic": World(seats=4, cycle=150),
    "6 seats": World(seats=6, spread=60),
}


def league_of(game, seed, matches, folder):
    config = yaml.safe_load((ROOT / "configs" / "cup.yaml").read_text(encoding="utf-8"))
    text = yaml.safe_dump(config | {"divisions": [{"game": game, "matches_per_bot": matches}]})
    (folder / "league.yaml").write_text(text.replace("../bots", str(ROOT / "bots")), "utf-8")
    run_league(folder / "league.yaml", out=folder / str(seed), seed=seed)
    with open_archive(folder / str(seed)) as archive:
        standings = Standings.of(archive, archive.manifest.divisions[0])
        return standings.tally.results, standings.ratings


def share_of_heats(deals):
    """Cut a pair's deals into heats, and return the share that the first bot goes through."""
    leads, went = iter((deals[:, :, 1] - deals[:, :, 0]).sum(axis=1).tolist()), []
    while len(usual := [lead for _, lead in zip(range(5), leads, strict=False)]) == 5:
        lead = sum(usual)
        for _ in range(EXTRA_DEALS):
            lead = lead or next(leads, 0)
        went.append(lead >= 0)
    return np.mean(went)


def real_forecasts(game, matches, leagues):
    with tempfile.TemporaryDirectory() as folder:
        truth, _ = league_of(game, 0, 6000, Path(folder))
        for seed in range(1, leagues + 1):
            results, ratings = league_of(game, seed, matches, Path(folder))
            forecast = Forecast(results, ratings)
            for pair in combinations(range(results.bots), 2):
                table = sorted(pair, key=lambda bot: ratings.bots[bot].rank)
                deals = truth.places[(truth.tables == pair).all(axis=1)]
                went = share_of_heats(deals if table[0] == pair[0] else deals[:, :, ::-1])
                odds = forecast.chances(table, HeatRules(1, 5, EXTRA_DEALS))
                yield from zip(odds, (went, 1 - went), strict=True)


def print_row(name, forecasts):
    bands = by_band(list(forecasts))
    row(name, *(f"{b[1]:.0%} of {b[0]:.0%}" if b else "–" for b in bands))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=100)
    leagues = parser.parse_args().leagues
    header("League", "50–65%", "65–75%", "75–85%", "85–95%", "95–100%")
    for seed, (name, world) in enumerate(WORLDS.items()):
        print_row(name, world.forecasts(leagues, seed))
    print_row("Sample bots at Perudo", real_forecasts("perudo", 600, 6))
    print_row("Sample bots at Piko Piko", real_forecasts("pikopiko", 200, 6))
