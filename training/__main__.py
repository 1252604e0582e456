"""Rebuild the experts' tables in place: `python -m training [GAME]`."""

import argparse
import importlib
import os
import time

GAMES = ("pikopiko", "perudo")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("game", nargs="?", choices=GAMES, help="default: every game")
    chosen = parser.parse_args().game
    # Before numpy loads: the number of threads changes the order of sums, and so the tables.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    for game in [chosen] if chosen else GAMES:
        start = time.process_time()
        importlib.import_module(f"training.{game}").train()
        print(f"Rebuilt the {game} tables in {time.process_time() - start:.0f} s of CPU time.")


if __name__ == "__main__":
    main()
