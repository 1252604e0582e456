"""An entry with a file for each game plays them all, and says which file plays which."""

import io
import zipfile

import pytest

from arena import load_bot
from arena.config import read_config
from arena.kit.check.verdict import check
from arena.plugins.languages import BY_SUFFIX
from arena.submissions.files import File
from arena.submissions.layout import shape_of_files
from arena.web.starter_kit import starter_kit
from tests.submissions.classes import notebook, zipped
from tests.support import Contest, arena, bot_source, needs_node

BOTH = [{"game": game, "matches_per_bot": 2} for game in ("perudo", "pikopiko")]
PERUDO, PIKO = bot_source(), bot_source(game="pikopiko")


def kit(league):
    packed = starter_kit(read_config(league.config), "http://site", set(BY_SUFFIX.values()))
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def taken(files):
    shape = shape_of_files({name: File(text.encode()) for name, text in files.items()})
    return {each.taken: each.games for each in (shape, *shape.others)}, shape.choice


@pytest.fixture
def league(tmp_path):
    return Contest(tmp_path / "league").configure(["random", "bots/*"], divisions=BOTH)


@pytest.mark.parametrize(
    ("edited", "other"),
    [
        ("bots/my_pikopiko_bot.py", "bots/my_perudo_bot.py"),
        ("bots/my_perudo_bot.py", "bots/my_pikopiko_bot.py"),
        ("rust/pikopiko-starter/bot.rs", "bots/my_perudo_bot.py"),
    ],
)
def test_the_starter_kit_plays_the_edited_file_and_the_other_games_too(league, edited, other):
    files = {f"league-starter/{name}": text for name, text in kit(league).items()}
    files[f"league-starter/{edited}"] += "\n"
    found, said = taken(files)
    paths = [path.removeprefix("league-starter/") for path in found]
    assert paths == [edited.replace("bot.rs", "bot.yaml"), other]
    assert sorted(found.values()) == [("perudo",), ("pikopiko",)]
    sentences = (
        f"'{path.removesuffix('/bot.yaml')}' plays {game}." for path, (game,) in found.items()
    )
    assert said == " ".join(sentences)


def test_of_two_edited_starters_for_one_game_both_are_named(league):
    files = {f"league-starter/{name}": text for name, text in kit(league).items()}
    for edited in ("bots/my_perudo_bot.py", "cpp/perudo-starter/bot.cpp"):
        files[f"league-starter/{edited}"] += "\n"
    assert (
        "my_perudo_bot.py', not 'league-starter/cpp/perudo-starter/bot.yaml', since"
        in taken(files)[1]
    )


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": PERUDO, "tests/test_b.py": PIKO},
        {"a.py": PERUDO, "opponents/b.py": PIKO},
        {"a.py": PERUDO, "b_old.py": PIKO},
        {"bot.py": bot_source(top="import b"), "b.py": PIKO},
        {"bot.py": PERUDO.replace("'perudo'", "'*'"), "b.py": PIKO},
    ],
)
def test_tests_examples_and_imported_modules_are_not_entered(files):
    assert len(taken(files)[0]) == 1


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_any_line_ending_will_do(ending):
    assert len(taken({"bot.py": PERUDO, "b.py": PIKO.replace("\n", ending)})[0]) == 2


def test_a_game_that_is_not_written_out_is_named_as_the_cause():
    found, said = taken({"a.py": PERUDO, "b.py": PIKO.replace("game = 'pikopiko'", "game = GAME")})
    assert len(found) == 1 and "as text in quotes" in said


def test_of_two_files_for_one_game_the_verdict_says_which_plays():
    found, said = taken({"bot.py": PERUDO, "piko1.py": PIKO, "piko2.py": PIKO, "b.py": PERUDO})
    assert list(found) == ["bot.py", "piko2.py"]
    assert "Took 'bot.py', not 'b.py'" in said
    assert "Took 'piko2.py', not 'piko1.py', since it has the highest number" in said


