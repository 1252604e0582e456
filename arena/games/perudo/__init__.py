"""Perudo, also known as Dudo or Liar's Dice.

Each player rolls a hidden cup of dice. In turn, players raise a bid on how many of all the dice
show a face, until someone challenges the last bid. The loser of a challenge gives up a die, and the
last player with a die wins. Ones are jokers, which count as any face.

A bot receives a `View`, and returns a `Bid`, a `Challenge` or a `Calza`. `position` builds a view
by hand, and `arena.games.perudo.events` has the events that a bot can observe.
"""

from arena.games.perudo.bidding import JOKER, Action, Bid, Calza, Challenge, Rules
from arena.games.perudo.game import arena_games as arena_games
from arena.games.perudo.positions import position
from arena.games.perudo.rules import State, View

__all__ = ["JOKER", "Action", "Bid", "Calza", "Challenge", "Rules", "State", "View", "position"]
