"""Arena's own CPU time for a move and for a short run, beside another installation's.

    python -m tests.benchmarks.overheads [PART ...] [--against ARENA] [--rounds N] [--matches N]

The runs that are compared take turns on the machine, and each ratio is taken within a round. A
move's time is that of a whole run, less that of a run of two matches. `programs` needs `cc`.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.leagues import in_turns, one_core, spread
from tests.support import ARENA, Contest, bot_source


def python_bots(folder, top=""):
    contest = Contest(folder)
    for name in ("one", "two"):
        contest.add(f"{name}.py", bot_source(top=f"{top}  # {name}".strip()))
    return contest


def numpy_bots(folder):
    return python_bots(folder, "import numpy")


def compiled_bots(folder):
    contest, source = Contest(folder), Path(__file__).with_name("trivial.c")
    for name in ("one", "two"):
        settings = contest.add(f"{name}/bot.yaml", "games: [perudo]\ncommand: [./bot]\n")
        subprocess.run(["cc", "-O2", "-o", settings.with_name("bot"), source], check=True)
    return contest


def timed(folder, contenders, lengths, *arguments):
    """Run each (bots, `arena` command) for each number of matches. All must give one digest."""
    runs = [
        (bots(folder / f"{matches}-{n}").configure(["bots"], matches, sandbox="required"), arena)
        for matches in lengths
        for n, (bots, arena) in enumerate(contenders)
    ]
    done = in_turns(runs, *arguments)
    by_length = [done[n : n + len(contenders)] for n in range(0, len(done), len(contenders))]
    for alike in by_length:
        assert len({run.report["divisions"][0]["digest"] for run in alike}) == 1
    return by_length


def microseconds_a_move(folder, contenders, matches, seconds_of=lambda run: run.cpu_seconds):
    with one_core():
        shorts, longs = timed(folder, contenders, (2, matches), "--workers", 1)
    return [
        1e6 * (seconds_of(long) - seconds_of(short)) / (long.decisions - short.decisions)
        for short, long in zip(shorts, longs, strict=True)
    ]


def compared(name, ours, *other):
    return {name: ours} | {f"{name}, as a share of the other's": ours / each for each in other}


def programs(folder, arenas, matches):
    each = microseconds_a_move(folder, [(compiled_bots, arena) for arena in arenas], matches // 4)
    return compared("Compiled programs: µs a move", *each)


def python(folder, arenas, matches):
    each = microseconds_a_move(folder, [(python_bots, arena) for arena in arenas], matches)
    return compared("Python bots: µs a move", *each)


def numpy(folder, arenas, matches):
    contenders = [(bots, arena) for arena in arenas for bots in (python_bots, numpy_bots)]
    hosts = microseconds_a_move(
        folder, contenders, matches, lambda run: run.cpu_seconds - run.referee_seconds
    )
    return {
        f"Unused numpy, against none: time in {whose} hosts": with_numpy / without
        for whose, without, with_numpy in zip(
            ("our", "the other's"), hosts[::2], hosts[1::2], strict=False
        )
    }


def start(folder, arenas, _):
    figures, contenders = {}, [(python_bots, arena) for arena in arenas]
    for workers in ("", "--workers 1", "--workers 2"):
        (runs,) = timed(folder / f"run {workers}", contenders, [2], *workers.split())
        name = f"Two matches, {workers or 'by default'}: CPU seconds"
        figures |= compared(name, *(run.cpu_seconds for run in runs))
    return figures


def main():
    parts = {part.__name__: part for part in (programs, python, numpy, start)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--against", type=Path, help="another installation's `arena` command")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--matches", type=int, default=20_000, help="between Python bots")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    arenas = [ARENA, *([[options.against.absolute()]] if options.against else [])]
    print("| Figure | Median (range) |\n|---|---|")
    for part in options.parts or parts:
        figures = defaultdict(list)
        for _ in range(options.rounds):
            with tempfile.TemporaryDirectory() as folder:
                for name, figure in parts[part](Path(folder), arenas, options.matches).items():
                    figures[name].append(figure)
        for name, values in figures.items():
            print(f"| {name} | {spread(values)} |", flush=True)


if __name__ == "__main__":
    main()
