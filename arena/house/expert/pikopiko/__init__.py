"""The Piko Piko expert."""

from arena.house.expert.pikopiko.player import Expert

__all__ = ["Expert"]
