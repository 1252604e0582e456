"""A league builds on the matches that it has, and plays on until everyone has their share."""

import random
from collections import Counter
from itertools import combinations, permutations

import pytest

from arena.league.rematch import departures
from arena.league.verify import problems_in
from arena.runner.executors import open_executor
from arena.store.archive import open_archive
from arena.store.writer import Writer
from tests.league.schedules import schedule
from tests.support import bot_source

pytestmark = pytest.mark.no_hosts

SHORT = {"dice": 2}
CRASHES = "if len(view.dice) == 1 and self.rng.random() < 0.2: os._exit(1)"


def matches_of(matches):
    return Counter(bot for match in matches for bot in match.bots)


@pytest.mark.slow
def test_the_rest_play_on_when_two_strike_out(contest, tmp_path):
    for number in range(9):
        contest.add(f"bot{number}.py", bot_source(CRASHES if number < 2 else "", f"N = {number}"))
    division = {"players": 6, "rules": SHORT}
    contest.configure(["bots"], 120, division, limits={"strikes": 3})
    outcome = contest.play()
    assert sorted(outcome.excluded) == ["bot0", "bot1"]
    played = matches_of(outcome.matches)
    assert len(played) == 7 and 120 <= min(played.values()) <= max(played.values()) < 140
    assert not outcome.manifest.divisions[0].inherited
    assert contest.play(tmp_path / "other", workers=2, batch=12).record() == outcome.record()


def test_a_division_that_strikes_have_emptied_says_so(contest):
    contest.add("frail.py", bot_source(CRASHES))
    outcome = contest.configure(["steady", "bots"], 400, limits={"strikes": 0}).play()
    assert "perudo-2p is not rated: after strike-outs, it needs 2" in outcome.manifest.notes[0]


def test_a_gauntlet_plays_on_when_an_opponent_strikes_out(contest):
    contest.add("frail.py", bot_source(CRASHES))
    gauntlet = {"format": "gauntlet", "opponents": ["frail", "steady"], "rules": SHORT}
    outcome = contest.configure(matches=200, division=gauntlet, limits={"strikes": 1}).play()
    assert matches_of(outcome.matches) == {"random": 200, "steady": 200}


def counts(deals):
    each, met, after = Counter(), Counter(), Counter()
    for table, count in deals.items():
        each.update(dict.fromkeys(table, count * len(table)))
        met.update(dict.fromkeys(combinations(sorted(table), 2), count))
        after.update(dict.fromkeys(zip(table, table[1:] + table[:1], strict=True), count))
    return each, met, after


CLASS = [f"bot{number:02}" for number in range(60)]


@pytest.fixture(scope="module")
def sixty():
    return schedule(CLASS, 4, 3000)


@pytest.mark.parametrize("newcomers", [["late"], ["late1", "late2", "late3", "late4", "late5"]])
def test_newcomers_cost_only_their_own_matches_and_meet_everyone_evenly(sixty, newcomers):
    deals = schedule(CLASS + newcomers, 4, 3000, sixty)
    assert not sixty - deals
    assert (
        (deals - sixty).total() <= len(newcomers) * 3000 / 4 < len(newcomers) * sixty.total() / 10
    )
    each, met, after = counts(deals)
    for late in newcomers:
        assert 3000 <= each[late] < 3100
        others = [bot for bot in each if bot != late]
        fair = each[late] / 4 / len(others)
        assert all(abs(met[tuple(sorted((late, bot)))] - 3 * fair) <= 0.3 * fair for bot in others)
        assert all(abs(after[late, bot] - fair) <= 0.6 * fair for bot in others)


def test_raising_the_matches_drops_none_and_stays_even(sixty):
    deals = schedule(CLASS, 4, 4000, sixty)
    assert not sixty - deals
    each, met, after = counts(deals)
    assert 4000 <= min(each.values()) <= max(each.values()) <= 4100
    fair = 1000 / 59
    assert all(abs(met[pair] - 3 * fair) <= 0.3 * fair for pair in combinations(CLASS, 2))
    assert all(abs(after[pair] - fair) <= 0.25 * fair for pair in permutations(CLASS, 2))


def test_an_edit_alone_leaves_the_schedule_of_a_first_run(sixty):
    played = {bots: deals for bots, deals in sixty.items() if "bot07" not in bots}
    assert list(schedule(CLASS, 4, 3000, played, sixty).items()) == list(sixty.items())


def test_a_sampled_gauntlet_keeps_its_tables_when_raised():
    gauntlet = {"format": "gauntlet", "opponents": tuple(CLASS[:12])}
    before = schedule(CLASS[:14], 4, 12_000, **gauntlet)
    after = schedule(CLASS[:15], 4, 13_000, before, **gauntlet)
    assert not before - after
    each = counts(after)[0]
    assert 13_000 <= each["bot12"] == each["bot14"] < 1.1 * max(13_000, counts(before)[0]["bot12"])


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("seed", "division"),
    [
        (1, {"players": 2}),
        (2, {"players": 4}),
        (3, {"players": 5}),
        (4, {"players": 3, "format": "gauntlet", "opponents": ["bot0", "bot1", "bot2"]}),
    ],
)
def test_any_sequence_of_changes_loses_nothing(contest, monkeypatch, seed, division):
    rng, matches, made = random.Random(seed), 24, iter(range(99))
    stored, units_left, add = Counter(), None, Writer.add

    def add_or_die(store, rows):
        nonlocal units_left
        if units_left == 0:
            raise Killed
        units_left = units_left and units_left - 1
        add(store, rows)
        stored.update(row[:3] for row in rows)

    def write(name, act=""):
        contest.add(f"{name}.py", bot_source(act, f"N = {next(made)}"))

    def play():
        keys = {"seed": None if seed % 2 else 7, "limits": {"strikes": 1}}
        return contest.configure(["bots"], matches, division | {"rules": SHORT}, **keys).play(
            batch=30
        )

    monkeypatch.setattr(Writer, "add", add_or_die)
    for number in range(7):
        write(f"bot{number}")
    before, ever = play(), {}
    for change in rng.sample(["add", "edit", "remove", "strike out", "raise", "kill"], 6):
        victim = rng.choice(sorted(path.stem for path in contest.bots.iterdir())[3:])
        if change == "add":
            write(f"new{next(made)}")
        elif change == "remove":
            (contest.bots / f"{victim}.py").unlink()
        elif change == "raise":
            matches += 17
        else:
            write(victim, "if self.rng.random() < 0.3: os._exit(1)" * (change == "strike out"))
        if change == "kill":
            units_left = 1
            with pytest.raises(Killed):
                matches += 17
                play()
            units_left = None
        after = play()

        assert max(stored.values()) == 1 and contest.stored() == len(stored)
        assert len(after.record()) == len(after.matches)
        assert all(ever.setdefault(id, match) == match for id, match in after.record().items())
        (played,) = after.manifest.divisions
        due = set(after.manifest.rated(played)) - set(played.opponents)
        assert min(matches_of(after.matches)[bot] for bot in due) >= matches
        if played.design == "sampled":
            present = {(bot, after.manifest.versions[bot]) for bot in due}
            kept = (
                m for m in before.matches if present >= set(zip(m.bots, m.versions, strict=True))
            )
            assert {match.id for match in kept} <= after.record().keys()
        before = after

    with open_archive(contest.results) as archive, open_executor(archive.submissions, 1) as again:
        assert not list(problems_in(archive, id))
        assert not list(departures(archive, again, archive.manifest.sandbox == "confined", id))
        assert all(archive.find(id).moves == ever[id][1] for id in rng.sample(sorted(ever), 20))
