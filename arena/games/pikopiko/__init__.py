"""Piko Piko, also sold as Pickomino, Heckmeck and Regenwormen.

On a turn, a player rolls eight dice, sets aside all those of one new face, and then stops or rolls
the rest. Stopping with a worm (face 6) aside wins a tile for the total, from the grill in the
middle or from the top of a rival's stack. A turn that wins no tile is a bust, and costs the
player's top tile. When the grill is empty, the player whose tiles show the most worms wins.

A bot receives a `View`, and returns a `Keep`. `position` builds a view by hand, and
`arena.games.pikopiko.events` has the events that a bot can observe.
"""

from arena.games.pikopiko.game import arena_games as arena_games
from arena.games.pikopiko.positions import position
from arena.games.pikopiko.rules import WORM, Action, Keep, Rules, State, View, points, worms

__all__ = ["WORM", "Action", "Keep", "Rules", "State", "View", "points", "position", "worms"]
