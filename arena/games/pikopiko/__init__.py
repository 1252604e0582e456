"""Piko Piko, also sold as Pickomino, Heckmeck and Regenwormen."""

from arena.games.pikopiko.game import arena_games as arena_games
from arena.games.pikopiko.positions import position
from arena.games.pikopiko.rules import WORM, Action, Keep, Rules, State, View, points, worms

__all__ = ["WORM", "Action", "Keep", "Rules", "State", "View", "points", "position", "worms"]
