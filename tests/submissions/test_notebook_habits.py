"""A notebook plays as it does in Jupyter, or its author is told what was left out, and where."""

import shutil
from pathlib import Path

import pytest

from arena.kit.check.verdict import check
from arena.submissions.notebooks import left_out_of
from tests.submissions.classes import notebook, zipped
from tests.submissions.test_bot_inside import HOOK, limit_of
from tests.support import Contest, arena, bot_source

TRAIN = "T = {'n': 0}\ndef train(by=3):\n    T['n'] += by\n    return by"
READ = "LIMIT = T['n']"


@pytest.mark.parametrize(
    "cell",
    [
        'if __name__ == "__main__": train()',
        "if '__main__' == __name__:\n    train()\n    print(play_match('x', []))\nelse:\n    1 / 0",
        "if __name__ == '__main__' and T:\n    train()",
        "%prun train()",
        "%prun -s cumulative -l 5 -q train()",
        "%%prun -q\ntrain()",
        "x = %time train(1)\ntrain(2 * x)",
        "if 'google.colab' in str(get_ipython()):\n    T['n'] = 9\nelse:\n    train()",
        "if get_ipython().__class__.__name__ == 'ZMQInteractiveShell':\n    train()",
        "try:\n    get_ipython().config\nexcept NameError:\n    train()",
        "def go():\n    display(T, clear=True)\n    train()\ngo()",
        "from not_installed import *\ntrain()",
        "from math import *\nfrom not_installed.plots import *\ntrain(floor(3.5))",
    ],
)
def test_a_habit_trains_the_bot_as_in_jupyter(cell):
    assert limit_of(TRAIN, cell, READ, HOOK) == 3


def left_out(*cells):
    return left_out_of("a.ipynb", notebook(TRAIN, *cells, READ, HOOK).encode())


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("%timeit train()", "`%timeit train()`"),
        ("%%timeit\ntrain()", "`%%timeit`"),
        ("!python learn.py", "`!python learn.py`"),
        ("if T:\n    %timeit train()", "`%timeit train()`"),
        ("def go():\n    train(len(play_match('x', [])))\ngo()", "`go()`"),
        ("class A:\n    def go(self): train()\nA().go()", "`A().go()`"),
        ("import numpy as np\nnp.save('w', T)", "`np.save('w', T)`"),
        ("same = T\nsame['n'] = 3", "`same['n'] = 3`"),
        ("for row in [T]:\n    row |= {'n': 3}", "`for row in [T]:`"),
        ("train(", "a syntax error"),
    ],
)
def test_what_could_have_trained_it_and_is_not_run_is_listed_by_cell(cell, shown):
    assert f"left out code in cell 2 ({shown})." in left_out(cell)


def test_a_cell_that_asks_where_it_runs_is_pointed_out_and_a_missing_script_is_an_error():
    asks = "try:\n    import google.colab\n    HERE = True\nexcept ImportError:\n    HERE = False"
    assert "cell 2 may do something else" in left_out(asks, "if HERE: train()")
    with pytest.raises(ModuleNotFoundError):
        limit_of(TRAIN, "%run learn.py", READ, HOOK)


def test_plots_and_installs_and_what_is_run_are_not_listed():
    plot = "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])\nprint(T)"
    assert left_out("!pip install x", "train?", plot, "train()", "def unused(): train()") == ""


def verdict(path):
    return check(str(path), None, 1, print)


BROKEN = notebook("import os", "print('no')", "\n\nN = missing", bot_source("N"))
ARRIVALS = {
    "mine.ipynb": (BROKEN, "mine.ipynb"),
    "mine.ipynb.json": (BROKEN, "mine.ipynb"),
    "mine.ipynb.txt": (BROKEN, "mine.ipynb"),
    "mine.py": (BROKEN, "mine.ipynb"),
    "a.zip": (zipped({"w/mine.ipynb": BROKEN, "w/data.txt": ""}), "mine.ipynb"),
    "b.zip": (zipped({"mine.ipynb.json": BROKEN}), "mine.ipynb.json"),
}


@pytest.mark.parametrize("name", ARRIVALS)
def test_an_error_names_the_cell_however_the_notebook_arrives(contest, name):
    content, shown = ARRIVALS[name]
    contest.write({name: content})
    assert f"NameError in {shown}, cell 3: name 'missing'" in verdict(name).as_text()


def test_an_import_keeps_the_names_and_remarks_for_the_students_feedback(contest):
    work = notebook("%timeit train()", bot_source("assert view.bids"))
    both = zipped({"perudo.py": bot_source(), "piko.py": bot_source("(", game="pikopiko")})
    contest.write({"all/Ann Lee.ipynb.json": work, "all/Bo Chen.zip": both})
    contest.write(
        {"a.yaml": "bots: [random, bots/*]\ndivisions: [{game: dudo, matches_per_bot: 2}]"}
    )
    arena("import", "all")
    [problem] = verdict("bots/Ann Lee").steps[1].problems
    assert 'File "Ann Lee.ipynb.json", cell 2, in act\n    assert view.bids' in problem.traceback
    assert "SyntaxError in piko.py" in verdict("bots/Bo Chen").as_text()
    arena("run", "a.yaml")
    arena("report", "results/a", "--feedback")
    assert "%timeit train()" in Path("results/a/feedback/Ann Lee.html").read_text("utf-8")
    for shared in ("report.html", "report.json", "feedback/Bo Chen.html"):
        assert "%timeit" not in Path("results/a", shared).read_text("utf-8")

    shutil.rmtree("bots/.arena-import/notes")  # as an earlier Arena left it
    assert "AssertionError in the notebook, cell 2" in verdict("bots/Ann Lee").as_text()


def test_an_error_names_the_file_that_arena_called_bot_py(contest):
    contest.write({"a.zip": zipped({"mine.py": bot_source(top="import util\nN"), "util.py": ""})})
    assert "NameError in mine.py, line 5" in verdict("a.zip").as_text()


def test_a_notebook_saved_as_python_is_told_of_the_habit(tmp_path):
    habits = {
        "get_ipython": "get_ipython().system('ls')",
        "display": "display(1)",
        "%matplotlib": "%matplotlib inline",
        "!pip": "!pip install x",
        "%time": "x = %time len('')",
        "google.colab": "from google.colab import drive",
    }
    league = Contest(tmp_path)
    for number, line in enumerate(habits.values()):
        league.add(f"n{number}.py", bot_source(top=line))
    excluded = league.configure(matches=2).play().excluded
    for number, habit in enumerate(habits):
        assert f"`{habit}` works only in a notebook" in excluded[f"n{number}"]
