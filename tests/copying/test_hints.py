"""similar.csv, and `house_code`, in whole leagues."""

import csv
import re

import pytest

from arena.classroom.hints import find_hints
from arena.config import read_config
from arena.copying.cache import CACHE_NAME
from arena.errors import ArenaError
from arena.store.archive import open_archive
from tests.builds.entries import add_starter
from tests.copying.classes import PICK, enter_class, grown, renamed, starter
from tests.support import ROOT, Contest, bot_source

pytestmark = pytest.mark.no_hosts

SUBCLASS = bot_source(top="from arena.house.expert.perudo import Expert").replace(
    "Entry(Bot)", "Entry(Expert)"
)
LISTENER = (ROOT / "bots" / "listener.py").read_text(encoding="utf-8")


def finding(contest, found, say=print):
    """A callback for the end of a run, which adds its hints to `found`."""

    def played(*run):
        found.extend(find_hints(read_config(contest.config), contest.results, *run, say))

    return played


def hints_of(contest, **options):
    found = []
    contest.play(played=finding(contest, found, **options), **options)
    return {hint[:2]: hint.evidence for hint in found}


def test_a_renamed_copy_and_a_hidden_expert_are_found_in_a_class(contest):
    gauntlet = {"format": "gauntlet", "opponents": ["steady"]}
    planted = enter_class(contest, "perudo", 1, size=16, matches=2, division=gauntlet)
    hints = hints_of(contest)
    assert planted <= hints.keys()
    assert len(hints.keys() - planted) <= 1
    assert all(evidence.startswith("A hint, not proof") for evidence in hints.values())


def test_other_code_that_moves_alike_is_found_but_not_for_moving_like_the_starter(contest):
    def hidden(source):
        return f"exec(bytes.fromhex({source.encode().hex()!r}))"

    contest.add("ann.py", LISTENER)
    contest.add("bob.py", hidden(LISTENER))
    contest.add("cat.py", hidden((ROOT / "arena/house/steady.py").read_text(encoding="utf-8")))
    given = grown("perudo", 1, 3)[0]
    (contest.folder / "given.py").write_text(given, encoding="utf-8")
    contest.add("dan.py", renamed(given))
    contest.add("eve.py", hidden(given))
    for name in ("fay", "gus"):
        contest.add(f"{name}.py", starter("perudo"))
    hints = hints_of(contest.configure(starter="given.py", matches=2))
    assert hints.keys() == {("ann", "bob"), ("cat", "steady"), ("dan", "starter")}
    assert "24 of 24 matches" in hints["ann", "bob"]


def test_one_small_idea_in_two_wordings_is_no_hint_but_a_padded_copy_is(contest):
    def edited(pick):
        return starter("perudo").replace(PICK, pick)

    contest.add("ann.py", edited("return bids[0]"))
    contest.add("bob.py", edited("return min(bids, key=view.legal_actions.index)"))
    contest.add("cat.py", edited("return bids[len(bids) // 3]"))
    contest.add("dan.py", edited("assert bids\n        return bids[len(bids) // 3]"))
    assert hints_of(contest.configure(matches=2)).keys() == {("cat", "dan")}


def test_what_everyone_handed_in_and_one_bots_variants_are_no_hints(contest):
    for number in range(5):
        contest.add(f"s{number}.py", LISTENER + f"# {number}\n")
    (contest.folder / "own.py").write_text(grown("perudo", 1, 3)[0], encoding="utf-8")
    variants = [{"use": "own.py", "name": name} for name in ("one", "two")]
    assert hints_of(contest.configure(["bots/*", *variants], matches=2)) == {}


def test_the_expert_is_pointed_out_to_the_organiser_alone(contest):
    contest.add("ann.py", SUBCLASS)
    contest.add("bob.py", starter("perudo"))
    said = contest.configure(matches=2).run().stderr
    assert "ann may be built on the house expert" in " ".join(said.split())
    with (contest.results / "similar.csv").open(encoding="utf-8") as file:
        header, row = csv.reader(file)
    assert (header, row[:2]) == (["bot", "other", "evidence"], ["ann", "expert"])
    assert not contest.report()["excluded"]
    for name in ("report.html", "report.md", "report.json", "rankings.csv"):
        shared = (contest.results / name).read_text(encoding="utf-8")
        assert not re.search("house expert|not proof|similar.csv", shared)


def test_forbidding_house_code_excludes_an_entry_that_had_passed(contest):
    contest.add("ann.py", SUBCLASS)
    contest.configure(["steady", "expert", "bots/*"], matches=2).play()
    contest.configure(["steady", "expert", "bots/*"], matches=2, house_code="forbidden")
    outcome = contest.play()
    assert list(outcome.excluded) == ["ann"] and "house_code" in outcome.excluded["ann"]
    assert {bot for match in outcome.matches for bot in match.bots} == {"steady", "expert"}


class NoWorkers:
    def run(self, tasks):
        for _ in tasks:
            raise ArenaError("The workers have gone.")
        return []


def test_hints_change_no_match_and_are_not_played_twice(tmp_path):
    contests = [Contest(tmp_path / name).configure(matches=4) for name in ("with", "without")]
    for contest in contests:
        contest.add("ann.py", LISTENER)
        contest.add("bob.py", renamed(LISTENER))
    contest, found, said = contests[0], [], []
    assert contest.play(played=finding(contest, found)).record() == contests[1].play().record()
    assert contest.stored() == contests[1].stored()

    with open_archive(contest.results) as archive:
        run = read_config(contest.config), contest.results, archive.manifest, NoWorkers()
    assert (find_hints(*run, say=said.append), said) == (found, [])
    assert "same moves" in found[0].evidence

    (contest.results / CACHE_NAME).write_bytes(b"\xc1 damaged")
    (hint,) = find_hints(*run, say=said.append)
    assert "same moves" not in hint.evidence and "code is the same" in hint.evidence
    assert len(said) == 1 and "The workers have gone." in said[0]


@pytest.mark.parametrize("given", [None, "import nothing_like_it", bot_source("os._exit(3)")])
def test_a_missing_or_broken_starter_stops_nothing(contest, given):
    contest.add("ann.py", LISTENER)
    contest.add("bob.py", renamed(LISTENER))
    if given:
        (contest.folder / "given.py").write_text(given, encoding="utf-8")
    said = []
    hints = hints_of(contest.configure(starter="given.py", matches=2), say=said.append)
    assert list(hints) == [("ann", "bob")]
    assert any("the starter cannot be read" in words for words in said) == (given is None)


def test_bots_that_often_crash_are_neither_alike_nor_blamed_for_the_sample(contest):
    contest.add("ann.py", bot_source("if view.seat: os._exit(1)"))
    contest.add("bob.py", bot_source("if view.seat == 1: raise ValueError"))
    found = []
    outcome = contest.configure(matches=2).play(played=finding(contest, found))
    assert (found, outcome.excluded) == ([], {})


def test_a_starter_in_another_language_is_no_evidence(contest):
    edits = {
        "ann": "",
        "bob": "",
        "cat": "int f(int n) { return n * n + 1; }",
        "dan": "bool g(double x) { while (x > 2) x /= 3; return x < 1; }",
    }
    edits["eve"] = edits["dan"].replace("x", "y")
    for name, edit in edits.items():
        add_starter(contest, "cpp", "perudo", name, lambda source, edit=edit: source + edit)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")  # only their code is compared, so they need not be built
        assert hints_of(contest.configure(matches=2)).keys() == {("dan", "eve")}
