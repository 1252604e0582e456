"""The sample entries in bots/ and examples/."""

import json
import subprocess

import pytest
import yaml

from arena import Bot
from arena.games import perudo, pikopiko
from arena.games.perudo.events import BidMade, Revealed
from arena.games.values import plain
from arena.house.random import Random
from tests.games.table import ROOT, load, play, share_beaten, tables
from tests.support import needs_node

# By name, since bots/ is also where an organiser drops other people's entries.
NAMES = ("almanac", "cautious.py", "doubter.py", "gambler.py", "listener.py", "thief.py")
SAMPLES = {
    (name, game): kind for name in NAMES for game, kind in load(ROOT / "bots" / name).items()
}
MONTE_CARLO = load(ROOT / "examples" / "montecarlo.py")["pikopiko"]


@pytest.mark.parametrize(("name", "game"), SAMPLES)
def test_a_sample_plays_legally_and_repeats_itself_at_every_table(name, game):
    for deal, (_, preset, players) in enumerate(tables(game)):
        first, again = (play(game, [SAMPLES[name, game]] * players, deal, preset) for _ in "12")
        assert first.events == again.events


@pytest.mark.parametrize(("name", "game"), SAMPLES)
def test_a_sample_beats_random(name, game):
    assert share_beaten(game, SAMPLES[name, game], Random, 30) > 0.8


def test_listener_learns_from_what_is_shown():
    listener = SAMPLES["listener.py", "perudo"]()
    for event in (BidMade(1, 1, 4), BidMade(2, 1, 5), Revealed(((2,), (4,), (6,)), 0, 2, None)):
        listener.observe(event)
    assert (listener.checked, +listener.honest) == ({1: 1, 2: 1}, {1: 1})


def test_the_monte_carlo_sample_finds_a_steal():
    view = pikopiko.position([1, 2], kept=[6, 6, 6, 5, 5, 4], grill=[21], stacks=[[], [30]])
    assert MONTE_CARLO().act(view) == pikopiko.Keep(1, stop=True)


def test_the_monte_carlo_sample_plays_a_match():
    assert play("pikopiko", [MONTE_CARLO, Random, Random]).places[0] == 1


@needs_node
def test_the_javascript_sample_speaks_the_line_protocol():
    folder = ROOT / "examples" / "counter"
    command = yaml.safe_load((folder / "bot.yaml").read_bytes())["command"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, **pipes) as node:

        def send(**fields):
            line = {"match": 1, "game": "perudo", "seed": 1, "params": {}, "events": []} | fields
            print(json.dumps(line), file=node.stdin, flush=True)

        class Piped(Bot):
            def act(self, view: perudo.View):
                send(match=0, over=True)
                send(view=plain(view))
                answer = json.loads(node.stdout.readline())
                return view.legal_actions[plain(view.legal_actions).index(answer)]

        for preset in ("pirate", "classic", "liars-dice"):
            assert share_beaten("perudo", Piped, Random, 6, 3, preset) > 0.8
    assert node.returncode == 0
