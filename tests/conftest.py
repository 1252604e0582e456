import pytest

from arena.hosting.portable import SpawnLauncher
from tests.support import Contest


@pytest.fixture
def contest(tmp_path):
    return Contest(tmp_path / "contest")


@pytest.fixture
def portable_hosts(monkeypatch):
    """Start hosts as macOS and Windows do."""
    monkeypatch.setattr("arena.hosting.pool.make_launcher", SpawnLauncher)
