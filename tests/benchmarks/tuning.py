"""How near does `arena tune` come to the best params, and how often does it claim a false gain?

python -m tests.benchmarks.tuning near [RUNS]
python -m tests.benchmarks.tuning idle [RUNS]
"""

import math
import sys
import tempfile
from bisect import bisect_right
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from arena.hosting.pool import Conditions, HostPool
from arena.kit.compare.matchup import MatchupArguments
from arena.lab.tuning.run import tune
from arena.lab.tuning.search import Candidate
from arena.lab.tuning.setup import set_up
from arena.lab.tuning.space import read_space
from arena.lab.tuning.stages import StageRunner
from arena.league.protection import choose_confinement
from arena.match import Limits
from arena.runner.executors import open_executor
from arena.store.writer import in_memory_store
from tests.support import ROOT

DOUBTER = ROOT / "bots" / "doubter.py"
# With ten dice at most, its play changes only at these limits. So this grid misses nothing.
STEPS = sorted({Fraction(bid, dice) for dice in range(2, 11) for bid in range(dice + 1)})


def prepared(bot, start, param, folder):
    conditions = Conditions(Limits(), choose_confinement("auto", print))
    request = MatchupArguments(str(bot), str(bot), start, start)
    with HostPool(folder / "store" / "frozen") as pool:
        return set_up(request, (), read_space([param]), pool, conditions), pool.submissions


def tunings(setup, frozen, folder, matches, runs):
    for seed in range(runs):
        yield tune(setup, frozen, folder, matches, str(seed), 1, lambda *_: None)


def elo(candidate):
    return 400 * math.log10(candidate.score / (1 - candidate.score))


def near(folder, runs=10):
    """From a limit of 0.6, which is also the opponent, in 20,000 matches."""
    setup, frozen = prepared(DOUBTER, {"limit": 0.6}, "limit=0.0:0.99", folder)
    found = []
    for tuned in tunings(setup, frozen, folder, 20_000, runs):
        print(tuned.params, tuned.retest.estimate, flush=True)
        found.append(tuned)

    grid = [Candidate(f"from {a}", {"limit": float(a + b) / 2}) for a, b in pairwise(STEPS)]
    steps = list(map(float, STEPS))
    chosen = [grid[bisect_right(steps, tuned.params["limit"]) - 1] for tuned in found]
    with in_memory_store() as store, open_executor(frozen, 1) as executor:
        play = StageRunner(setup, "grid", store, executor, lambda matches: None).play
        play(grid, 500)
        best = max(map(elo, grid))
        close = [each for each in grid if elo(each) > best - 50 or each in chosen]
        play(close, 8000)
    for each in grid:
        print(f"{each.params['limit']:.3f} {elo(each):+7.1f} Elo in {each.matches:,} matches")
    gaps = [max(map(elo, close)) - elo(each) for each in chosen]
    print("Elo short of the grid's best:", *(f"{gap:.1f}" for gap in gaps))
    print(f"Within 10 Elo in {sum(gap <= 10 for gap in gaps)} runs of {runs}.")


def idle(folder, runs=60):
    """The parameter only reseeds the bot, so candidates differ, but by luck alone."""
    source = DOUBTER.read_text(encoding="utf-8")
    source = source.replace("= 0.4)", "= 0.4, salt: int = 0)")
    source = source.replace("= limit\n", "= limit; self.rng.seed(self.rng.random() + salt)\n")
    (bot := folder / "salted.py").write_text(source, encoding="utf-8")
    setup, frozen = prepared(bot, {}, "salt=1:1000", folder)
    leads = [tuned.retest.estimate for tuned in tunings(setup, frozen, folder, 1000, runs)]
    claims = sum(lead.low is not None and lead.low > 0 for lead in leads)
    mean, most = sum(lead.elo for lead in leads) / runs, max(lead.elo for lead in leads)
    print(f"A gain is claimed in {claims} runs of {runs}. Mean {mean:+.1f} Elo, most {most:+.1f}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"near": near, "idle": idle}[sys.argv[1]](Path(temporary), *map(int, sys.argv[2:]))
