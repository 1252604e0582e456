"""Seeded scripts that rebuild the tables which the house experts ship with."""

import importlib
import time

GAMES = ("pikopiko", "perudo")


def rebuild(game: str) -> str:
    start = time.process_time()
    importlib.import_module(f"training.{game}").train()
    return f"Rebuilt the {game} tables in {time.process_time() - start:.0f} s of CPU time."
