"""Which entrants a config or a command stands for, and what they are called."""

import itertools
import os
import sys
from pathlib import Path

import msgspec
import pytest

from arena import house
from arena.errors import UsageError
from arena.plugins.entrant import Plugin
from arena.submissions import Rejected, available, resolve_bot

HOOK = "def arena_bots(): ..."
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and links")


@pytest.mark.parametrize("use", ["../bots/*", "../bots", "../bots/", "..\\bots\\*", "../bots/**"])
def test_a_folder_of_submissions(contest, use):
    clutter = "README.md .DS_Store a.py~ #a.py# ._a.py __init__.py __pycache__/a.pyc notes.txt"
    clutter += " __MACOSX/b/bot.py .ipynb_checkpoints/a.py env/pyvenv.cfg env/x.py .git/config"
    contest.write({f"bots/{name}": "" for name in clutter.split()})
    contest.write({"bots/a.py": "a", "bots/b/bot.py": "b", "bots/b/utils.py": ""})
    contest.write({"bots/c.ZIP": contest.zip({"bot.py": "c"})})
    field = contest.gather(use)
    assert [(each.name, each.source) for each in field.entrants] == [
        ("a", "../bots/a.py"),
        ("b", "../bots/b"),
        ("c", "../bots/c.ZIP"),
    ]
    assert field.excluded == field.notes == ()


@pytest.mark.parametrize("use", ["../bots/*/bot.py", "../bots/**/*.py"])
def test_a_glob_of_main_files_enters_their_folders(contest, use):
    contest.write({"bots/a/bot.py": "a", "bots/a/utils.py": "", "bots/b/bot.py": "b"})
    assert contest.sources(use) == {"a": "../bots/a", "b": "../bots/b"}


def test_a_glob_may_match_folders_of_entries(contest):
    contest.write({f"bots/{name}.py": HOOK + name for name in ("7a/x", "7a/y", "7b/x", "7b/z")})
    assert list(contest.sources()) == ["7b/x", "x", "y", "z"]


def test_a_path_with_brackets_is_a_path(contest):
    contest.write({"class [7]/a[1].py": ""})
    for use in ("../class [7]/a[1].py", "../class [7]/*"):
        assert list(contest.sources(use)) == ["a[1]"]


def test_a_house_bot_freezes_nothing(contest):
    (entrant,) = contest.gather("Steady").entrants
    assert (entrant.name, entrant.source) == ("steady", "house")
    assert entrant.plugin == Plugin("house", "steady", str(house.VERSIONS["steady"]))
    assert not contest.store.exists()


def test_no_submission_takes_a_name_in_any_order_of_listing(contest):
    files = ["steady.py", "random.py", "champ.py", "al.py", "al/bot.py", "al.ipynb", " al.py"]
    contest.write({f"bots/{name}": name for name in files} | {"mine.py": ""})
    bots = ["steady", "../bots/*", {"use": "../mine.py", "name": "champ"}]
    for order in itertools.permutations(bots):
        assert contest.sources(*order) == {
            "al": "../bots/al.py",
            "bots/al": "../bots/ al.py",
            f"{Path.cwd().name}/bots/al": "../bots/al",
            "bots/champ": "../bots/champ.py",
            "bots/random": "../bots/random.py",
            "bots/steady": "../bots/steady.py",
            "champ": "../mine.py",
            "steady": "house",
        }


@linux
def test_odd_names_all_play(contest):
    stems = ["Al", "al", "a b", "v1.2", "=1+1", "Zoe\u0308", "esc\x1b[2J", os.fsdecode(b"caf\xe9")]
    contest.write({f"bots/{stem}.py": str(number) for number, stem in enumerate(stems)})
    field = contest.gather()
    names = ["=1+1", "Al", "Zoë", "a b", "al", "caf\\udce9", "esc\\x1b[2J", "v1.2"]
    assert [entrant.name for entrant in field.entrants] == names
    assert msgspec.json.encode(field.entrants)
    assert all(list(contest.frozen(each)) == [each.plugin.target] for each in field.entrants)


def test_variants_of_a_plugin_are_neither_doubled_nor_called_copies(contest):
    contest.write({"bots/a.py": "a"})
    bold = {"use": "../bots/a.py", "name": "bold", "params": {"limit": 1}}
    field = contest.gather("../bots/*", "../configs/../bots/a.py", bold)
    plain, bold = field.entrants
    assert (plain.name, plain.params, bold.name, bold.params) == ("a", {}, "bold", {"limit": 1})
    assert plain.plugin == bold.plugin
    assert plain.fingerprint != bold.fingerprint
    assert field.notes == ()


