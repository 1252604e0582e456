"""Computes how a turn's rolls change the chance of each result (a tile, or a bust), both for a
novice and for the expert."""

from typing import NamedTuple

import numpy as np

from arena.house.expert.pikopiko.batch import solve
from arena.house.expert.pikopiko.dice import BUST, FACES, START, Array, all_stages
from arena.house.expert.pikopiko.network import SHARE, WIN, shipped_network
from arena.house.expert.pikopiko.tables import BIT, HIGHEST, NO_TILE, WORMS, Tables
from arena.house.luck.pikopiko.novice import ending_shifts
from arena.house.luck.pikopiko.turns import Rolls

_WORM_BONUS = 1e-3 * WORMS[BIT][:, None]  # keeps the plan sensible when the match is decided
_USUAL = np.array([*0.82 ** np.arange(NO_TILE), 2.0])
"""Rough relative frequencies of a turn's results: each tile, if it can be taken, then a bust."""


class Shifts(NamedTuple):
    """How the rolls of many turns changed the chance of each result, and what each result is worth.

    The last axis of each array is the turn, and seats count from the mover.
    """

    prospects: Array
    """[prospect, seat, result, turn]: the expert network's predictions after each result."""
    novice: Array
    """[result, turn]: how much the rolls changed the result's chance, if a novice plays."""
    expert: Array
    """[result, turn]: how much the rolls changed the result's chance, if the expert plays."""
    regret: Array
    """The payoff that the mover's choices threw away, in standard deviations of a usual turn."""


def _plan_luck(payoffs: Array, rolls: Rolls) -> tuple[Array, Array]:
    """Return each turn's expected payoff under best play, and how much its rolls added to that."""
    best, rolling = solve(payoffs)
    options = all_stages().after[rolls.stage[:, None], np.arange(len(FACES)), rolls.counts]
    values = best[options, rolls.turn[:, None]].max(axis=1)
    values = np.where(values == -np.inf, payoffs[BUST, rolls.turn], values)
    return rolling[START], np.bincount(rolls.turn, values - rolling[rolls.stage, rolls.turn])


def shifts_of(tables: Tables, rolls: Rolls, played: Array) -> Shifts:
    """Compute how each turn's rolls changed the chances of its results.

    `tables` has the position before each turn. `played` has each turn's actual result, on which
    only `Shifts.regret` depends.
    """
    results, turn = tables.results(), np.arange(len(played))
    prospects = shipped_network(len(tables.held)).by_result(tables, results)
    if len(tables.held) == 2:
        prospects[SHARE] = prospects[WIN]
    usual = np.zeros((NO_TILE + 1, len(turn)))
    usual[results, turn] = _USUAL[results]
    usual /= usual.sum(axis=0)
    payoffs = prospects[SHARE, 0] + _WORM_BONUS
    payoffs -= (usual * payoffs).sum(axis=0)
    payoffs /= np.sqrt((usual * payoffs**2).sum(axis=0) + 1e-12)

    lowest = HIGHEST[tables.grill & -tables.grill][rolls.turn]
    by_roll = ending_shifts(rolls.stage, rolls.counts, lowest, bool(tables.need_worm[0]))
    novice = np.zeros_like(usual)
    np.add.at(novice, (results, turn), np.add.reduceat(by_roll, rolls.turn.searchsorted(turn)).T)

    # The solver gives only the shift in the mover's payoff, and not in each result, such as who is
    # robbed. So take the novice's shifts, and change them as little as will match that payoff.
    mean, luck = _plan_luck(payoffs[results, turn], rolls)
    expert = novice + usual * payoffs * (luck - (novice * payoffs).sum(axis=0))
    return Shifts(prospects, novice, expert, mean + luck - payoffs[played, turn])
