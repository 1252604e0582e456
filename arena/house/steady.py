"""The house bot `steady`: it plays the odds of the next roll or bid, and looks no further."""

from functools import cache
from math import comb

from arena import Bot, hookimpl
from arena.games import perudo, pikopiko
from arena.games.pikopiko import WORM, Keep, points, worms

_DIE_WORTH = 3.0
"""Roughly the points that a die adds to the total if it is left to be rolled again."""
_FIRST_WORM_WORTH = 4.0
_ROLL_WORTH = 0.7
"""Roughly the extra worms that one more roll wins when it does not bust."""


class SteadyPikoPiko(Bot):
    """The `steady` bot for Piko Piko, which looks only one roll ahead.

    It keeps the face that adds most for the dice it uses up, with a bonus for the first worm. It
    stops on a tile unless another roll stands to win more than a bust would lose.
    """

    game = "pikopiko"

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        faces = [face for face in dict.fromkeys(view.roll) if face not in view.kept]
        face = max(faces, key=lambda face: _merit(view, face))
        left = len(view.roll) - view.roll.count(face)
        faces_aside = len(set(view.kept)) + 1
        if not left or faces_aside == 6:
            return Keep(face, stop=True)
        prize = _prize(view, face)
        own = view.stacks[view.seat]
        at_stake = prize + (worms(own[-1]) if own else 0)
        bust = (faces_aside / 6) ** left
        return Keep(face, stop=prize > 0 and bust * at_stake >= (1 - bust) * _ROLL_WORTH)


def _merit(view: pikopiko.View, face: int) -> float:
    """Score keeping `face`: its points less the worth of the dice used, plus bonuses for reaching a
    tile and for a worm."""
    count = view.roll.count(face)
    merit = count * (points(face) - _DIE_WORTH) + _prize(view, face) * _DIE_WORTH
    if face == WORM and view.rules.need_worm:
        merit += _FIRST_WORM_WORTH * len(view.kept) / 4
    return merit


def _prize(view: pikopiko.View, face: int) -> int:
    """Return the worms won by keeping `face` and stopping, or 0 if that is a bust."""
    total = view.total + points(face) * view.roll.count(face)
    if total < 21 or (view.rules.need_worm and face != WORM and not view.has_worm):
        return 0
    for seat, stack in enumerate(view.stacks):
        if stack and stack[-1] == total and seat != view.seat:
            return worms(total)
    for tile in reversed(view.grill):
        if tile <= total:
            return worms(tile)
    return 0


class SteadyPerudo(Bot):
    """The `steady` bot for Perudo, which makes the bid most likely to be true.

    It challenges instead if the last bid is likelier still to be false. It judges by its own cup
    alone: it neither bluffs nor reads anything into others' bids.
    """

    game = "perudo"

    def act(self, view: perudo.View) -> perudo.Action:
        actions = view.legal_actions
        lowest: dict[int, perudo.Bid] = {}
        for action in actions:
            if isinstance(action, perudo.Bid) and action.face not in lowest:
                lowest[action.face] = action
                if len(lowest) == 6:
                    break
        if not lowest:
            return perudo.Challenge()
        chance, _, bid = max(
            (_chance(view, bid), self.rng.random(), bid) for bid in lowest.values()
        )
        last = view.last_bid
        if last and 1 - _chance(view, last) > chance:
            return perudo.Challenge()
        return bid


def _chance(view: perudo.View, bid: perudo.Bid) -> float:
    wild = bid.face != perudo.JOKER and not view.palifico
    own = view.dice.count(bid.face) + (view.dice.count(perudo.JOKER) if wild else 0)
    return _at_least(bid.quantity - own, view.total_dice - len(view.dice), wild)


@cache
def _at_least(wanted: int, dice: int, wild: bool) -> float:
    """Return the binomial chance that `wanted` or more of `dice` hidden dice match a face."""
    if wanted <= 0:
        return 1.0
    # Whole numbers until the last step, so that every machine ranks the bids alike.
    hits = 2 if wild else 1
    ways = sum(comb(dice, n) * hits**n * (6 - hits) ** (dice - n) for n in range(wanted, dice + 1))
    return float(ways / 6**dice)


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [SteadyPikoPiko, SteadyPerudo]
