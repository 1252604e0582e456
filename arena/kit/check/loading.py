"""Loading a bot outside a league, with no results folder to keep its frozen copy in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.hosting.handle import Host
from arena.hosting.pool import Conditions, HostPool
from arena.plugins.entrant import Entrant
from arena.store.database import SUBMISSIONS_NAME
from arena.submissions import resolve_bot


@contextmanager
def temporary_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, SUBMISSIONS_NAME)


def load(entrant: Entrant, game: str | None, pool: HostPool, conditions: Conditions) -> Host:
    """Its host for seat 0, or with no game one that lists its games. May raise HostLost."""
    host = pool.host(entrant, game, conditions, (0, None))
    if game is None:
        host.stop()
    return host


def house_bots(game: str, pool: HostPool, conditions: Conditions) -> list[Entrant]:
    """`random`, and then `steady` if it knows this game."""
    random, steady = (resolve_bot(name, pool.submissions) for name in ("random", "steady"))
    knows = game in load(steady, None, pool, conditions).ready.games
    return [random, steady] if knows else [random]
