"""Retrain the house experts and overwrite their data files, each game on a core of its own."""

import argparse
import importlib
import os
from concurrent.futures import ProcessPoolExecutor

from training import GAMES, rebuild


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("game", nargs="?", choices=(*GAMES, "luck"), help="default: every game")
    parser.add_argument(
        "--newest",
        action="store_true",
        help="retrain only expert@2's Perudo network, and leave expert@1 as it is",
    )
    options = parser.parse_args()
    # Use one thread, since the number of threads changes the order of sums, and so the weights.
    # This must be set before numpy loads.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    if options.newest:
        importlib.import_module("training.perudo").train_second_version()
        return
    if options.game:
        print(rebuild(options.game))
        return
    with ProcessPoolExecutor(len(GAMES)) as pool:
        print(*pool.map(rebuild, GAMES), sep="\n")


if __name__ == "__main__":
    main()
