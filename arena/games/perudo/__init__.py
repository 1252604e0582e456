"""Perudo, also known as Dudo or Liar's Dice."""

from arena.games.perudo.bidding import JOKER, Action, Bid, Calza, Challenge, Rules
from arena.games.perudo.game import arena_games as arena_games
from arena.games.perudo.positions import position
from arena.games.perudo.rules import State, View

__all__ = ["JOKER", "Action", "Bid", "Calza", "Challenge", "Rules", "State", "View", "position"]
