"""How a league's cost grows with its entrants, its matches and its workers.

    python -m tests.benchmarks.scale [PART ...] [--rounds N] [--matches N]

Each figure is a whole `arena run`, and each ratio is taken within a round.
"""

import argparse
import contextlib
import math
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.leagues import spread, timed_run
from tests.league.loopback import Cluster
from tests.support import Contest, bot_source

TRIVIAL = bot_source()
THINKER = bot_source("sum(range(50_000))")  # fixed work, so that a slowed core shows
THINKERS_MATCHES = 1000


def league_of(folder, source, entrants, matches):
    """About `matches` in all, between copies of one Perudo bot."""
    contest = Contest(folder)
    for number in range(entrants):
        contest.add(f"bot-{number:02}.py", f"# {number}\n{source}")
    return contest.configure(["bots"], math.ceil(2 * matches / entrants), sandbox="required")


def size(folder, matches):
    tenth = timed_run(league_of(folder / "tenth", TRIVIAL, 2, matches // 10), weigh=True)
    whole = timed_run(pair := league_of(folder / "pair", TRIVIAL, 2, matches), weigh=True)
    again = timed_run(pair)
    crowd = timed_run(league_of(folder / "crowd", TRIVIAL, 60, matches), weigh=True)
    assert again.report["played"] == 0
    return {
        "60 entrants against 2: rate": crowd.decisions_a_second / whole.decisions_a_second,
        "Ten times the matches: time": whole.seconds / tenth.seconds,
        "Ten times the matches: peak memory": whole.megabytes / tenth.megabytes,
        "A finished league again: time": again.seconds / whole.seconds,
        "2 entrants: seconds": whole.seconds,
        "2 entrants: MB": whole.megabytes,
        "60 entrants: MB": crowd.megabytes,
    }


def workers(folder, _):
    one, two = (
        timed_run(league_of(folder / str(n), THINKER, 2, THINKERS_MATCHES), "--workers", n)
        for n in (1, 2)
    )
    return {"Two workers against one: rate": one.seconds / two.seconds}


def store(folder, _):
    figures = {}
    for game in ("pikopiko", "perudo"):
        bots = [{"use": "steady", "name": name} for name in ("one", "two")]
        contest = Contest(folder / game).configure(bots, 10_000, {"game": game})
        (division,) = timed_run(contest).report["divisions"]
        stored = (contest.results / "matches.sqlite").stat().st_size
        figures[f"{game}: bytes a match"] = stored / division["matches"]
        figures[f"{game}: decisions a match"] = division["decisions"] / division["matches"]
    return figures


def cluster(folder, _):
    """What no worker can share, for each further match of a wide league with six a pair."""
    with contextlib.closing(Cluster(folder)) as dask:
        dask.add_worker("one"), dask.add_worker("two")
        costs = []
        for entrants in (8, 120):
            matches = 6 * math.comb(entrants, 2)
            contest = league_of(folder / str(entrants), TRIVIAL, entrants, matches)
            before = sum(dask.processes[0].cpu_times()[:2])
            run = timed_run(contest, "--cluster", dask.address)
            scheduler = sum(dask.processes[0].cpu_times()[:2]) - before
            costs.append((run.report["played"], run.referee_seconds, scheduler, 2 * run.seconds))
    more, *spent = (large - small for small, large in zip(*costs, strict=True))
    names = "the referee's", "the scheduler's", "both cores'"
    return {f"Cluster: {n} µs a match": 1e6 * s / more for n, s in zip(names, spent, strict=True)}


def main():
    parts = {part.__name__: part for part in (size, workers, store, cluster)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--matches", type=int, default=1_000_000, help="in the largest league")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| Figure | Median (range) |\n|---|---|")
    for part in options.parts or parts:
        figures = defaultdict(list)
        for _ in range(options.rounds):
            with tempfile.TemporaryDirectory() as folder:
                for name, figure in parts[part](Path(folder), options.matches).items():
                    figures[name].append(figure)
        for name, values in figures.items():
            print(f"| {name} | {spread(values)} |", flush=True)


if __name__ == "__main__":
    main()
