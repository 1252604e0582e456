import tempfile

import pytest


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder in which this test's builds run."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "dice-arena" / "builds"


@pytest.fixture
def short_checks(monkeypatch):
    monkeypatch.setattr("arena.kit.check.evidence.MATCHES_A_GAME", 4)
