import pytest

from tests.web.offline import Offline

SEED = "a ladder's seed, fixed so that this test cannot vary"


@pytest.fixture
def offline(contest):
    """Call it with a config's keys, for a contest in this process. Another call restarts it."""
    opened = []

    def make(**keys):
        for each in opened:
            each.close()
        contest.configure(**{"bots": ("random", "steady")} | keys)
        opened.append(Offline(contest, ladder_seed=SEED))
        return opened[-1]

    yield make
    for each in opened:
        each.close()
