"""How many planted copies the hints find, how many false pairs they add, and what they cost.

python -m tests.benchmarks.copying GAME MATCHES_PER_BOT SEED...

With fewer than 40 matches a bot the league is a gauntlet, which is quicker.
"""

import sys
import tempfile
from pathlib import Path

import psutil

from arena.classroom.hints import find_hints
from arena.config import read_config
from tests.copying.classes import enter_class
from tests.support import Contest


def cpu():
    """Of this process and all that it has started."""
    me = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (me, *me.children(recursive=True)))


def main(game, matches, *seeds):
    found = {}

    def timed(*run):
        before, hints = cpu(), find_hints(read_config(contest.config), contest.results, *run)
        found.update(hints=hints, seconds=cpu() - before, end=cpu())

    division = {"game": game}
    if int(matches) < 40:
        division |= {"format": "gauntlet", "opponents": ["steady"]}
    for seed in map(int, seeds):
        with tempfile.TemporaryDirectory() as folder:
            contest = Contest(Path(folder, "class"))
            planted = enter_class(contest, game, seed, matches=int(matches), division=division)
            start = cpu()
            contest.play(played=timed)
            share = found["seconds"] / (found["end"] - start)
        false = [hint for hint in found["hints"] if hint[:2] not in planted]
        print(
            f"{game}, class {seed}: {len(found['hints']) - len(false)} of {len(planted)} found, "
            f"{len(false)} false, {found['seconds']:.1f} CPU s, {share:.0%} of the league"
        )
        for hint in false:
            print("   ", *hint)


if __name__ == "__main__":
    main(*sys.argv[1:])
