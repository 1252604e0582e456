"""The house expert for Piko Piko: an exact solver for each turn, guided by a neural network."""

from arena.house.expert.pikopiko.player import Expert

__all__ = ["Expert"]
