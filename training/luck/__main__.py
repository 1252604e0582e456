"""Rebuild the weights in place."""

from training import rebuild

print(rebuild("luck"))
