"""Code behaves in a league as it does in plain Python, which these tests run for the answers."""

import random
import subprocess
import sys

import numpy as np
import pytest

from arena.config import read_config
from arena.kit.check.verdict import check
from arena.match.seeds import bot_seed
from arena.plugins.generators import Generators, Switch
from tests.support import bot_source

IMPORTS = "import pickle, random, numpy as np, numpy.random\n"
DRAW = "(random.random(), random.gauss(), np.random.rand(), np.random.normal())"
BOTH = "random.seed(5); np.random.seed(0)"
# What is run at import, and what at the start of a match.
SEEDINGS = {
    "in a match": ("", BOTH),
    "at import": (f"{BOTH}; np.random.normal(); random.gauss()", ""),
    "both": (BOTH, "random.random(); np.random.seed([1, 2])"),
    "by imported names": ("from numpy.random import seed", "seed(seed=3); random.seed('a')"),
    "from a saved state": (
        f"{BOTH}; SAVED = random.getstate(), np.random.get_state(); np.random.seed()",
        "random.setstate(SAVED[0]); np.random.set_state(SAVED[1])",
    ),
    "from another generator": (
        "random.seed(1); np.random.set_state(np.random.RandomState(9).get_state())",
        "",
    ),
    "with its own bit generator": (
        "random.seed(1); np.random.set_bit_generator(np.random.Philox(4))",
        "",
    ),
}


def python(code, **more):
    done = subprocess.run([sys.executable, *code], capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_seeded_global_generators_draw_what_they_draw_in_plain_python(contest):
    script = IMPORTS + "".join(
        f"{top}\n{start}\nprint([{DRAW} for _ in range(3)])\n" for top, start in SEEDINGS.values()
    )
    expected = python(["-c", script]).splitlines()
    assert "0.5488135039273248" in expected[0]
    for number, ((top, start), draws) in enumerate(zip(SEEDINGS.values(), expected, strict=True)):
        more = f"def __init__(self):\n    {start or 'pass'}\n    self.due = {draws}"
        act = f"if self.due: assert self.due.pop(0) == {DRAW}"
        contest.add(f"bot{number}.py", bot_source(act, IMPORTS + top, more))
    outcome = contest.configure(["bots"], 24).play()
    assert outcome.matches and not outcome.excluded and not outcome.faults()
    assert check(str(contest.bots / "bot1.py"), read_config(contest.config), 600, print).ok


def draws(at_import, seeds, in_match="", **more):
    switch, drawn = Switch(**more), []
    names = {}
    with switch.installed():
        exec(IMPORTS + at_import, names)
        for seed in seeds:
            switch.current = Generators(seed)
            switch.follow()
            exec(in_match, names)
            drawn.append(eval("random.random(), np.random.rand()", names))
    return drawn


def released(seed):
    return random.Random(seed + (1 << 64)).random(), np.random.default_rng(seed).random()


@pytest.mark.parametrize(
    "at_import",
    [
        "",
        "random.random(); np.random.rand()",
        "random.seed(); np.random.seed(None)",
        f"a, b = random.getstate(), np.random.get_state(); {BOTH}\n"
        "random.setstate(a); np.random.set_state(b)",
        "pickle.dumps([random.choice, np.random.seed])",
        "import arena; arena.play_match('perudo', ['random', 'random'], seed=1)",
    ],
    ids=["nothing", "draws", "asks for chance", "puts the state back", "pickles", "plays"],
)
def test_a_bot_that_chooses_no_state_keeps_the_released_streams(at_import):
    seeds = [bot_seed(b"deal", seat) for seat in range(3)]
    assert draws(at_import, seeds) == list(map(released, seeds))


def test_a_state_saved_in_a_match_is_numpy_s_usual_one_and_differs_by_match():
    saves = "s = np.random.get_state(); x = np.random.rand(); np.random.set_state(s)\n"
    saves += "assert s[0] == 'MT19937' and x == np.random.rand()"
    first, second, again = draws("", [1, 2, 1], saves)
    assert first == again and first[1] != second[1]


def test_the_release_s_treatment_of_seeding_can_be_had_for_its_matches():
    assert draws(BOTH, [7], released=True) == [released(7)]
    assert draws("", [7], "np.random.seed(0)", released=True)[0][1] == released(0)[1]


NUMPY_USES = [
    "np.random.rand()",
    "[np.random.normal() for _ in range(3)]",
    "np.random.randint(9, size=5)",
    "np.random.choice(9, 2, replace=False)",
    "np.random.permutation(9)",
    "np.random.bytes(4)",
    "np.random.dirichlet([1, 2])",
    "np.random.multinomial(9, [0.5, 0.5])",
    "np.random.seed(3), np.random.rand()",
    "np.random.get_state()[1][:3]",
    "np.random.Generator(np.random.get_bit_generator()).random()",
    "np.random.mtrand._rand.get_state(legacy=False)",
    "pickle.loads(pickle.dumps(np.random.mtrand._rand)).rand()",
    "__import__('scipy.stats').stats.norm.rvs()",
    "__import__('arena').play_match('perudo', ['random'] * 2, seed=1).places, np.random.rand()",
]


@pytest.mark.parametrize("use", NUMPY_USES)
def test_numpy_is_left_alone_until_a_bot_uses_it_and_then_gives_the_same_numbers(use):
    def results(lazy):
        switch, names, found = Switch(lazy=lazy), {}, []
        with switch.installed():
            exec(IMPORTS, names)
            assert switch.uses_numpy is not lazy
            one, other = Generators(1), Generators(2)
            for switch.current in (one, other, one):
                if switch.uses_numpy:
                    switch.follow()
                found.append(repr(eval(use, names)))
        return found

    assert results(lazy=True) == results(lazy=False)


def test_the_caller_s_generators_are_left_as_they_were():
    seed = np.random.seed
    seed(0)
    draws(BOTH, [1], "np.random.seed(3)")
    assert np.random.seed is seed and np.random.rand() == np.random.RandomState(0).rand()


TABLE = """
import pickle
class Table:
    best = 0
def load():
    with open("table.pickle", "rb") as file: return pickle.load(file)
if __name__ == "__main__":
    with open("table.pickle", "wb") as file: pickle.dump(Table(), file)
TABLE = load()
"""


@pytest.mark.parametrize("writer", ["bot.py", "model.py"])
def test_a_pickle_that_was_written_by_running_the_file_loads(contest, writer):
    top = TABLE if writer == "bot.py" else "from model import *"
    contest.add("entry/model.py", TABLE)
    path = contest.add("entry/bot.py", bot_source("assert type(load()) is Table", top))
    python([writer], cwd=path.parent)
    outcome = contest.configure(["steady", "bots"], 2).play()
    assert len(outcome.matches) == 2 and not outcome.faults()
    assert check(str(path.parent), read_config(contest.config), 600, print).ok


@pytest.mark.parametrize("place", ["act", "top"])
def test_an_unfinished_line_before_an_exception_is_in_the_log_and_the_check(contest, place):
    code = 'print("so", end=" "); print("far", end=" "); 1 / 0'
    path = contest.add("entry.py", bot_source(**{place: code}))
    contest.configure(matches=2).play()
    assert "so far " in (contest.results / "logs/entry.log").read_text(encoding="utf-8")
    assert "| so far" in check(str(path), read_config(contest.config), 600, print).as_text()
