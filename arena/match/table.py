"""What is played at a table, as plain data."""

from typing import Any

import msgspec

from arena.errors import ArenaError
from arena.games import Game, Rules
from arena.games.options import make_rules
from arena.games.registry import find_game


class Table(msgspec.Struct, frozen=True):
    name: str
    game: str
    version: int
    """The game's."""
    players: int
    rules: dict[str, Any]
    """Every option."""
    twin: int = 0
    """How many earlier divisions have this game, size and rules. Each gets dice of its own."""

    def game_and_rules(self) -> tuple[Game, Rules]:
        game = find_game(self.game)
        if game.version != self.version:
            raise ArenaError(
                f"{self.name} was played under version {self.version} of {game.name}, "
                f"and version {game.version} is installed. Install that version to replay it."
            )
        return game, make_rules(game, self.rules)
