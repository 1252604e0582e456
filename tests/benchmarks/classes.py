"""The time and memory of whole leagues: the shipped one, and classes of sixty.

    python -m tests.benchmarks.classes

Each is one `arena run`, on all cores, with at most 1,024 open files.
"""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.leagues import timed_run
from tests.league import classroom
from tests.support import ROOT, Contest

MATCHES_PER_BOT = 1000
SAMPLES = {"pikopiko": "cautious.py", "perudo": "listener.py"}


def shipped(contest):
    shutil.copytree(ROOT / "bots", contest.bots, dirs_exist_ok=True)
    config = (ROOT / "configs" / "league.yaml").read_text(encoding="utf-8")
    contest.config.write_text(config.replace("../bots", "bots"), encoding="utf-8")


def with_numpy(game, contest):
    source = (ROOT / "bots" / SAMPLES[game]).read_text(encoding="utf-8")
    for number in range(60):
        contest.add(f"bot-{number:02}.py", f"{source}\nimport numpy  # {number}\n")
    contest.configure(["bots"], MATCHES_PER_BOT, {"game": game, "players": 4})


def main():
    varied = partial(classroom.hand_in, matches=MATCHES_PER_BOT)
    leagues = {"configs/league.yaml": shipped}
    leagues |= {f"60 import numpy, {game}-4p": partial(with_numpy, game) for game in SAMPLES}
    leagues |= {"60 varied, 10 broken, perudo-2p and perudo-4p": varied}
    print("| League | Matches | Seconds | Peak MB |\n|---|---|---|---|")
    for name, build in leagues.items():
        with tempfile.TemporaryDirectory() as folder:
            build(contest := Contest(Path(folder)))
            run = timed_run(contest, weigh=True, preexec_fn=classroom.few_open_files)
        if build is varied:
            classroom.check(run.report)
        else:
            assert run.report["complete"] and not run.report["excluded"]
        cells = name, f"{run.report['played']:,}", f"{run.seconds:.0f}", f"{run.megabytes:,.0f}"
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
