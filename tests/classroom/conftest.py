import pytest

from tests.classroom.course import Course


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.formats.share.DEALS", 20)  # these bots' shares are exact anyway
    return Course(tmp_path)
