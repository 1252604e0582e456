"""The ladder's format alone: what it wants played, and in what order."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest

from arena.formats.ladder import Ladder, TimeShare, even_schedule
from arena.store.records import Division

pytestmark = pytest.mark.no_hosts


def names(count):
    return [f"bot-{number:03}" for number in range(count)]


def matches_by_bot(schedule):
    matches = Counter()
    for bots, deals in schedule.items():
        matches.update(dict.fromkeys(bots, deals * len(bots)))
    return matches


@pytest.mark.parametrize("seed", range(25))
def test_everyone_gets_the_same_share_and_at_least_what_was_asked(seed):
    draw = random.Random(seed)
    players = draw.randint(2, 6)
    field, asked = names(draw.randint(players, 25)), draw.choice([1, 50, 333, 3000])
    schedule = even_schedule(field, players, asked)
    matches = matches_by_bot(schedule)
    assert sorted(matches) == field
    assert len(set(matches.values())) == 1 and matches[field[0]] >= asked
    assert all(len(set(bots)) == players for bots in schedule)


def test_a_newcomer_at_large_tables_costs_the_others_few_matches():
    before, after = (even_schedule(names(count), 4, 800) for count in (60, 61))
    # In each ring it parts three of the sixty runs of neighbours.
    assert sum((Counter(before) - Counter(after)).values()) <= sum(before.values()) * 3 / 60


class Simulation:
    """Plays a ladder's steps on paper, and adds up each bot's seconds."""

    def __init__(self, seconds, matches_per_bot=2000):
        field = sorted(seconds)
        division = Division("d", "perudo", 1, 2, {}, entrants=tuple(field))
        self.seconds, self.used = seconds, Counter()
        self.standings = SimpleNamespace(names=field, deals=Counter())
        wanted = even_schedule(field, 2, matches_per_bot)
        self.share = TimeShare(4.0, 2, seconds)
        self.ladder = Ladder(division, {}, wanted, self.share)

    def step(self):
        self.share.forgive_a_turn()
        lines = self.ladder.next(self.standings)
        for bots, deals in lines:
            assert deals.start == self.standings.deals[bots]
            self.standings.deals[bots] = deals.stop
            self.used.update({bot: 2 * len(deals) * self.seconds[bot] for bot in bots})
        return lines

    def upload(self, bot):
        for bots in [bots for bots in self.standings.deals if bot in bots]:
            del self.standings.deals[bots]

    def done_without(self, bot):
        wanted = self.ladder.wanted.items()
        return all(self.standings.deals[bots] == deals for bots, deals in wanted if bot not in bots)


def test_a_new_version_plays_first_and_the_ladder_ends_at_its_share():
    run = Simulation(dict.fromkeys(names(20), 0.002))
    for _ in range(5):
        run.step()
    run.upload("bot-013")
    assert "bot-013" in run.step()[0].bots
    while run.step():
        pass
    assert run.standings.deals == run.ladder.wanted


@pytest.mark.parametrize("hog_seconds", [0.002, 5.0], ids=["often uploaded", "also slow"])
def test_a_bot_that_is_uploaded_before_every_step_starves_nobody(hog_seconds):
    run = Simulation(dict.fromkeys(names(20), 0.002) | {"hog": hog_seconds})
    for _ in range(200):
        if run.done_without("hog"):
            break
        run.upload("hog")
        assert run.step()
    assert run.done_without("hog")
    assert 0 < run.used["hog"] < run.used.total() / 2
