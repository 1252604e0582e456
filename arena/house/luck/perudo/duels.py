"""Values a Perudo cup in a duel (a round with two seats left), by playing the round out from every
possible cup.

In the playouts each seat follows rule-of-thumb styles, which are drawn by how well they explain its
earlier moves. The draws come from a fixed sequence and never from the dice, so the mean over all
the cups is exact.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import factorial

from arena.games.perudo import Rules
from arena.games.perudo.bidding import FACES, MOST_PLAYERS
from arena.house.expert.pikopiko.dice import Array
from arena.house.luck.perudo.cups import matching_dice
from arena.house.luck.perudo.looks import Moments, Moves, Rounds
from arena.house.luck.perudo.styles import (
    BIDS,
    CUPS,
    MOST_DICE,
    SITUATIONS,
    Styles,
    bid_number,
    quantity_and_face,
    situation,
    styles,
)

_PLAYOUTS = {1: 64, 2: 48, 3: 24, 4: 16, 5: 8}
"""The number of playouts from each possible cup, by the cup's size. Large cups get fewer: there are
many of them, and they come early, when least is known of the players."""
_QUANTILES = (0.5 + np.arange(1, 65) * np.sqrt([[2], [3], [5], [7], [11], [13]])) % 1
"""Six fixed low-discrepancy (Kronecker) sequences, which stand in for uniform random numbers."""
_ODD_BIDS, _ODD_CALLS = 0.15, 0.03
"""The assumed chances that a player strays from its style when bidding and when calling."""
_GRAIN = 16  # log-likelihoods are whole sixteenths, so that their sums are the same in any batch
_DICE = CUPS.sum(axis=1)
_CHANCES = factorial(_DICE) / factorial(CUPS).prod(axis=1) / 6.0**_DICE
_QUANTITY, _FACE = quantity_and_face(np.arange(BIDS))
_COUNTED = matching_dice(CUPS, 1)[_FACE - 1].astype(np.int8)
"""[bid, cup]: the dice in the cup that count for the bid."""
_NEEDED = _QUANTITY[:, None].astype(np.int8) - _COUNTED
"""[bid, cup]: the matching dice that the other cup must supply for the bid to be true."""
_PLACES = (MOST_DICE + 1) ** np.arange(len(FACES))
_CUP_AT = np.zeros((MOST_DICE + 1) ** len(FACES), np.int64)
_CUP_AT[CUPS @ _PLACES] = np.arange(len(CUPS))


class Duels(NamedTuple):
    """Each seat's simulated risk of losing the Perudo rounds that have two players left."""

    rounds: Array
    """Whether each round is a duel."""
    handicaps: Array
    """[seat, round]: the seat's chance of losing the round before any cup is seen, less a half. It
    is 0 outside a duel."""
    answers: Array
    """The indices of the looks at which a seat faces the opening bid of a duel."""
    risk: Array
    """[seat, answer]: what the answerer's cup adds to each seat's chance of losing the round."""


def _evidence(tables: Styles, situations: Array, bids: Array) -> Array:
    """Return the log-likelihood of each Perudo move under each rule-of-thumb style of play.

    The result is [move, style], in units of 1 / `_GRAIN`. The bidding styles come first, and then
    the calling styles. A call is 0 in `bids`.
    """
    called = bids == 0
    agreed = tables.variants @ (tables.bids[:, situations] == bids)
    bidding = np.where(called, 1, (1 - _ODD_BIDS) * agreed + _ODD_BIDS / 6)
    calling = np.where(tables.calls[:, situations] == called, 1 - _ODD_CALLS, _ODD_CALLS)
    logs: Array = np.rint(_GRAIN * np.log(np.concatenate([bidding, calling]).T))
    return logs.astype(np.int64)


def _earlier(evidence: Array, player: Array, look: Array, players: Array, looks: Array) -> Array:
    """Sum the log-likelihoods of each player's earlier moves, to infer its style of play so far.

    Each of `players` is taken at the matching one of `looks` (moments when a player first sees its
    cup). `evidence`, `player` and `look` have a row for each move: its log-likelihoods, who made
    it, and how many looks came before it.
    """
    order = np.argsort(player, kind="stable")
    keys = (player << 32 | look)[order]
    sums = np.vstack([np.zeros(evidence.shape[1], np.int64), evidence[order].cumsum(axis=0)])
    start, end = keys.searchsorted(players << 32), keys.searchsorted(players << 32 | looks, "right")
    found: Array = sums[end] - sums[start]
    return found


def _draw(weights: Array, quantiles: Array) -> Array:
    """Draw choices in proportion to [..., choice] `weights`, by inverting their cumulative sum at
    `quantiles`. Returns indices, as [..., draw]."""
    sums = weights.cumsum(axis=-1)[..., None, :]
    drawn: Array = (sums < quantiles[..., None] * sums[..., -1:]).sum(axis=-1)
    return drawn


def _odds(evidence: Array) -> Array:
    """Convert summed log-likelihoods into relative likelihoods, with 1 for the likeliest style."""
    odds: Array = np.exp((evidence - evidence.max(axis=-1, keepdims=True)) / _GRAIN)
    return odds


