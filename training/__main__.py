"""Rebuild the experts' tables in place, each game on a core of its own."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor

from training import GAMES, rebuild


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("game", nargs="?", choices=GAMES, help="default: every game")
    chosen = parser.parse_args().game
    # Before numpy loads: the number of threads changes the order of sums, and so the tables.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    if chosen:
        print(rebuild(chosen))
        return
    with ProcessPoolExecutor(len(GAMES)) as pool:
        print(*pool.map(rebuild, GAMES), sep="\n")


if __name__ == "__main__":
    main()
