import os
import re
import shutil
import zipfile

import pytest

from arena.errors import UsageError
from arena.kit.replay.seats import Seats
from arena.store.archive import open_archive
from arena.submissions import intact
from tests.support import ROOT, Contest, arena, arena_process, bot_source, needs_node

# Its moves rest on every source of chance and knowledge that a league gives a bot.
MIXER = bot_source(
    top="""
        import random
        from random import randrange
        import helper
        AT_IMPORT = random.randrange(99)
    """,
    act="""
        import numpy
        chance = self.rng.randrange(99) + randrange(99) + numpy.random.randint(99) + AT_IMPORT
        chance += self.count + helper.NUMBER + int(open("number.txt").read())
        return view.legal_actions[chance % min(5, len(view.legal_actions))]
    """,
    more="""
        def __init__(self, start=0):
            self.count = start + random.randrange(99)
        def observe(self, event):
            self.count += len(event.type)
        def finish(self, places):
            print("told", places)
    """,
)
LIMPER = bot_source("if view.total_dice < 10 and view.seat: 1 / 0\nreturn view.legal_actions[-1]")
SORE = bot_source(more="def finish(self, places): assert places != (2, 1)")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    contest = Contest(tmp_path_factory.mktemp("played") / "contest")
    contest.add("mixer/bot.py", MIXER)
    contest.add("mixer/helper.py", "NUMBER = 3")
    contest.add("mixer/number.txt", "4")
    contest.add("limper.py", LIMPER)
    contest.add("sore.py", SORE)
    bots = ["steady", {"use": "bots/mixer", "name": "blend", "params": {"start": 2}}, "bots/*.py"]
    if shutil.which("node"):
        bots.append(str(ROOT / "examples" / "counter"))
    return contest.configure(bots, matches=8), contest.play().matches


class Copy:
    """The played league, in a folder where a test may change it."""

    def __init__(self, folder, matches):
        self.folder, self.matches = folder, matches

    def match(self, *bots):
        return next(match for match in self.matches if match.bots == bots)

    def replay(self, match, *arguments, **more):
        return arena("replay", "results", match.id[:8], *arguments, cwd=self.folder, **more)

    def edit(self, name, old, new):
        path = self.folder / "bots" / name
        source = path.read_text(encoding="utf-8")
        assert old in source
        path.write_text(source.replace(old, new), encoding="utf-8")


@pytest.fixture
def league(played, tmp_path, monkeypatch):
    contest, matches = played
    monkeypatch.chdir(shutil.copytree(contest.folder, tmp_path / "copy"))
    return Copy(tmp_path / "copy", matches)


def own_moves(match, seat):
    """Their numbers, from 1."""
    steps = enumerate(match.steps(), 1)
    return [number for number, (state, move) in steps if move and state.to_move == seat]


def test_a_match_is_shown_written_and_reviewed(league):
    match = league.match("blend", "steady")
    winner = match.bots[match.places.index(1)]
    assert league.replay(match).stdout.endswith(f"{winner} wins.\n")
    said = league.replay(match, "--html", "out/m.html", "--review", "bots/mixer").stdout
    assert said.startswith(f"blend made {len(own_moves(match, 0))} moves.")
    assert match.id in (league.folder / "out" / "m.html").read_text(encoding="utf-8")


def test_html_overwrites_no_other_kind_of_file(league):
    league.replay(league.matches[0], "--html", "bots/sore.py", status=2)
    assert (league.folder / "bots" / "sore.py").read_text(encoding="utf-8") == SORE


def test_a_bot_plays_as_it_did_in_the_league(league):
    match = league.match("steady", "blend")
    done = league.replay(match, "--debug", "blend")
    assert f"blend made {len(own_moves(match, 1))} moves exactly as stored." in done.stdout
    assert f"told {match.places}" in done.stdout
    assert "the present code in" in done.stderr and "unconfined" in done.stderr


def test_without_its_source_the_frozen_copy_plays_and_stays_intact(league):
    shutil.rmtree("bots")
    caching = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    done = league.replay(league.match("blend", "steady"), "--debug", "blend", env=caching)
    assert "the frozen copy" in done.stderr and "exactly as stored" in done.stdout
    store = league.folder / "results" / "submissions"
    assert all(intact(store, folder.name) for folder in store.glob("[!.]*"))


