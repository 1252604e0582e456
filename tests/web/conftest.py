import pytest

from tests.web.offline import Offline


@pytest.fixture
def offline(contest):
    """Call it with a config's keys, for a contest in this process."""
    opened = []

    def make(**keys):
        opened.append(Offline(contest.configure(**{"bots": ("random", "steady")} | keys)))
        return opened[-1]

    yield make
    for each in opened:
        each.close()
