"""Measures luck in Piko Piko: how the rolls change the chance of each result of a turn, times what
each result is worth.

The expert's network values the results. A seat that has played well so far is expected to follow
the expert's plan and to keep its lead. A seat that has not is expected to play like a novice.
"""

from collections.abc import Sequence

import numpy as np

from arena.games import Event
from arena.games.pikopiko import Rules
from arena.house.expert.pikopiko.dice import Array
from arena.house.expert.pikopiko.network import SHARE, WIN
from arena.house.expert.pikopiko.tables import COUNT
from arena.house.luck.pikopiko.shifts import Shifts, shifts_of
from arena.house.luck.pikopiko.turns import Rolls, Turns, read, tables_before

_CHUNK = 43  # turns valued together
_USUAL_REGRET = 0.1
_PRIOR_TURNS = 3
"""The imaginary turns, each with the usual regret, that a seat's mean regret starts from."""
_NOVICE_REGRET = 0.25
_MOST_NOVICE = 0.7
_HANDICAP = 0.7
"""How much poor play lowers a seat's log-odds of winning. It is multiplied by the seat's mean
regret and by the square root of the number of tiles left."""


def _regret_rates(turns: Turns, regret: Array, seats: Array) -> Array:
    """Return each seat's mean regret (the payoff that its choices threw away) over the match's
    earlier turns, as [seat, turn]. Seats count from the mover."""
    players = len(seats)
    sums = np.zeros((turns.match[-1] + 1, players, turns.number.max() + 2))
    sums[turns.match, seats[0], turns.number + 1] = regret
    earlier = sums.cumsum(axis=2)[turns.match, seats, turns.number]
    rates: Array = (earlier + _PRIOR_TURNS * _USUAL_REGRET) / (
        _PRIOR_TURNS + turns.number / players
    )
    return rates


def _pair_chances(shares: Array, handicaps: Array) -> Array:
    """Return seat i's chance of beating seat j as [i, j, ...], by a Bradley-Terry model.

    A seat's strength comes from the share of rivals that it is expected to beat, multiplied by its
    handicap.
    """
    players = len(shares)
    strengths = ((shares + 0.003) / (1.003 - shares)) ** (1 - 1 / players) * handicaps
    chances: Array = strengths[:, None] / (strengths[:, None] + strengths)
    return chances


def _shifts_and_tiles(
    rules: Rules, players: int, turns: Turns, rolls: Rolls
) -> tuple[Shifts, Array]:
    """Return how each turn's rolls changed its chances of each tile or a bust, as `Shifts`.

    Also return the number of tiles on the grill before each turn.
    """
    tables, parts = tables_before(turns, rules, players), []
    for start in range(0, len(turns.match), _CHUNK):
        chunk = np.arange(start, min(start + _CHUNK, len(turns.match)))
        span = slice(*rolls.turn.searchsorted([start, start + _CHUNK]))
        own = Rolls(rolls.turn[span] - start, rolls.stage[span], rolls.counts[span])
        parts.append(shifts_of(tables.select(chunk), own, turns.result[chunk]))
    joined = [np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)]
    return Shifts(*joined), COUNT[tables.grill].astype(float)


def luck(rules: Rules, players: int, matches: Sequence[Sequence[Event]]) -> tuple[Array, Array]:
    """Return the luck in finished Piko Piko matches, as `Game.luck` defines it: what the dice added
    to each score, as [match, i, j], and to each chance of winning, as [match, i]."""
    turns, rolls = read(matches)
    (prospects, novice, expert, regret), tiles = _shifts_and_tiles(rules, players, turns, rolls)
    seats = (turns.number + np.arange(players)[:, None]) % players  # counting from the mover
    playing = turns.forfeited >> seats & 1 == 0
    rates = _regret_rates(turns, regret, seats)
    clumsy = (rates[0] / _NOVICE_REGRET).clip(0, _MOST_NOVICE)
    shifts = (expert + clumsy * (novice - expert)) * playing[0]  # fallback moves ignore the dice
    handicaps = np.exp(-_HANDICAP * rates * np.sqrt(tiles))[:, None]

    by_pair = (_pair_chances(prospects[SHARE], handicaps) * shifts).sum(axis=2)
    pairs, wins = np.zeros((len(matches), players, players)), np.zeros((len(matches), players))
    np.add.at(pairs, (turns.match, seats[:, None], seats), by_pair * playing[:, None] * playing)
    if players == 2:
        return pairs, pairs.sum(axis=2)
    odds = (prospects[WIN] + 1e-6) * handicaps * playing[:, None]
    np.add.at(wins, (turns.match, seats), (odds / odds.sum(axis=0) * shifts).sum(axis=1))
    return pairs, wins
