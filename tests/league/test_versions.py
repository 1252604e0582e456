"""Versions of an entry: their dice, their matches' ids, their qualifier and their rounds."""

import json

import pytest

from arena import play_match
from arena.runner import workers
from arena.store.archive import open_archive
from tests.games.table import load
from tests.support import Outcome, arena, bot_source

pytestmark = pytest.mark.no_hosts

GAUNTLET = {"format": "gauntlet", "opponents": ["steady"]}
DOUBTS = "if view.bids: return perudo.Challenge()"


def dice_of(outcome, bot):
    return {match.key for match in outcome.matches if bot in match.bots}


@pytest.mark.parametrize("division", [{}, GAUNTLET, {"players": 3}], ids=str)
@pytest.mark.parametrize("fresh", [False, True])
def test_under_a_secret_seed_a_new_version_meets_dice_never_dealt(contest, division, fresh):
    contest.add("entry.py", bot_source())
    first = contest.configure(matches=12, division=division, seed=None).play()
    contest.add("entry.py", bot_source(DOUBTS))
    contest.add("late.py", bot_source("pass"))
    second = contest.play(fresh=fresh)
    assert second.manifest.seed == first.manifest.seed
    dealt = {match.key for match in first.matches}
    for bot in ("entry", "late"):
        assert dice_of(second, bot) and not dice_of(second, bot) & dealt
    assert second.manifest.divisions[0].redealt
    assert contest.play(fresh=fresh).record() == second.record()  # and it cannot draw again


def test_a_late_entry_alone_leaves_a_league_that_its_seed_reproduces(contest, tmp_path):
    contest.configure(["random", "steady"], 12, seed=None).play()
    contest.add("late.py", bot_source())
    grown = contest.configure(matches=12, seed=None).play()
    assert not grown.manifest.divisions[0].redealt
    assert contest.play(tmp_path / "anew", seed=grown.manifest.seed).record() == grown.record()


@pytest.mark.parametrize("division", [{}, GAUNTLET], ids=str)
@pytest.mark.parametrize("change", ["edit", "limits", "fresh"])
def test_under_a_written_seed_the_dice_stay_but_no_id_is_used_twice(contest, division, change):
    contest.add("entry.py", bot_source())
    first = contest.configure(["steady", "bots"], 6, division).play()
    if change == "limits":
        contest.configure(["steady", "bots"], 6, division, limits={"move_seconds": 2})
    else:
        contest.add("entry.py", bot_source(DOUBTS))
    second = contest.play(fresh=change == "fresh")
    assert dice_of(second, "entry") == dice_of(first, "entry")
    assert not second.record().keys() & first.record().keys()
    if change != "fresh":
        with open_archive(contest.results) as archive:
            for match in first.matches + second.matches:
                assert archive.find(match.id) == match


def test_versions_are_numbered_under_their_name_and_an_old_one_keeps_its_number(contest):
    contest.configure(["steady", "bots"], 2)
    numbers = []
    for act in ("", DOUBTS, ""):
        contest.add("entry.py", bot_source(act))
        numbers.append(contest.play().manifest.versions)
    assert numbers == [{"entry": n, "steady": 1} for n in (1, 2, 1)]


def test_a_version_that_passed_is_tried_again_only_under_other_conditions(contest, monkeypatch):
    tried, try_out = [], workers.try_out
    monkeypatch.setattr(
        workers, "try_out", lambda t, pool: (tried.append(t.entrant.name), try_out(t, pool))[1]
    )

    def tried_by_next_run(**keys):
        tried.clear()
        contest.configure(**{"matches": 2} | keys).play()
        return sorted(tried)

    contest.add("broken.py", "def (")
    contest.add("entry.py", bot_source())
    everyone = ["broken", "entry", "random", "steady"]
    assert tried_by_next_run() == everyone
    assert tried_by_next_run(matches=8) == ["broken"]
    contest.add("entry.py", bot_source(DOUBTS))
    assert tried_by_next_run() == ["broken", "entry"]
    assert tried_by_next_run(limits={"memory_mb": 500}) == everyone
    monkeypatch.setattr("arena.league.qualifying.installation", lambda: ["a library has gone"])
    assert tried_by_next_run() == everyone


def test_a_run_says_before_it_plays_that_meeting_everyone_takes_more_matches(contest):
    said = []
    bots = [{"use": "random", "name": f"bot{number}"} for number in range(27)]

    def say(remark):
        said.append(remark)
        if "asked for" in remark:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        contest.configure(bots, 20).play(say=say)
    assert "each bot plays 52 matches, not the 20 asked for" in said[-1]
    assert contest.stored() == 0


