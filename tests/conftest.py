import os

import pytest

from arena.hosting.portable import SpawnLauncher
from tests.support import Contest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads: idle threads spin


@pytest.fixture
def contest(tmp_path):
    return Contest(tmp_path / "contest")


@pytest.fixture
def portable_hosts(monkeypatch):
    """Start hosts as macOS and Windows do."""
    monkeypatch.setattr("arena.hosting.pool.make_launcher", SpawnLauncher)
