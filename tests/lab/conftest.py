import pytest

from arena.games import encoding, registry
from arena.plugins import loader
from tests.pig.arena_pig import Pig


@pytest.fixture
def with_pig(monkeypatch):
    """As if Pig, which has no encoding of its own, were installed."""
    games = {**registry.all_games(), "pig": Pig()}
    for module in (registry, encoding, loader):
        monkeypatch.setattr(module, "all_games", lambda: games)