LISTENER = """
def __init__(self):
    self.heard = 0
    {made}
def note(self, event):
    self.heard += 1
def tell(self, places):
    print("told", self.heard)
"""
EVENTS_SO_FAR = "return view.legal_actions[self.heard % len(view.legal_actions)]"


@pytest.mark.parametrize(
    ("made", "moved"),
    [
        ("self.observe = self.note; self.finish = self.tell", ""),
        ("type(self).observe = Entry.note; Entry.finish = Entry.tell", ""),
        ("", "self.observe = self.note; self.finish = self.tell"),
    ],
)
def test_a_bot_that_gains_observe_as_it_runs_hears_what_it_does_at_home(contest, made, moved):
    source = bot_source(f"{moved}\n{EVENTS_SO_FAR}", more=LISTENER.format(made=made))
    path = contest.add("entry.py", source)
    outcome = contest.configure(["steady", "bots"], 10).play()
    assert not outcome.faults()
    for match in outcome.matches:
        seat, heard, listening = match.bots.index("entry"), 0, bool(made)
        told = 0
        for state, move in match.steps():
            if move is not None and state.to_move == seat:
                heard += listening * sum(e.type != "round" for e in state.events[told:])
                told, listening, legal = len(state.events), True, state.view().legal_actions
                assert move == legal[heard % len(legal)]
    assert (contest.results / "logs/entry.log").read_text().count("told") >= 10
    kind = load(path)["perudo"]
    at_home = play_match("perudo", [kind, "steady"], seed=1).events
    plain = type("Plain", (kind,), {"observe": kind.note})
    assert not made or at_home == play_match("perudo", [plain, "steady"], seed=1).events


def test_rounds_are_kept_replaced_reported_and_put_on_one_scale(contest):
    def write(name, careless):
        act = f"if self.rng.random() >= {careless}: return steady.SteadyPerudo.act(self, view)"
        top = "from arena.house import steady"
        contest.add(f"{name}.py", bot_source(act, top))

    for name, careless in (("one", 0.3), ("two", 0.25), ("same", 0.1)):
        write(name, careless)
    contest.configure(["steady", "bots"], 600, {"rules": {"dice": 2}})
    contest.run("--round", "week-1", "--workers", 1)
    first = contest.report()
    for name in ("one", "two"):
        write(name, 0)
    contest.run("--round", "Week-2", "--workers", 1)
    contest.run("--round", "week-2", "--workers", 1)
    report = contest.report()

    def lines(division):
        return {line["bot"]: line for line in division["ranking"]}

    assert [kept["name"] for kept in report["rounds"]] == ["week-1", "week-2"]
    before, after = (lines(kept["divisions"][0]) for kept in report["rounds"])
    assert before == lines(first["divisions"][0])
    assert (after["one"]["version"], after["same"]["version"]) == (2, 1)
    assert lines(report["divisions"][0])["same"]["elo"] < before["same"]["low"]
    assert before["same"]["low"] < after["same"]["elo"] < before["same"]["high"]
    assert after["one"]["low"] > before["one"]["high"]
    assert "A ring marks a new version" in (contest.results / "report.html").read_text("utf-8")

    arena("report", contest.results, "--round", "week-1")
    again = json.loads((contest.results / "rounds/week-1/report.json").read_bytes())
    assert (again["divisions"], again["rounds"]) == (first["divisions"], first["rounds"])
    match = json.loads(arena("export", contest.results).stdout.splitlines()[0])
    assert dict(zip(match["bots"], match["bot_versions"], strict=True)) == {"one": 2, "same": 1}
    assert "Did you mean" in arena("report", contest.results, "--round", "wek-1", status=2).stderr
    assert "cannot name a folder" in contest.run("--round", "../x", status=2).stderr


def test_a_store_that_was_set_aside_keeps_its_rounds_and_ids(contest):
    contest.configure(["random", "steady"], 2).run("--round", "week-1", "--workers", 1)
    (old, _), aside = Outcome(contest.results).matches, contest.results / "matches.1.sqlite"
    contest.play(fresh=True, seed="another")
    present = (contest.results / "report.json").read_bytes()
    assert "round week-1" in arena("report", aside).stdout
    assert old.id in arena("replay", aside, old.id).stdout
    assert (contest.results / "report.json").read_bytes() == present
