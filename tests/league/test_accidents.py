"""However a run ends, no process is left, no bot is blamed, and the next run ends the same."""

import contextlib
import math
import os
import random
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import ARENA, Contest, Outcome, bot_source, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses signals and resource limits"),
]

MATCHES = 2400


def league(contest):
    more = f"""
        def __init__(self):
            BEGUN.append(1)
            while len(BEGUN) > {MATCHES // 8} and os.path.exists({str(contest.folder / "hold")!r}):
                time.sleep(0.01)
        def observe(self, event): pass
    """
    contest.add("entry.py", bot_source(top="BEGUN = []", more=more))
    return contest.configure(matches=MATCHES, limits={"move_seconds": 500, "match_seconds": 500})


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return league(Contest(tmp_path_factory.mktemp("undisturbed"))).play(workers=2).record()


def start(contest, workers=2):
    command = [*ARENA, "run", contest.config, "--out", contest.results, "--workers", str(workers)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@contextlib.contextmanager
def held_run(contest, workers=2):
    """A run that waits part of the way, however slow the test is, and a function to let it go."""
    hold = contest.folder / "hold"
    hold.touch()
    with start(league(contest), workers) as run:
        try:
            yield run, hold.unlink
        finally:
            hold.unlink(missing_ok=True)


def living(processes):
    def alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(alive, processes))


def test_twenty_kills_of_the_referee(contest, undisturbed):
    league(contest)
    rng = random.Random(3)
    seen = set()
    for kill in range(20):
        before = contest.stored()
        with start(contest, workers=1 + kill % 2) as run:
            # Moments are counted in the referee's progress, so that a busy machine hits the same.
            spent = math.inf if kill % 3 == 2 else rng.uniform(0.1, 1.2)
            wait_until(
                lambda spent=spent, before=before: (
                    run.poll() is not None
                    or sum(run.cpu_times()[:2]) > spent
                    or contest.stored() > before
                )
            )
            family = []
            with contextlib.suppress(psutil.NoSuchProcess):
                run.suspend()
                family = run.children(recursive=True)
                run.kill()
        wait_until(lambda family=family: not living(family))
        assert contest.stored() >= before
        seen.add(contest.stored())
    assert len(seen) > 2
    assert contest.play().record() == undisturbed
    assert contest.stored() == len(undisturbed)


@pytest.mark.parametrize("depth", [1, 2, 3], ids=["a worker", "a template", "a host"])
def test_a_killed_process_is_nobodys_fault(contest, undisturbed, depth):
    with held_run(contest) as (run, let_go):
        wait_until(contest.stored)
        family, victims = run.children(recursive=True), [run]
        for _ in range(depth):
            victims = [child for parent in victims for child in parent.children()]
        assert victims
        for victim in victims[::2]:
            with contextlib.suppress(psutil.NoSuchProcess):
                victim.kill()
        assert contest.stored() < len(undisturbed)
        let_go()
        run.communicate()
        assert run.returncode == 0
    wait_until(lambda: not living(family))
    assert Outcome(contest.results).record() == undisturbed


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_writes_a_report_marked_incomplete(contest, undisturbed, workers):
    with held_run(contest, workers) as (run, _):
        wait_until(contest.stored)
        family = run.children(recursive=True)
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=120)[1]
        assert run.returncode == 130
    assert not living(family)
    assert "marked incomplete" in said and "Traceback" not in said
    report = contest.report()
    assert not report["complete"] and 0 < report["played"] < report["scheduled"]
    finished = contest.play()
    assert (finished.record(), finished.manifest.reused) == (undisturbed, report["played"])


def test_a_host_that_is_stuck_in_c_ends_with_a_killed_referee(contest):
    contest.add("stuck.py", bot_source("sum(range(10**12))"))
    with start(contest.configure(limits={"move_seconds": 500, "match_seconds": 500})) as run:

        def stuck():
            with contextlib.suppress(psutil.NoSuchProcess):
                family = run.children(recursive=True)
                return any(member.cpu_times().user > 1 for member in family) and family

        family = wait_until(stuck)
        run.kill()
    wait_until(lambda: not living(family))


def test_a_full_disk_loses_nothing(contest, undisturbed):
    def limit_file_size():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = league(contest).run_as_process(status=1, preexec_fn=limit_file_size)
    assert "make room and run again" in done.stderr
    assert contest.play().record() == undisturbed


def test_a_busy_machine_times_nobody_out(contest):
    think = """
        end = time.process_time() + 0.02 * (not view.bids and view.total_dice > 8)
        while time.process_time() < end: pass
    """
    contest.add("thinker.py", bot_source(think))
    contest.configure(["steady", "bots"], 12, limits={"move_seconds": 0.07})
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(everywhere)})  # inherited, so one core is crowded
    # A session each, as the bots have: the kernel may share a core out between sessions.
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(4)]
    try:
        outcome = contest.play()
    finally:
        os.sched_setaffinity(0, everywhere)
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert len(outcome.matches) == 12 and not outcome.faults()
