"""A real scheduler and real workers, started here, on loopback only."""

import contextlib
import re
import signal
import socket
import subprocess
import sys

import pytest

from arena.config import read_config
from arena.hosting.pool import Conditions
from arena.match import Limits
from arena.runner.cluster import Cluster as Executor
from arena.runner.qualifier import Trial
from arena.submissions import gather
from tests.league.loopback import Cluster
from tests.support import ARENA, Contest, Outcome, bot_source, needs_sandbox, wait_until

pytestmark = [pytest.mark.slow, needs_sandbox]


@pytest.fixture
def cluster(tmp_path):
    with contextlib.closing(Cluster(tmp_path)) as cluster:
        yield cluster


def league(contest):
    contest.add("entry/bot.py", bot_source(top="import helper"))
    contest.add("entry/helper.py", "")
    return contest.configure(matches=6000)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return league(Contest(tmp_path_factory.mktemp("local"))).play(workers=2).record()


def start(contest, cluster):
    command = [
        *ARENA,
        "run",
        contest.config,
        "--out",
        contest.results,
        "--cluster",
        cluster.address,
    ]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def test_a_worker_killed_in_mid_run_changes_nothing(contest, cluster, local):
    survivor, victim = cluster.add_worker("one"), cluster.add_worker("two")
    with start(league(contest), cluster) as run:
        wait_until(contest.stored)
        wait_until(lambda: len(victim.children(recursive=True)) > 1)
        victim.kill()
        assert contest.stored() < len(local)
        said = run.communicate()[1]
    assert run.returncode == 0, said
    assert "The worker two" in said and "has left" in said
    outcome = Outcome(contest.results)
    assert outcome.manifest.sandbox == "confined"
    assert outcome.record() == local and not outcome.faults()
    wait_until(lambda: not survivor.children())


def test_a_cup_is_the_same_on_a_cluster_as_on_one_worker(contest, cluster):
    cup = {"game": "perudo", "name": "cup", "format": "knockout", "seeded_by": "perudo-2p"}
    for number in range(3):
        contest.add(f"bot{number}.py", bot_source(f"# {number}"))
    contest.configure(divisions=[{"game": "perudo", "matches_per_bot": 8}, cup])
    alone = contest.play(contest.folder / "alone").record()
    for name in ("one", "two"):
        cluster.add_worker(name)
    assert list(contest.play(cluster=cluster.address).record().items()) == list(alone.items())


def test_a_worker_that_restarts_at_its_address_is_sent_the_bots_again(contest, cluster):
    submissions = contest.folder / "submissions"
    config = read_config(league(contest).config)
    entrant = next(e for e in gather(config, submissions).entrants if e.name == "entry")
    table = config.divisions[0].table()
    trial = Trial(entrant, (table,), Conditions(Limits(), confined=True))
    first = cluster.add_worker("first")
    port = re.search(r"Start worker at: +\S+:(\d+)", (cluster.folder / "1.log").read_text())[1]
    with contextlib.closing(Executor(cluster.address, submissions, lambda _: None)) as executor:
        assert table.name in next(executor.run([trial])).passed
        first.kill()
        first.wait()
        cluster.add_worker("second", port=port)  # between two roll calls
        assert table.name in next(executor.run([trial])).passed


def test_an_interrupted_cluster_run_resumes_locally(contest, cluster, local):
    cluster.add_worker("one")
    with start(league(contest), cluster) as run:
        wait_until(contest.stored)
        run.send_signal(signal.SIGINT)
        said = run.communicate()[1]
    assert run.returncode == 130, said
    outcome = contest.play(workers=2)
    assert 0 < outcome.manifest.reused < len(local)
    assert outcome.record() == local


def test_an_adaptive_league_with_luck_plays_the_same_there(contest, cluster, tmp_path):
    cluster.add_worker("one")
    contest.add("entry.py", bot_source())
    contest.configure(matches=400, division={"format": "adaptive", "luck": "adjusted", "prizes": 2})
    there = contest.play(cluster=cluster.address).record()
    assert list(there.items()) == list(contest.play(tmp_path / "here").record().items())


def test_an_unfit_worker_is_refused_by_name(contest, cluster):
    cluster.add_worker("old", "import arena._version as v; v.__version__ = '0.0.1'")
    cluster.add_worker("bare", "import landlockpy; landlockpy.supported = lambda: False")
    cluster.add_worker("empty", "import sys; sys.modules['arena'] = None")
    said = league(contest).run("--cluster", cluster.address, status=1).stderr
    lines = {line.split()[2]: line for line in said.splitlines() if "is refused" in line}
    assert "it has Arena 0.0.1" in lines["old"]
    assert "no Landlock" in lines["bare"]
    assert "cannot run Arena" in lines["empty"]
    assert "Every worker" in said


def test_an_unreachable_scheduler_is_explained(contest):
    with socket.socket() as unused:  # bound here, and not listening
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        said = league(contest).run("--cluster", address, status=1).stderr
    assert said.startswith(f"Cannot reach a Dask scheduler at {address}")


def test_a_missing_extra_is_explained(contest):
    code = "import sys; sys.modules['distributed'] = None; from arena.cli import main; main()"
    arguments = ["run", league(contest).config, "--out", contest.results, "--cluster", "unused"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'dice-arena[cluster]'" in done.stderr
