"""docs/bots.md, docs/languages.md and docs/api.md agree with the product."""

import json
import re
import sys

import pytest

from arena.games import perudo, pikopiko
from arena.games.registry import find_game
from arena.games.values import plain
from arena.plugins.languages import LANGUAGES
from tests.builds.entries import SHELL_BOT
from tests.hosting.both import add_program
from tests.kit.docs import blocks, page


@pytest.mark.parametrize("name", ["bots.md", "api.md"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = blocks(name, "python"), {}
    assert examples
    for _, code in examples:
        exec(code, names)
    for name, test in names.items():
        if name.startswith("test_"):
            test()


@pytest.mark.parametrize(
    ("name", "view"), [("perudo", perudo.position([1])), ("pikopiko", pikopiko.position([1] * 8))]
)
def test_every_field_of_a_view_and_an_event_is_listed(name, view):
    game = find_game(name)
    section = page("bots.md").split(f"### {game.title}\n")[1].split("\n#")[0]
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*)", section, re.M))
    assert plain(view).keys() - rows.keys() == {"seat", "rules", "legal_actions"}
    for event in game.event_types:
        listed = set(re.findall(r"`([a-z_]+)`", rows[event.__struct_config__.tag]))
        assert listed == set(event.__struct_fields__)


def test_the_sample_request_holds_a_real_view():
    request, answer = (json.loads(text) for _, text in blocks("bots.md", "json"))
    assert request["view"] == plain(perudo.position([4], dice_counts=[1, 1], bids=[(2, 6)]))
    assert answer in request["view"]["legal_actions"]


@pytest.mark.skipif(sys.platform == "win32", reason="the bot is a shell script")
def test_the_sample_request_is_one_that_a_league_sends(contest):
    def steady_part(line):
        return re.sub(r'("match"|"seconds_left"):[\d.]+', r"\1", line.strip())

    record = """case $line in *'"total_dice":2}'*) echo "$line" >&2;; esac; rest="""
    add_program(contest, "./bot", {"bot": SHELL_BOT.replace("rest=", record)})
    contest.configure(["random", "bots/*"], 40, seed=18).play()
    sent = (contest.results / "logs" / "entry.log").read_text(encoding="utf-8").splitlines()
    assert steady_part(blocks("bots.md", "json")[0][1]) in map(steady_part, sent)


def test_the_recipes_are_those_that_arena_uses():
    for language in LANGUAGES:
        cells = language.main_file, *map(" ".join, language.recipe())
        assert "| `{}` | `{}` | `{}` |".format(*cells) in page("languages.md")
