"""Running a whole tuning: the search, and then the retest of its winner on fresh dice."""

import math
import secrets
import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from arena.formats.compare import Comparison
from arena.kit.compare.run import comparisons, workers_that_fit
from arena.lab.tuning.search import Candidate, Search
from arena.lab.tuning.setup import TuningSetup
from arena.lab.tuning.stages import StageRunner
from arena.league.progress import progress_bar
from arena.match import Limits
from arena.match.seeds import hashed
from arena.rating import SequentialTest
from arena.runner.executors import open_executor
from arena.store.writer import locked, open_writer

_RETEST_SHARE = 0.2
_ELO_A_DEAL = 600  # divided by sqrt(deals), this is about half the width of the 95% interval


@dataclass(frozen=True)
class Tuned:
    """The result of a tuning: every candidate tried, and how the winner did in its retest."""

    setup: TuningSetup
    seed: str
    candidates: list[Candidate]
    """Every candidate that was tried, with the winner first."""
    retest: Comparison
    """The winner's comparison with the untuned bot, on dice that the search did not use."""

    @property
    def params(self) -> dict[str, Any]:
        """The winner's params, together with any starting params that were not searched."""
        return {**self.setup.start.params, **self.candidates[0].params}

    @property
    def matches(self) -> int:
        """The number of matches played in the search and the retest together."""
        return sum(each.matches for each in self.candidates) + self.retest.matches


class Retest(SequentialTest):
    """The test of the best params found against the untuned bot, over a fixed number of matches.

    It never stops early, since stopping while the tuned bot is ahead would overstate its lead.
    """

    def __init__(self, deals: int, *, adjusted: bool = False) -> None:
        super().__init__(_ELO_A_DEAL / math.sqrt(deals), deals, adjusted=adjusted)

    @property
    def done(self) -> bool:
        return self.deals >= self.max_deals


def tune(
    setup: TuningSetup,
    submissions: Path,
    out: Path,
    matches: int,
    seed: str | None,
    workers: int | None,
    began: Callable[[str, bool], None],
) -> Tuned:
    """Search for the bot's best params and retest the winner, within a budget of `matches`.

    The search's matches are stored in `out` until the end, so the same call resumes an interrupted
    search. `began` is called before play, with the seed and whether this call is resuming.
    """
    players = setup.matchup.table.players
    retest_a_deal = 2 if players == 2 else 2 * players
    deals = int(matches * _RETEST_SHARE) // retest_a_deal
    search = Search(setup.space, matches - deals * retest_a_deal, players * len(setup.tables))
    table = msgspec.to_builtins(setup.matchup.table)
    if (limits := setup.matchup.conditions.limits) != Limits():
        table = [table, msgspec.to_builtins(limits)]
    asked = setup.start.fingerprint, repr(setup.space), table, setup.tables, setup.luck
    unfinished = out / f".unfinished-{hashed(*asked, matches, seed).hex()[:12]}"
    with locked(unfinished), open_writer(unfinished) as store:
        earlier = store.meta("seed")
        store.set_meta("seed", seed := earlier or seed or str(secrets.randbits(63)))
        began(seed, earlier is not None)
        with progress_bar("Tuning", "matches", matches) as bar:
            cores = workers or workers_that_fit(setup.matchup)
            with open_executor(submissions, cores) as executor:
                ranked = search.run(
                    StageRunner(setup, seed, store, executor, bar.update).play, seed
                )
            test = Retest(deals, adjusted=bool(setup.luck))
            matchup = setup.retest(ranked[0].params)
            with closing(comparisons(matchup, submissions, seed, test, cores)) as progress:
                retest = Comparison()
                for so_far in progress:
                    bar.update(so_far.matches - retest.matches)
                    retest = so_far
    shutil.rmtree(unfinished, ignore_errors=True)
    return Tuned(setup, seed, ranked, retest)
