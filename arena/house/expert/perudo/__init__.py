"""The house expert for Perudo: a neural network, with solved strategies for the endgames."""

from arena.house.expert.perudo.bot import Expert

__all__ = ["Expert"]