def _play_out(tables: Styles, bids_at: Array, calls_at: Array, last: Array) -> tuple[Array, Array]:
    """Play many duels on from the bids `last`, and return each duel's final bid and the side that
    challenged it.

    Side 0 moves first. `bids_at` and `calls_at` are [side, playout] offsets into the flattened
    style tables.
    """
    final, caller = np.empty_like(last), np.empty_like(last)
    going, side = np.arange(len(last)), 0
    while going.size:
        final[going], caller[going] = last, side
        (raising,) = (~tables.calls.take(calls_at[side].take(going) + last)).nonzero()
        going = going.take(raising)
        last = tables.bids.take(bids_at[side].take(going) + last.take(raising))
        side = 1 - side
    return final, caller


def _risks(tables: Styles, evidence: Array, mine: Array, theirs: Array, last: Array) -> Array:
    """Simulate two-player Perudo rounds, and return how often the player to move loses.

    The result is a share of the playouts, as [look, cup]. `mine` and `theirs` are the cup numbers
    of that seat and of its rival, as [look, playout, cup] or a shape that broadcasts to it.
    """
    starts = situation(_DICE[theirs], mine), situation(_DICE[mine], theirs)
    sides = np.array(np.broadcast_arrays(*starts))
    playouts, cups = sides.shape[2:]
    quantiles, bidding = _QUANTILES[:, None, :playouts], len(tables.variants)
    variant = _draw(_odds(evidence[..., :bidding]) @ tables.variants, quantiles[:2])
    calling = _draw(_odds(evidence[..., bidding:]), quantiles[2:4])
    rows = [(style[..., None] * SITUATIONS + sides).reshape(2, -1) for style in (variant, calling)]
    ends = _play_out(tables, rows[0], rows[1], last.astype(np.int8).repeat(playouts * cups))
    final, caller = (end.reshape(sides.shape[1:]) for end in ends)
    row = final.astype(np.int64) * len(CUPS)
    holds = _COUNTED.take(row + mine) >= _NEEDED.take(row + theirs)
    risks: Array = (holds != caller).mean(axis=1)
    return risks


def _risk_of_openings(tables: Styles, evidence: Array, cups: Array) -> Array:
    """Return the opener's chance of losing each duel, before either seat looks at its cup.

    Only the sizes of `cups` are used.
    """
    by_size = _CHANCES * (np.arange(MOST_DICE + 1)[:, None] == _DICE)
    mine, theirs = (
        _draw(by_size, quantiles)[dice, :, None]
        for dice, quantiles in zip(_DICE[cups], _QUANTILES[4:], strict=True)
    )
    return _risks(tables, evidence, mine, theirs, np.zeros(len(mine)))[:, 0]


def _risk_of_answers(tables: Styles, evidence: Array, cups: Array, bid: Array) -> Array:
    """Return how unlucky the second player's cup is, in each two-player Perudo round.

    That is its chance of losing as it faces the opening bid, less the mean over all cups of that
    size.
    """
    (mine, theirs), added = cups, np.zeros(len(bid))
    for dice in np.unique(_DICE[mine]).tolist():
        (looks,), (possible,) = np.nonzero(_DICE[mine] == dice), np.nonzero(dice == _DICE)
        rival = theirs[looks, None, None].repeat(_PLAYOUTS[dice], axis=1)
        risks = _risks(tables, evidence[:, looks], possible, rival, bid[looks])
        added[looks] = risks[mine[looks, None] == possible] - risks @ _CHANCES[possible]
    return added


def study_duels(rules: Rules, rounds: Rounds, looks: Moments, moves: Moves) -> Duels:
    """Estimate each seat's risk of losing in every duel, by playouts.

    A duel here is a round with two seats left, each with at most `MOST_DICE` dice.
    """
    tables, dice = styles(rules.raises, rules.jokers), rounds.cups.sum(axis=2)
    is_duel = ((dice > 0).sum(axis=1) == 2) & (dice.max(axis=1) <= MOST_DICE)
    cup_of = _CUP_AT[rounds.cups * is_duel[:, None, None] @ _PLACES]
    moves = Moves(*(field[is_duel[moves.round]] for field in moves))
    rival_dice = dice[moves.round].sum(axis=1) - dice[moves.round, moves.seat]
    faced = situation(rival_dice, cup_of[moves.round, moves.seat])
    faced += bid_number(moves.last_quantity, moves.last_face)
    by_move = _evidence(tables, faced, bid_number(moves.quantity, moves.face))
    mover = rounds.match[moves.round] * MOST_PLAYERS + moves.seat

    def known_at(chosen: Array) -> tuple[Array, Array]:
        """Return both players' log-likelihoods for each style of play so far, and their cups.

        `chosen` indexes the moments at which a player first sees its cup. That player comes first.
        """
        seats, round_of = np.array([looks.seat, looks.before])[:, chosen], looks.round[chosen]
        players = rounds.match[round_of] * MOST_PLAYERS + seats
        return _earlier(by_move, mover, moves.looks, players, chosen), cup_of[round_of, seats]

    in_duel, seats = is_duel[looks.round], np.arange(MOST_PLAYERS)[:, None]
    sides = 1.0 * (seats == looks.seat) - (seats == looks.before)
    (openings,) = np.nonzero(in_duel & (looks.quantity == 0))
    handicaps = np.zeros(dice.T.shape)
    opening = _risk_of_openings(tables, *known_at(openings))
    handicaps[:, looks.round[openings]] = sides[:, openings] * (opening - 0.5)

    (answers,) = np.nonzero(in_duel & (looks.quantity > 0))
    bids = bid_number(looks.quantity, looks.face)[answers]
    risk = sides[:, answers] * _risk_of_answers(tables, *known_at(answers), bids)
    return Duels(is_duel, handicaps, answers, risk)