def test_a_change_is_shown_at_the_move_where_it_first_matters(league):
    match = league.match("limper", "steady")
    third = own_moves(match, 0)[2]
    league.edit("limper.py", "class Entry", "CALLS = iter(range(99))\nclass Entry")
    league.edit("limper.py", "legal_actions[-1]", "legal_actions[-1 - (next(CALLS) == 2)]")
    done = league.replay(match, "--debug", "bots/limper.py")
    assert re.findall(r"Move (\d+) departs", done.stdout) == [str(third)]
    assert "not the code that played" in done.stderr


def test_a_fault_happens_again_in_the_real_file_until_it_is_mended(league):
    match = league.match("steady", "limper")
    said = league.replay(match, "--debug", "limper").stdout
    assert f"It raised ZeroDivisionError at move {match.faults[0].at + 1}." in said
    assert re.findall('File "(.*)"', said) == [str((league.folder / "bots/limper.py").resolve())]
    league.edit("limper.py", "1 / 0", "return perudo.Calza()")
    assert "It forfeits at move" in league.replay(match, "--debug", "limper").stdout
    league.edit("limper.py", "return perudo.Calza()", "pass")
    assert "did not happen again" in league.replay(match, "--debug", "limper").stdout


def test_a_fault_in_finish_happens_again(league):
    match = league.match("sore", "steady")
    assert match.faults
    said = league.replay(match, "--debug", "sore").stdout
    assert "exactly as stored. It raised AssertionError on being told the result." in said


def test_a_breakpoint_stops_in_the_bot(league):
    match = league.match("limper", "steady")
    league.edit("limper.py", "        if view", "        breakpoint()\n        if view")
    command = ["replay", "results", match.id, "--debug", "limper"]  # pytest has its own debugger
    done = arena_process(*command, cwd=league.folder, input="p view.dice\nq\n")
    assert f"(Pdb) {match.events()[0].dice[0]}" in done.stdout
    assert "You left the debugger." in done.stderr


@needs_node
def test_a_program_plays_again_in_a_host(league):
    done = league.replay(league.match("counter", "steady"), "--debug", "counter")
    assert "exactly as stored" in done.stdout and "unconfined" not in done.stderr


@pytest.fixture
def seats(league, tmp_path):
    def of(*bots):
        with open_archive(league.folder / "results") as archive:
            return Seats(archive, league.match(*bots), tmp_path / "scratch" / "store")

    return of


def test_a_seat_is_found_by_name_source_code_or_elimination(league, seats):
    league.edit("mixer/helper.py", "3", "5")
    shutil.copy("bots/sore.py", "same.py")
    (league.folder / "second.py").write_text(SORE + "# changed", encoding="utf-8")
    found = seats("sore", "blend").seat_of
    bots = ["sore", "same.py", "blend", "bots/mixer", "bots/mixer/bot.py"]
    assert [found(bot, None) for bot in bots] == [0, 0, 1, 1, 1]
    assert seats("steady", "sore").seat_of("second.py", None) == 1
    with pytest.raises(UsageError, match="Add --seat"):
        found("second.py", None)
    assert found("second.py", 1) == 1


@pytest.mark.parametrize(
    ("bot", "seat", "words"),
    [
        ("limper", None, "did not play in this match"),
        ("bots/limper.py", None, "Add --seat"),
        ("sor", None, "Did you mean 'sore'"),
        ("bots/sor.py", None, "no file or folder"),
        ("sore", 2, "no seat 2"),
    ],
)
def test_a_wrong_bot_or_seat_is_refused(seats, bot, seat, words):
    with pytest.raises(UsageError, match=words):
        seats("steady", "sore").seat_of(bot, seat)


def test_code_is_loaded_from_its_own_files_unless_they_are_zipped(league, seats):
    inner = shutil.copytree("bots/mixer", league.folder / "wrapped" / "inner")
    with zipfile.ZipFile("packed.zip", "w") as packed:
        packed.writestr("bot.py", SORE)
    code_of = seats("steady", "sore").code_of
    assert code_of("wrapped").folder == inner.resolve()
    assert (code_of("packed.zip").folder / "bot.py").read_text(encoding="utf-8") == SORE
