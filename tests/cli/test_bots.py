import re

from tests.support import arena, bot_source


def rows(done):
    return {
        name: rest for name, *rest in (re.split(" {2,}", row) for row in done.stdout.splitlines())
    }


def test_without_a_config_it_lists_the_house_and_the_bots_folder(contest):
    contest.add("tiles.py", bot_source(top="print('noise')", game="pikopiko"))
    contest.add("broken.py", "raise ValueError('\\x1b[2J')")
    contest.add("damaged.zip", "not a zip")
    done = arena("bots", cwd=contest.folder)
    listed = rows(done)
    assert listed["steady"] == ["perudo, pikopiko", "house"]
    assert listed["tiles"] == ["pikopiko", "bots/tiles.py"]
    assert listed["broken"] == ["(does not load)", "bots/broken.py"]
    assert listed["damaged"] == ["(cannot be read)"]
    assert "broken: ValueError in broken.py, line 1" in done.stderr
    assert "noise" not in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert [path.name for path in contest.folder.iterdir()] == ["bots"]


def test_with_a_config_it_lists_that_league_s_entrants(contest):
    contest.add("entry.py", bot_source())
    contest.configure(["random", {"use": "bots/entry.py", "name": "bold", "params": {"k": 2}}])
    assert rows(arena("bots", contest.config)) == {
        "Bot": ["Games", "From"],
        "bold": ["perudo", 'bots/entry.py with {"k": 2}'],
        "random": ["perudo, pikopiko", "house"],
    }


def test_a_mistake_in_the_config_names_its_line(contest):
    contest.configure(["stedy"])
    assert "league.yaml:2: unknown bot 'stedy'" in arena("bots", contest.config, status=2).stderr
