"""Prints how long the show of a cup of sixteen lasts, when it runs by itself at the usual speed.

Run it from the project's root: python -m tests.benchmarks.show
"""

import re
import tempfile
from pathlib import Path
from statistics import median

from arena import run_league
from arena.reports.show.cup import CupScenes
from arena.reports.show.timeline import Timeline
from tests.reports.stores import summary_of
from tests.support import ROOT

SEEDS = range(1, 11)


def config_for(game):
    """The sample cup. At Piko Piko, other bots stand in for those that play only Perudo."""
    text = (ROOT / "configs" / "cup.yaml").read_text(encoding="utf-8")
    text = text.replace("../bots", str(ROOT / "bots")).replace("600", "150")
    if game == "pikopiko":
        text = text.replace("listener.py", "thief.py").replace("doubter.py", "almanac")
        text = re.sub(r"nerve: ([-.\d]+)", lambda n: f"nerve: {(float(n[1]) + 0.8) / 3:.2f}", text)
    return text.replace("perudo", game)


def minutes(config, seed):
    run_league(config, out=config.parent / "results", seed=seed)
    summary, timeline = summary_of(config.parent / "results"), Timeline()
    CupScenes(timeline, summary.finished_cups[0])
    timeline.add_ending(summary)
    return timeline.seconds / 60


if __name__ == "__main__":
    for game in ("perudo", "pikopiko"):
        with tempfile.TemporaryDirectory() as folder:
            (config := Path(folder) / "cup.yaml").write_text(config_for(game), encoding="utf-8")
            found = [minutes(config, seed) for seed in SEEDS]
        print(f"{game}: {median(found):.1f} minutes, from {min(found):.1f} to {max(found):.1f}")
