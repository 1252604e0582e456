"""Matches between bot classes in this process, with no host or store in the way."""

import runpy
import sys
from pathlib import Path
from unittest import mock

from arena.games.dice import SeededDice
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.plugins.bot import make_bot

ROOT = Path(__file__).parents[2]


def load(path):
    """A Python plugin's classes, by game."""
    file = path / "bot.py" if path.is_dir() else path
    with mock.patch.object(sys, "path", [*sys.path, str(file.parent)]):
        return {kind.game: kind for kind in runpy.run_path(str(file))["arena_bots"]()}


def play(game, kinds, deal=0, rules=None):
    """The finished state of one match."""
    game = find_game(game)
    state = game.start(make_rules(game, rules), len(kinds), SeededDice(b"deal %d" % deal))
    bots = [make_bot(kind, {}, 8 * deal + seat, 10) for seat, kind in enumerate(kinds)]
    told = [0] * len(bots)
    while (seat := state.to_move) is not None:
        for event in state.events[told[seat] :]:
            if not event.private:
                bots[seat].observe(event)
        told[seat] = len(state.events)
        state.apply(bots[seat].act(state.view()))
    return state


def share_beaten(game, kind, rival, deals, players=2, rules=None):
    """The share of its rivals that `kind` finishes ahead of, moving round the seats."""
    beaten = 0
    for deal in range(deals):
        seat = deal % players
        kinds = [kind if other == seat else rival for other in range(players)]
        places = play(game, kinds, deal // players, rules).places
        beaten += sum(place > places[seat] for place in places)
    return beaten / deals / (players - 1)


class Loaded:
    """Dice that show the given rolls in order, and then only ones."""

    def __init__(self, *rolls):
        self.rolls = list(rolls)

    def roll(self, count, major, minor):
        faces = self.rolls.pop(0) if self.rolls else (1,) * count
        assert len(faces) == count, f"the rules rolled {count} dice, and the test expected {faces}"
        return tuple(sorted(faces))


def tables(*names):
    """(game, preset, players) for every way in which these games can be set up."""
    games = [find_game(name) for name in names]
    return [(g.name, preset, n) for g in games for preset in g.presets for n in g.players]
