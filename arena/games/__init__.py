"""The built-in games, `perudo` and `pikopiko`, and the classes that a plugin uses to add a game."""

from arena.games.dice import Dice, RandomDice
from arena.games.protocol import Game, IllegalMove, State, Statistic, places_by
from arena.games.scene import Piece, Row, Scene
from arena.games.values import Action, Event, Faulted, Rules, View

__all__ = [
    "Action",
    "Dice",
    "Event",
    "Faulted",
    "Game",
    "IllegalMove",
    "Piece",
    "RandomDice",
    "Row",
    "Rules",
    "Scene",
    "State",
    "Statistic",
    "View",
    "places_by",
]
