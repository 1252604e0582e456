"""Estimates what one Perudo die is worth, as a change in the chance of winning the match."""

from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def _chance_of_winning(own: int, rivals: tuple[int, ...]) -> float:
    """Return the chance of winning with `own` dice against rivals with these numbers of dice.

    The model is that each round costs one player a die, and every player still in is equally likely
    to be that player.
    """
    if not own or not rivals:
        return float(own > 0)
    mine = _chance_of_winning(own - 1, rivals)
    return (mine + len(rivals) * _after_a_rival_loses(own, rivals)) / (len(rivals) + 1)


def _after_a_rival_loses(own: int, rivals: tuple[int, ...]) -> float:
    """Return the chance of winning once a rival, picked at random, has lost a die."""
    losses = ([*rivals[:n], dice - 1, *rivals[n + 1 :]] for n, dice in enumerate(rivals))
    return sum(_chance_of_winning(own, _still_in(left)) for left in losses) / len(rivals)


def _still_in(counts: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(filter(None, counts)))


def stake(dice_counts: Sequence[int], seat: int) -> float:
    """Return how much likelier `seat` is to win the match if a rival loses this round than if
    `seat` loses it."""
    own, rivals = dice_counts[seat], _still_in([*dice_counts[:seat], *dice_counts[seat + 1 :]])
    return _after_a_rival_loses(own, rivals) - _chance_of_winning(own - 1, rivals)
