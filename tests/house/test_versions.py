"""A house bot's versions: each can be named, none changes, and a results folder keeps its own."""

import pytest

from arena import house, play_match
from arena.errors import UsageError
from arena.house import expert
from arena.house.expert import v2
from arena.submissions import resolve_bot
from tests.support import arena, bot_source

pytestmark = pytest.mark.no_hosts

OLD = {"use": "expert@1", "name": "expert"}
SHORT = {"rules": {"dice": 3}}


def versions(outcome):
    return {e.name: e.plugin.content for e in outcome.manifest.entrants if "xpert" in e.name}


def test_the_first_expert_gives_the_digests_that_arena_0_1_0_gave(contest):
    divisions = [
        {"game": "perudo", "matches_per_bot": 12},
        {"game": "perudo", "matches_per_bot": 6, "players": 3, "rules": "classic"},
        {"game": "pikopiko", "matches_per_bot": 4},
    ]
    contest.configure([OLD, "steady", "random"], divisions=divisions).run("--workers", 1)
    assert [division["digest"] for division in contest.report()["divisions"]] == [
        "22c9b49986942f7682eebdddaf91b389",
        "e6ef7d4bd3a52ffda8306842d32316e9",
        "b3c0822724982a7a59a84f1166990c1b",
    ]
    arena("verify", contest.results, "--bots", "--workers", 1)


def test_a_folder_keeps_the_version_that_it_began_with_until_told_otherwise(contest):
    def play(*bots, **options):
        return contest.configure([*bots, "random"], 4, SHORT).play(**options)

    first = play(OLD)
    again = play("expert")
    assert versions(again) == {"expert": "1"}
    assert again.record() == first.record()
    assert versions(play({"use": "expert", "name": "Expert B"}, "expert@2")) == {
        "Expert B": "1",
        "expert@2": "2",
    }
    assert versions(play("expert", fresh=True)) == {"expert": "2"}


def test_the_newest_may_join_a_folder_that_named_an_older_one(contest):
    contest.configure(["expert@1", "random"], 2, SHORT).play()
    both = contest.configure(["expert@1", "expert"], 2, SHORT).play()
    assert versions(both) == {"expert": "2", "expert@1": "1"}


def test_a_grade_keeps_its_expert_when_a_newer_one_comes(contest, monkeypatch):
    contest.add("entry.py", bot_source())
    grades = [{"name": "top", "beats": "expert", "max_deals": 50}]
    contest.configure(["random", "bots"], 2, SHORT, grades=grades)
    with monkeypatch.context() as older:
        older.setitem(house.NAMES, "expert", ("expert", 1))
        before = contest.play().manifest.grades
    assert contest.play().manifest.grades == before
    assert contest.play(fresh=True).manifest.grades[0].key != before[0].key


def test_each_name_plays_as_its_own_class():
    def moves(bot):
        return [play_match("perudo", [bot, "steady"], seed=seed).events for seed in range(3)]

    assert moves("expert@1") == moves(expert.perudo.Expert)
    assert moves("expert") == moves("expert@2") == moves(v2.HardenedExpert) != moves("expert@1")


def test_an_entry_cannot_take_a_version_for_its_name(contest):
    contest.add("expert@1.py", bot_source())
    outcome = contest.configure(["random", "bots"], 2, SHORT).play()
    assert [entrant.name for entrant in outcome.manifest.entrants] == ["bots/expert@1", "random"]


def test_an_unknown_version_is_told_the_known_ones(tmp_path):
    with pytest.raises(UsageError, match=r"no version 'expert@9'\. Write expert@1 or expert@2"):
        resolve_bot("expert@9", tmp_path)
