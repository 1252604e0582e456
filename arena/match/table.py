"""The `Table` struct, which names a game, its rules and a number of seats."""

from typing import Any

import msgspec

from arena.errors import ArenaError
from arena.games import Game, Rules
from arena.games.options import make_rules
from arena.games.registry import find_game


class Table(msgspec.Struct, frozen=True):
    """A game, its rules and a number of seats, as plain data that can be stored."""

    name: str
    game: str
    version: int
    """The version of the game's rules."""
    players: int
    rules: dict[str, Any]
    """Every option of the rules by name, defaults included."""
    twin: int = 0
    """The number of earlier divisions with the same game, seats and rules.

    It goes into the dice key, so that each such division gets different dice.
    """

    def game_and_rules(self) -> tuple[Game, Rules]:
        """Return the installed game and this table's `Rules`.

        Raises ArenaError if the installed version of the game is not the table's.
        """
        game = find_game(self.game)
        if game.version != self.version:
            raise ArenaError(
                f"{self.name} was played under version {self.version} of {game.name}, "
                f"and version {game.version} is installed. Install that version to replay it."
            )
        return game, make_rules(game, self.rules)
