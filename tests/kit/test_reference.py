"""docs/bots.md and docs/api.md agree with the product."""

import json
import re

import pytest

from arena.games import perudo, pikopiko
from arena.games.registry import find_game
from arena.games.values import plain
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
