"""Computes the chance of each way that a Piko Piko turn ends when a novice plays it.

Most bots play much more like this novice than like the expert. The novice tosses a coin between the
highest new face and the face worth most points, and stops as soon as it can take a tile from the
grill.
"""

from functools import cache

import numpy as np

from arena.games.pikopiko import points
from arena.house.expert.pikopiko.dice import BUST, ENDINGS, FACES, TOTALS, Array, all_stages
from arena.house.expert.pikopiko.tables import LOWEST_TILE, TILES

_POINTS = np.array([points(face) for face in FACES])


def _choices(stage: Array, counts: Array) -> Array:
    """Return the two states of a Piko Piko turn that a simulated novice may move to after a roll.

    The novice picks between them by a coin toss, so the result is [coin, ...]. `counts` is the
    roll, as [..., face]. A roll with no new face leads to `Stages.nowhere`.
    """
    stages, faces = all_stages(), np.arange(len(FACES))
    options = stages.after[stage[..., None], faces, counts]
    allowed = options != stages.nowhere
    likings = faces + 1, counts * _POINTS * len(FACES) + faces
    chosen = [(allowed * liking).argmax(axis=-1, keepdims=True) for liking in likings]
    return np.array([np.take_along_axis(options, face, axis=-1)[..., 0] for face in chosen])


@cache
def _ending_chances(need_worm: bool) -> tuple[Array, Array]:
    """Return the chance of each way that a Piko Piko turn can end, if a simulated novice plays it.

    Both arrays are [stage, lowest tile on the grill, ending], where a stage is a point within the
    turn. The first applies on reaching the stage, when the novice may stop, and the second on
    rolling from the stage.
    """
    stages = all_stages()
    endings = np.append(stages.ending, BUST)  # for `nowhere`
    reaching = np.eye(ENDINGS)[endings][:, None].repeat(TILES, axis=1)
    rolling = np.zeros_like(reaching)
    totals = endings - TOTALS if need_worm else endings % TOTALS
    content = totals[:, None, None] >= LOWEST_TILE + np.arange(TILES)[:, None]
    for groups in reversed(stages.groups):
        for group in groups:
            for stage in group.stages:
                counts = np.zeros((len(group.rolls), len(FACES)), int)
                counts[:, stages.after[stage, :, 1] != stages.nowhere] = group.rolls
                chances = np.bincount(
                    _choices(stage, counts).ravel(), np.tile(group.chances, 2) / 2
                )
                (reached,) = chances.nonzero()
                rolling[stage] = np.tensordot(chances[reached], reaching[reached], 1)
                reaching[stage] = np.where(content[stage], reaching[stage], rolling[stage])
    return reaching, rolling


def ending_shifts(stage: Array, counts: Array, lowest: Array, need_worm: bool) -> Array:
    """Return how much each roll changed the novice's chance of each ending of the turn, as
    [roll, ending].

    For each roll, `stage` is where it was made, `counts` its dice by face, and `lowest` the lowest
    tile on the grill.
    """
    reaching, rolling = _ending_chances(need_worm)
    shifts: Array = reaching[_choices(stage, counts), lowest].mean(axis=0) - rolling[stage, lowest]
    return shifts
