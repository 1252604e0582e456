"""Loading bots outside a league, where there is no results folder for their frozen copies."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.hosting.pool import Conditions, HostPool
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import load
from arena.store.database import SUBMISSIONS_NAME
from arena.submissions import resolve_bot


@contextmanager
def temporary_submissions() -> Iterator[Path]:
    """Yield a temporary path for frozen copies of bots, and delete it on exit."""
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, SUBMISSIONS_NAME)


def house_bots(game: str, pool: HostPool, conditions: Conditions) -> list[Entrant]:
    """Return the house bots to practise against: `random`, then `steady` if it plays the game."""
    random, steady = (resolve_bot(name, pool.submissions) for name in ("random", "steady"))
    knows = game in load(steady, None, pool, conditions).ready.games
    return [random, steady] if knows else [random]
