"""Elo ratings with 95% intervals, computed from arrays of results with no game, file or clock.

Start with `rate`, which turns `Results` into `Ratings`. Two terms recur. A bot's strength is its
rating in log-odds, before conversion to Elo. A cluster is a group of deals that may depend on each
other, and that is independent of all other deals.
"""

from arena.rating._adaptive import Step, field_weights, next_step
from arena.rating._head_to_head import HeadToHead, cycles, head_to_head
from arena.rating._luck import deal_luck
from arena.rating._odds import Forecast, HeatRules
from arena.rating._overall import OverallScore, overall
from arena.rating._ratings import BotRating, Difference, OpenReason, Ratings, rate, unrated
from arena.rating._results import Results
from arena.rating._sequential import Estimate, SequentialTest, Verdict
from arena.rating._settling import Snapshot, settling

__all__ = [
    "BotRating",
    "Difference",
    "Estimate",
    "Forecast",
    "HeadToHead",
    "HeatRules",
    "OpenReason",
    "OverallScore",
    "Ratings",
    "Results",
    "SequentialTest",
    "Snapshot",
    "Step",
    "Verdict",
    "cycles",
    "deal_luck",
    "field_weights",
    "head_to_head",
    "next_step",
    "overall",
    "rate",
    "settling",
    "unrated",
]
