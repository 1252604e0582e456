"""Seeded training scripts that rebuild the networks and endgame tables of the house experts."""

import importlib
import time

GAMES = ("pikopiko", "perudo")


def rebuild(game: str) -> str:
    """Retrain and overwrite the data files of `game` (or "luck"), and return a line that says how
    long that took."""
    start = time.process_time()
    importlib.import_module(f"training.{game}").train()
    return f"Rebuilt the {game} tables in {time.process_time() - start:.0f} s of CPU time."