def test_copies_are_pointed_out(contest):
    contest.write({"bots/a.py": "x\n", "bots/b.py": "x\r\n", "bots/c/bot.py": "x\n"})
    contest.write({"bots/d.py": "y\n"})
    assert contest.gather("../bots", "random", {"use": "random", "name": "twin"}).notes == (
        "a, b and c are identical submissions.",
        "random and twin are identical: one plugin with the same params.",
    )


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ("stedy", "unknown bot 'stedy'. Did you mean 'steady'?"),
        ("../bots/aa.py", "Did you mean '../bots/a.py'?"),
        ("../elsewhere/*", "matches no bot"),
        ("../bots/a\0*", "no file or folder"),
        ({"use": "../bots/*", "name": "all"}, "cannot share one name"),
        ({"use": "../bots/a.py", "name": "steady"}, "a house bot's name"),
        ({"use": "steady", "name": "x"}, "also given at"),
    ],
)
def test_the_organisers_mistakes(contest, second, said):
    contest.write({"bots/a.py": "", "bots/b.py": ""})
    with pytest.raises(UsageError, match=r"league\.yaml:4: ") as caught:
        contest.gather({"use": "random", "name": "x"}, second)
    assert said in str(caught.value)


def test_a_named_folder_with_no_main_file_is_the_contestants_mistake(contest):
    contest.write({"al/main.py": "", "al/utils.py": ""})
    (exclusion,) = contest.gather({"use": "../al", "name": "Al"}).excluded
    assert exclusion.bot == "Al"
    assert "no bot.py" in exclusion.reason


def test_two_variants_need_names(contest):
    with pytest.raises(UsageError, match="Give one of them a name"):
        contest.gather("steady", {"use": "steady", "params": {"a": 1}})


@pytest.mark.parametrize("use", ["../bots", "../bots/*"])
def test_an_entry_called_bot_py_swallows_no_rival(contest, use):
    contest.write({"bots/bot.py": "mine", "bots/rival.py": "theirs"})
    frozen = [contest.frozen(entrant) for entrant in contest.gather(use).entrants]
    assert frozen == [{"bot.py": "mine"}, {"rival.py": "theirs"}]


def test_a_frozen_copy_takes_in_no_config_results_or_rival(contest):
    contest.write({"bot.py": "mine", "rival.py": "theirs", "results/old/matches.sqlite": ""})
    contest.write({"results/old/report.json": "", "results/league/logs/rival.log": ""})
    bots = ({"use": ".", "name": "mine"}, "rival.py")
    first = contest.gather(*bots, config="league.yaml")
    assert contest.frozen(first.entrants[0]) == {"bot.py": "mine"}
    assert contest.gather(*bots, config="league.yaml") == first


def test_a_glob_beside_the_config_passes_over_the_results(contest):
    contest.write({"a.py": ""})
    for _ in range(2):
        field = contest.gather("*", config="league.yaml")
        assert ([entrant.name for entrant in field.entrants], field.excluded) == (["a"], ())


@linux
def test_the_organisers_own_link_is_followed(contest):
    contest.write({"elsewhere/x.py": "x", "bots/README": ""})
    Path("bots/a.py").symlink_to("../elsewhere/x.py")
    field = contest.gather("../bots/*", "../bots/a.py")
    assert ([contest.frozen(each) for each in field.entrants], field.excluded) == (
        [{"a.py": "x"}],
        (),
    )


def test_one_bot_from_the_command_line(contest):
    contest.write({"bots/a.py": "", "bots/b/bot.py": "", "bots/steady.py": "", "c.zip": "junk"})
    uses = {"a": "a", "b": "b", "bots/b/": "b", "steady": "steady", "bots/steady.py": "bots/steady"}
    assert {use: resolve_bot(use, contest.store).name for use in uses} == uses
    entrant = resolve_bot("a", contest.store, name="new", params={"x": 1})
    assert (entrant.name, entrant.params, entrant.source) == ("new", {"x": 1}, "bots/a.py")
    for missing in ("nobody", "", "bots/*"):
        with pytest.raises(UsageError):
            resolve_bot(missing, contest.store)
    with pytest.raises(Rejected, match=r"^c: It is not a readable zip") as caught:
        resolve_bot("c.zip", contest.store)
    assert (caught.value.bot, caught.value.exit_status) == ("c", 1)


def test_what_is_available_without_a_config(contest):
    before = {entrant.name for entrant in available(contest.store).entrants}
    assert before >= house.VERSIONS.keys()
    contest.write({"bots/a.py": ""})
    assert {entrant.name for entrant in available(contest.store).entrants} == before | {"a"}
