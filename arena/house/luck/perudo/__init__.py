"""Luck in Perudo: what each cup does to the risk of losing a die, times what that die is worth."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaln, expit

from arena.games import Event
from arena.games.perudo import Rules
from arena.house.expert.perudo.stakes import stake
from arena.house.expert.pikopiko.dice import Array
from arena.house.luck.perudo.cups import Knowledge
from arena.house.luck.perudo.duels import study_duels
from arena.house.luck.perudo.looks import NOBODY, Moments, Rounds, read, seats_in

_CHUNK = 256  # looks valued together
# The rest are rounded from least squares on the players of `training.luck`, even and lopsided.
_MOST_TRUST, _ROUNDS_TO_HALF_TRUST = 0.9, 1.2
"""The weight of a duel's playouts against the network's value grows as the styles show."""
_PER_LOSS, _PER_HANDICAP = 0.18, 2.2
"""What these two signs of weak play add to the log-odds of losing a die."""
_FIRST_SURETY, _SURETY_A_ROUND = 1.0, 3.0
"""The concentration of the beta distribution about those odds. Any pair may prove lopsided."""


def _sum_of_earlier(rounds: Rounds, figures: Array) -> Array:
    """[seat, round]: the sum of such figures over the match's earlier rounds."""
    by_match = np.zeros((len(figures), rounds.match[-1] + 1, rounds.number.max() + 2))
    by_match[:, rounds.match, rounds.number + 1] = figures
    earlier: Array = by_match.cumsum(axis=2)[:, rounds.match, rounds.number]
    return earlier


def _deserved_losses(rounds: Rounds, round_of: Array, risk: Array) -> Array:
    """[seat, round]: the dice lost in the match's earlier rounds, less those lost to luck."""
    seats = np.arange(len(risk))[:, None]
    lost = (rounds.loser == seats) - np.array([np.bincount(round_of, own) for own in risk])
    return _sum_of_earlier(rounds, lost * (rounds.loser != NOBODY))


def _die_worth(dice: Array, weakness: Array, number: Array) -> Array:
    """[i, j, round]: what i gains against j, in a race to keep a die, when j loses one.

    The die decides the race if the later ones would leave both on their last. The chance that i,
    and not j, loses each has a beta distribution, about the log-odds of their gap in `weakness`.
    """
    own, rival = dice.clip(1)[:, None], dice.clip(1)
    gap, surety = weakness[:, None] - weakness, _FIRST_SURETY + _SURETY_A_ROUND * number
    mine, theirs = surety * expit(gap), surety * expit(-gap)
    ways = -betaln(own, rival) - np.log(own + rival - 1)
    decides = np.exp(ways + betaln(mine + own, theirs + rival - 1) - betaln(mine, theirs))
    worth: Array = decides * (dice[:, None] > 0) * (dice > 0)
    return worth


def _luck_in_wins(dice: Array, risk: Array) -> Array:
    """[seat, moment]. What one seat loses goes to the others, by what each has at stake."""
    tables, which = np.unique(dice.T, axis=0, return_inverse=True)
    known = [
        [stake(t, seat) if 0 < count < sum(t) else 0.0 for seat, count in enumerate(t)]
        for t in tables.tolist()
    ]
    stakes = np.array(known)[which.ravel()].T
    wins: Array = stakes * ((stakes * risk).sum(axis=0) / stakes.sum(axis=0).clip(1e-9) - risk)
    return wins


def luck(rules: Rules, players: int, matches: Sequence[Sequence[Event]]) -> tuple[Array, Array]:
    """As `Game.luck`."""
    rounds, looks, habits, calls, moves = read(matches)
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(habits), _CHUNK)]
    risks = [
        Knowledge(rounds, Moments(*(field[chunk] for field in looks))).risk_of_looks(
            rules, habits[chunk]
        )
        for chunk in chunks
    ]
    risk = np.concatenate([*risks, Knowledge(rounds, calls).risk_of_calls()], axis=1)[:players]
    moments = Moments(*map(np.concatenate, zip(looks, calls, strict=True)))
    playing = ~seats_in(moments.forfeited).T[:players]
    dice = rounds.cups.sum(axis=2).T[:players]

    duel = study_duels(rules, rounds, looks, moves)
    earlier = _sum_of_earlier(rounds, duel.rounds[None])[0]
    trust = (_MOST_TRUST * earlier / (earlier + _ROUNDS_TO_HALF_TRUST))[looks.round[duel.answers]]
    risk[:, duel.answers] += trust * (duel.risk[:players] - risk[:, duel.answers])

    handicaps = (_sum_of_earlier(rounds, duel.handicaps) + duel.handicaps)[:players] / (earlier + 1)
    losses = _deserved_losses(rounds, moments.round, risk)
    weakness = _PER_LOSS * losses + _PER_HANDICAP * handicaps
    worth = _die_worth(dice, weakness, rounds.number)[..., moments.round]
    gains = worth * risk * (playing[:, None] & playing)
    pairs, wins = np.zeros((len(matches), players, players)), np.zeros((len(matches), players))
    match = rounds.match[moments.round]
    np.add.at(pairs, match, gains.T.swapaxes(1, 2) - gains.T)
    if players == 2:
        return pairs, pairs.sum(axis=2)
    np.add.at(wins, match, _luck_in_wins(dice[:, moments.round] * playing, risk).T)
    return pairs, wins
