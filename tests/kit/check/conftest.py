import pytest

from arena.config import read_config
from arena.kit.check.verdict import check


@pytest.fixture
def checked(contest, monkeypatch):
    """Check a bot against a league of one small division.

    The number of matches ends the check, and not the clock, so a busy machine changes nothing.
    """
    monkeypatch.setattr("arena.kit.check.evidence.MATCHES_A_GAME", 16)

    def run(source, name="entry.py", seconds=600, **config):
        contest.add(name, source)
        contest.configure(**config)
        plugin = contest.bots / name.partition("/")[0]
        return check(str(plugin), read_config(contest.config), seconds, lambda _: None)

    return run