def uses_own_helper(game):
    top = f"import helper\nassert helper.GAME == open('data').read() == {game.upper()!r}"
    return {
        f"{game}/bot.py": bot_source(top=top, game=game),
        f"{game}/helper.py": f"GAME = {game.upper()!r}",
        f"{game}/data": game.upper(),
    }


@needs_node
@pytest.mark.filterwarnings("ignore:folders")
def test_every_shape_plays_both_games_in_a_league_and_again_when_verified(league):
    script = {name: text for name, text in kit(league).items() if name.startswith("javascript/")}
    entries = {
        "files": {"a.py": PERUDO, "b.py": PIKO},
        "beside": {"w/bot.py": PERUDO, "w/other.py": PIKO},
        "folders": uses_own_helper("perudo") | uses_own_helper("pikopiko"),
        "notebooks": {"a.ipynb": notebook(PERUDO), "b.ipynb": notebook(PIKO)},
        "programs": script,
        "flat": {"a.py": PERUDO} | {k.split("/")[-1]: v for k, v in script.items() if "piko" in k},
        "mixed": {"a.py": PERUDO} | {k: v for k, v in script.items() if "pikopiko" in k},
    }
    for name, files in entries.items():
        (league.bots / f"{name}.zip").write_bytes(zipped(files))
    gauntlets = [each | {"format": "gauntlet", "opponents": ["random"]} for each in BOTH]
    outcome = league.configure(["random", "bots/*"], divisions=gauntlets).play()
    assert (outcome.excluded, outcome.faults()) == ({}, [])
    assert all({*entries} < {*division.entrants} for division in outcome.manifest.divisions)
    arena("verify", league.results, "--bots")
    for match in {m.game.name: m for m in outcome.matches if "folders" in m.bots}.values():
        debugged = arena("replay", league.results, match.id, "--debug", "folders")
        assert "exactly as stored" in debugged.stdout
        assert load_bot(league.bots / "folders.zip", match.game.name).game == match.game.name


@pytest.mark.parametrize(("broken", "game"), [("bot.py", "perudo"), ("piko.py", "pikopiko")])
def test_a_broken_file_costs_only_its_own_game(league, broken, game):
    path, files = league.bots / "ann.zip", {"bot.py": PERUDO, "piko.py": PIKO}
    path.write_bytes(zipped(files | {broken: files[broken] + "1 / 0"}))
    [out] = league.configure(divisions=BOTH).play().manifest.excluded
    assert out.division == f"{game}-2p"
    assert f"ZeroDivisionError in {broken}" in out.reason
    report = check(str(path), read_config(league.config), 1, print)
    assert f"excluded from every division of {game}" in report.summary


@pytest.mark.no_hosts
def test_a_league_says_when_an_entry_has_dropped_a_game(league):
    (league.bots / "ann.zip").write_bytes(zipped({"a.py": PERUDO, "b.py": PIKO}))
    league.configure(divisions=BOTH).play()
    (league.bots / "ann.zip").write_bytes(zipped({"a.py": PERUDO}))
    for _ in range(2):
        assert league.play().manifest.notes == (
            "ann plays only perudo now, and so has left pikopiko-2p.",
        )


def test_the_rule_on_house_code_covers_each_file(league):
    top = "from arena import load_bot\nE = load_bot('expert', 'pikopiko')"
    cheat = bot_source("return E().act(view)", top, game="pikopiko")
    (league.bots / "ann.zip").write_bytes(zipped({"p/bot.py": PERUDO, "q/b.py": cheat}))
    outcome = league.configure(divisions=BOTH, house_code="forbidden").play()
    assert "house_code: forbidden" in outcome.excluded["ann"]


def test_an_import_keeps_both(contest):
    contest.write(
        {
            "all/Ann Lee.zip": zipped({"a.py": PERUDO, "b.ipynb": notebook(PIKO)}),
            "all/Bo Chen.zip": zipped(uses_own_helper("perudo") | uses_own_helper("pikopiko")),
        }
    )
    arena("import", "all")
    rows = [row for row in arena("bots").stdout.splitlines() if "bots/" in row]
    assert len(rows) == 2
    assert all("perudo, pikopiko" in row for row in rows)
