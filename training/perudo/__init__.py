"""Rebuild the Perudo expert's networks and endgames."""

from pathlib import Path
from typing import Any

import numpy as np

from arena.house.expert.perudo.endgames import ENDGAMES_FILE
from arena.house.expert.perudo.network import HARDENED_FILE, WEIGHTS_FILE, shipped_weights
from training.perudo.endgames import solve_all
from training.perudo.hardening import harden
from training.perudo.self_play import learn

SEED, HARDENING_SEED = 1, 2
UPDATES = 36_000


def _save(path: Path, arrays: dict[str, Any]) -> None:
    np.savez_compressed(path, **arrays)


def train() -> None:
    """Rebuild all the Perudo expert's data files: the endgames and both versions' networks."""
    _save(ENDGAMES_FILE, solve_all(SEED))
    _save(WEIGHTS_FILE, learn(SEED, UPDATES))
    train_second_version()


def train_second_version() -> None:
    """Train and save the network of `expert@2`, starting from the files of `expert@1` on disk."""
    _save(HARDENED_FILE, dict(harden(shipped_weights(), HARDENING_SEED)))
