"""What many bots, or heavy ones, cost at a Perudo table of four.

    python -m tests.benchmarks.crowds [PART ...] [--against ARENA] [--workers N] [--matches N]

Each figure is a whole `arena run`, with its qualifiers, hints of copying and reports. Time is the
CPU time of all its processes. Loads are counted, so a slow import's cost can be worked out.
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks.leagues import timed_run
from tests.support import ARENA, Contest, bot_source

HEAVY = 'WEIGHTS = b"w" * (300 << 20)'


def league(folder, entrants, matches_per_bot, top=""):
    contest = Contest(folder)
    for number in range(entrants):
        # Each plays its own way, or all would be followed up as copies of one another.
        start = f"def __init__(self):\n    self.rng.getrandbits({32 * number + 1})"
        contest.add(f"bot-{number:03}.py", bot_source(top=f"{top}\nprint('loaded')", more=start))
    return contest.configure(["bots"], matches_per_bot, {"players": 4}, sandbox="required")


def parts(matches):
    """Each league's entrants, matches for each, and what its bots do at import."""
    return {
        "4": (4, 15 * matches, ""),
        "60": (60, matches, ""),
        "numpy": (60, matches, "import numpy"),
        "600": (600, matches, ""),
        "heavy": (20, matches // 20, HEAVY),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts(0))}")
    parser.add_argument("--against", type=Path, help="another installation's `arena` command")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--matches", type=int, default=1000, help="for each of 60 bots")
    options = parser.parse_args()
    leagues = parts(options.matches)
    if unknown := set(options.parts) - set(leagues):
        parser.error(f"no such part: {', '.join(unknown)}")
    arenas = {"this": ARENA} | ({"other": [options.against.absolute()]} if options.against else {})
    print("| Bots | Arena | Matches | Loads | Seconds | CPU s | CPU µs a move | Peak MB | Digest |")
    print("|---" * 9 + "|")
    runs = {}
    for part in options.parts or leagues:
        for name, arena in arenas.items():
            with tempfile.TemporaryDirectory() as folder:
                contest = league(Path(folder), *leagues[part])
                run = timed_run(contest, "--workers", options.workers, arena=arena, weigh=True)
                logs = (contest.results / "logs").iterdir()
                loads = sum(log.read_bytes().count(b"loaded") for log in logs)
            runs[part, name] = run
            (division,) = run.report["divisions"]
            assert run.report["complete"] and not run.report["excluded"]
            print(
                f"| {part} | {name} | {division['matches']:,} | {loads:,} | {run.seconds:.0f} "
                f"| {run.cpu_seconds:.1f} | {1e6 * run.cpu_seconds / run.decisions:.1f} "
                f"| {run.megabytes:,.0f} | {division['digest'][:8]} |",
                flush=True,
            )
    for name in arenas:
        four, sixty, many = (runs.get((part, name)) for part in ("4", "60", "600"))
        if four and sixty:
            ratio = (sixty.cpu_seconds / sixty.decisions) / (four.cpu_seconds / four.decisions)
            print(f"\nA move among 60 bots, against 4, in {name} Arena: {ratio:.2f}")
        if sixty and many:
            ratio = many.megabytes / sixty.megabytes
            print(f"\nThe peak memory of 600 bots, against 60, in {name} Arena: {ratio:.2f}")


if __name__ == "__main__":
    main()
