"""A bot plays, and gets `rng` and `seconds_left`, however its class is declared."""

from tests.support import Contest

SOURCE = """
import dataclasses, typing, attrs, pydantic
from arena import Bot, hookimpl
{}
    def act(self, view):
        assert 0 < self.seconds_left <= 10
        return self.rng.choice(view.legal_actions)
Entry()  # as its author's own test would

@hookimpl
def arena_bots():
    return [Entry]
"""
GAME = "\n    game = 'perudo'"
STYLES = {
    "frozen": "@dataclasses.dataclass(frozen=True)\nclass Entry(Bot):\n    limit: int = 1" + GAME,
    "slots": "@dataclasses.dataclass(frozen=True, slots=True)\nclass Entry(Bot):"
    "\n    game: str = 'perudo'",
    "attrs": "@attrs.frozen\nclass Entry(Bot):\n    game: str = 'perudo'",
    "own-slots": "class Entry(Bot):\n    __slots__ = ('rng', 'seconds_left')" + GAME,
    "guarded": "class Entry(Bot):\n    def __setattr__(self, *_): raise TypeError" + GAME,
    "property": "class Entry(Bot):\n    seconds_left = property(lambda self: 1)" + GAME,
    "dict": "class Entry(Bot, dict):" + GAME,
    "dict-first": "class Entry(dict, Bot):" + GAME,
    "pydantic": "class Entry(pydantic.BaseModel, Bot):\n    game: str = 'perudo'",
    "pydantic-frozen": "class Entry(Bot, pydantic.BaseModel, frozen=True):"
    "\n    game: typing.ClassVar = 'perudo'",
}


def test_every_style_of_class_plays_the_same_matches(tmp_path):
    league = Contest(tmp_path)
    for name, style in STYLES.items():
        league.add(f"{name}.py", SOURCE.format(style))
    gauntlet = {"format": "gauntlet", "opponents": ["random"]}
    outcome = league.configure(["random", "bots/*"], matches=2, division=gauntlet).play()
    assert (outcome.excluded, outcome.faults()) == ({}, []), outcome.excluded
    played = {bot: [m.moves for m in outcome.matches if bot in m.bots] for bot in STYLES}
    assert all(moves == played["frozen"] != [] for moves in played.values())
