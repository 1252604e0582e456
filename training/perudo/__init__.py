"""Rebuild the Perudo expert's network and endgames."""

from pathlib import Path
from typing import Any

import numpy as np

from arena.house.expert.perudo.endgames import ENDGAMES_FILE
from arena.house.expert.perudo.network import WEIGHTS_FILE
from training.perudo.endgames import solve_all
from training.perudo.learning import learn

SEED = 1
UPDATES = 36_000


def _save(path: Path, arrays: dict[str, Any]) -> None:
    np.savez_compressed(path, **arrays)


def train() -> None:
    _save(ENDGAMES_FILE, solve_all(SEED))
    _save(WEIGHTS_FILE, learn(SEED, UPDATES))
