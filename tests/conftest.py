import gc
import os
import signal

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads: idle threads spin

from arena.hosting.portable import SpawnLauncher
from arena.hosting.process import make_launcher
from tests.launchers import NoProcesses, SharedTemplates
from tests.support import Contest

LAUNCHER = "arena.hosting.pool.make_launcher"


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """Start one worker more than there are cores, since many tests wait for a process."""
    return (yield) + 1


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all the imported libraries


@pytest.fixture(scope="session", autouse=True)
def hear_ctrl_c():
    """A shell starts a background job with SIGINT ignored, which the commands would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def quick_starts():
    """Share the templates, and start no worker process unless a test asks for several."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LAUNCHER, SharedTemplates)
        patch.setattr("arena.runner.executors.all_cores", lambda: 1)
        patch.setattr("arena.kit.compare.run.all_cores", lambda: 1)
        patch.setattr("arena.kit.grade.all_cores", lambda: 1)
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keep compiled templates out of the developer's home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def choose_hosts(request, monkeypatch):
    if request.node.get_closest_marker("own_templates"):
        monkeypatch.setattr(LAUNCHER, make_launcher)
    elif request.node.get_closest_marker("no_hosts"):
        monkeypatch.setattr(LAUNCHER, NoProcesses)


@pytest.fixture
def portable_hosts(monkeypatch):
    """Start hosts as macOS and Windows do."""
    monkeypatch.setattr(LAUNCHER, SpawnLauncher)


@pytest.fixture
def contest(tmp_path):
    return Contest(tmp_path / "contest")
