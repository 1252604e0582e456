"""The time, memory and page size of `arena report` for a large class.

    python -m tests.benchmarks.report_size [--bots 60] [--matches 200000] [--keep DIR]

Playing so many matches would take far longer than reporting them. So each line-up's first deal is
really played, and the others repeat its moves and tallies with places drawn from set strengths.
The report reads every row all the same. It exits 1 if a target is missed. The target is
held against CPU time, which other work on the machine disturbs less than the clock.
"""

import argparse
import math
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from arena.match.rows import seated
from tests.reports import stores

MOST_SECONDS = 10
MOST_BYTES = 5_000_000
TRACEBACK = 'Traceback (most recent call last):\n  File "bot.py", line 9, in act\nIndexError'


def make_player():
    played, rng = {}, random.Random(0)

    def player(division, lineup, dice, deal, rotation, skills, faults):
        if not deal:
            played[rotation] = stores.play(division, lineup, dice, deal, rotation, skills, faults)
        row = played[rotation]._replace(deal=deal)
        if not deal or row.faults:
            return row
        form = [8 * skills[bot] - math.log(rng.expovariate(1)) for bot in seated(lineup, rotation)]
        return row._replace(places=bytes(1 + sum(other > own for other in form) for own in form))

    return player


def build(folder, bots, matches):
    skills = {f"student-{n:02}": 0.6 + 0.4 * n / bots for n in range(1, bots)} | {"hopeless": 0}
    divisions = [
        stores.division("pikopiko", skills),
        stores.division("perudo", skills),
        stores.division("perudo", skills, 4, design="sampled"),
    ]
    per_deal = sum(len(stores.lineups_of(d)) * d.players for d in divisions)
    deals = math.ceil(matches / per_deal)
    faults = {bot: (0.03, stores.fault(traceback=TRACEBACK)) for bot in list(skills)[::3]}
    stores.build(folder, divisions, skills, deals, faults, make_player())
    return deals * per_deal


def measure(folder):
    started, peak = time.perf_counter(), 0
    before = sum(psutil.Process().cpu_times()[2:4])
    command = [sys.executable, "-m", "arena", "report", str(folder)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        sys.exit("arena report failed")
    cpu = sum(psutil.Process().cpu_times()[2:4]) - before
    return time.perf_counter() - started, cpu, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--matches", type=int, default=200_000)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the results in")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        matches = build(folder, options.bots, options.matches)
        seconds, cpu, peak = measure(folder)
        size = (folder / "report.html").stat().st_size
    print(f"{options.bots} bots, 3 divisions, {matches:,} matches")
    print(f"arena report: {seconds:.1f} s, {cpu:.1f} s of CPU, {peak / 1e6:.0f} MB at most")
    print(f"report.html: {size / 1e6:.2f} MB")
    if cpu >= MOST_SECONDS or size >= MOST_BYTES:
        sys.exit(f"Missed a target: under {MOST_SECONDS} s of CPU and {MOST_BYTES / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
