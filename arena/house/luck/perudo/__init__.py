"""Measures luck in Perudo: how each cup changes each seat's risk of losing a die, times what that
die is worth."""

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
# The constants below are rounded from a least-squares fit to matches between the players of
# `training.luck`, both evenly and unevenly matched.
_MOST_TRUST, _ROUNDS_TO_HALF_TRUST = 0.9, 1.2
"""The weight of a duel's playouts against the network's estimate: its limit, and the duel rounds
after which it is half of that. It grows as the players' styles become known."""
_PER_LOSS, _PER_HANDICAP = 0.18, 2.2
"""What two signs of weak play add to a seat's log-odds of losing a die: each die lost that luck
does not explain, and the seat's mean handicap in duels."""
_FIRST_CONCENTRATION, _CONCENTRATION_PER_ROUND = 1.0, 3.0
"""The concentration of the beta distribution of which of two seats loses a die: its first value,
and its growth each round. It starts low, since any pair may prove unevenly matched."""


def _sum_of_earlier(rounds: Rounds, figures: Array) -> Array:
    """Return the sum of [seat, round] `figures` over the earlier rounds of each round's match, also
    as [seat, round]."""
    by_match = np.zeros((len(figures), rounds.match[-1] + 1, rounds.number.max() + 2))
    by_match[:, rounds.match, rounds.number + 1] = figures
    earlier: Array = by_match.cumsum(axis=2)[:, rounds.match, rounds.number]
    return earlier


def _deserved_losses(rounds: Rounds, round_of: Array, risk: Array) -> Array:
    """Return the dice that each seat lost in the match's earlier rounds, less the losses that luck
    explains, as [seat, round]."""
    seats = np.arange(len(risk))[:, None]
    lost = (rounds.loser == seats) - np.array([np.bincount(round_of, own) for own in risk])
    return _sum_of_earlier(rounds, lost * (rounds.loser != NOBODY))


def _die_worth(dice: Array, weakness: Array, number: Array) -> Array:
    """Return how much seat i's chance of outlasting seat j rises when j loses a die, as
    [i, j, round].

    The model is beta-binomial. The die matters only if later losses would leave both seats on their
    last die. The chance that i, and not j, takes each loss has a beta distribution, whose mean has
    the gap in their `weakness` as its log-odds. `number` is each round's number in its match.
    """
    own, rival = dice.clip(1)[:, None], dice.clip(1)
    gap = weakness[:, None] - weakness
    concentration = _FIRST_CONCENTRATION + _CONCENTRATION_PER_ROUND * number
    mine, theirs = concentration * expit(gap), concentration * expit(-gap)
    ways = -betaln(own, rival) - np.log(own + rival - 1)
    decides = np.exp(ways + betaln(mine + own, theirs + rival - 1) - betaln(mine, theirs))
    worth: Array = decides * (dice[:, None] > 0) * (dice > 0)
    return worth


def _luck_in_wins(dice: Array, risk: Array) -> Array:
    """Convert changes in the risk of losing a die into changes in the chance of winning the match.
    Both are [seat, moment].

    What one seat loses goes to the others, in proportion to what each has at stake.
    """
    tables, which = np.unique(dice.T, axis=0, return_inverse=True)
    known = [
        [stake(t, seat) if 0 < count < sum(t) else 0.0 for seat, count in enumerate(t)]
        for t in tables.tolist()
    ]
    stakes = np.array(known)[which.ravel()].T
    wins: Array = stakes * ((stakes * risk).sum(axis=0) / stakes.sum(axis=0).clip(1e-9) - risk)
    return wins


def luck(rules: Rules, players: int, matches: Sequence[Sequence[Event]]) -> tuple[Array, Array]:
    """Return the luck in finished Perudo matches, as `Game.luck` defines it: what the dice added to
    each score, as [match, i, j], and to each chance of winning, as [match, i]."""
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
