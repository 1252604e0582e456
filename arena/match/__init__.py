"""The logic of one match: its moves, forfeits, seeds and replay. It uses no I/O and no clock."""

from arena.match.faults import Fault, FaultKind, Strikes
from arena.match.limits import Limits, Sandbox
from arena.match.match import Match, public
from arena.match.replay import first_difference, replay
from arena.match.table import Table

__all__ = [
    "Fault",
    "FaultKind",
    "Limits",
    "Match",
    "Sandbox",
    "Strikes",
    "Table",
    "first_difference",
    "public",
    "replay",
]
