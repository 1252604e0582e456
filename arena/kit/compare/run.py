"""Playing a comparison of two bots on as many workers as fit in memory."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from arena.errors import UsageError
from arena.formats.compare import Compare, Comparison
from arena.hosting.memory import memory_budget
from arena.kit.check.loading import temporary_submissions
from arena.kit.compare.matchup import Matchup
from arena.league.comparing import compare
from arena.plugins.entrant import Entrant
from arena.rating import SequentialTest
from arena.runner.batching import UnitSize
from arena.runner.executors import open_executor
from arena.runner.workers import all_cores
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME
from arena.store.writer import Writer, locked, open_writer


@contextmanager
def keeping(out: Path | None) -> Iterator[tuple[Path, Writer | None]]:
    """Yield a folder for frozen copies of bots and, with `out`, the store there that keeps matches.

    Raise UsageError if `out` holds a league's results.
    """
    if out is None:
        with temporary_submissions() as submissions:
            yield submissions, None
        return
    is_new = not (out / STORE_NAME).exists()
    if is_new and out.is_dir() and any(not path.name.startswith(".") for path in out.iterdir()):
        raise UsageError(f"{out} has other files in it. Give --out a new folder.")
    with locked(out), open_writer(out) as store:
        if any(each.format != Compare.name for run in store.runs() for each in run.divisions):
            raise UsageError(f"{out} holds a league's results. Give --out another folder.")
        yield out / SUBMISSIONS_NAME, store


def comparisons(
    matchup: Matchup,
    submissions: Path,
    seed: str,
    test: SequentialTest,
    workers: int | None = None,
    batch: int = UnitSize.matches,
    kept: Writer | None = None,
) -> Generator[Comparison, None, None]:
    """Play two bots against each other, and yield the running result. The last one is final.

    The matches are saved in `kept`, if it is given. Closing the generator ends every process that
    it started.
    """
    with open_executor(submissions, workers or workers_that_fit(matchup)) as executor:
        table, conditions = matchup.table, matchup.conditions
        bots = tuple(map(_with_whole_path, matchup.entrants))
        yield from compare(table, bots, seed, test, conditions, executor, batch, kept)


def _with_whole_path(bot: Entrant) -> Entrant:
    """Return the bot with an absolute source, by which `replay --debug` finds its present code."""
    if bot.plugin.kind in ("house", "package"):
        return bot
    return msgspec.structs.replace(bot, source=str(Path(bot.source).absolute()))


def workers_that_fit(matchup: Matchup) -> int:
    """Return how many worker processes fit in memory, from one up to the number of cores.

    Each worker keeps a process for every bot in every seat.
    """
    needed = min(matchup.memory, memory_budget(1))
    return next((n for n in range(all_cores(), 1, -1) if memory_budget(n) >= needed), 1)
