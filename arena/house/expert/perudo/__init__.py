"""The Perudo expert."""

from arena.house.expert.perudo.bot import Expert

__all__ = ["Expert"]
