"""The manual's autograder, in folders laid out as on Gradescope."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_run_autograder_writes_the_results(tmp_path):
    """This environment stands in for that of setup.sh, and the user stays the same."""
    shutil.copytree(ROOT / "configs/gradescope", tmp_path / "source")
    shutil.copy(tmp_path / "source/run_autograder", tmp_path)
    for folder in ("submission", "results", "bin"):
        (tmp_path / folder).mkdir()
    (tmp_path / "submission/mine.py").write_text("from arena.house.steady import *")
    (tmp_path / "arena-env").symlink_to(Path(sys.executable).parent.parent)
    (setpriv := tmp_path / "bin/setpriv").write_text('#!/bin/sh\nshift 4\nexec "$@"\n')
    setpriv.chmod(0o755)
    environment = os.environ | {"PATH": f"{setpriv.parent}:{os.environ['PATH']}"}
    subprocess.run([tmp_path / "run_autograder"], env=environment, check=True)
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    # A copy of steady beats random, and wins exactly half of its matches against steady.
    assert results["score"] == 10
    assert results["leaderboard"] == [{"name": "strength (% won)", "value": 50}]
