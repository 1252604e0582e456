"""Plays each turn exactly for its expected lead in worms over the mean of its rivals."""

from functools import lru_cache

import numpy as np

from arena import Bot, hookimpl
from arena.games.pikopiko import worms
from arena.house.expert.pikopiko.dice import TOTALS
from arena.house.expert.pikopiko.turn import Plan


@lru_cache(maxsize=512)
def plan(grill, rival_tops, own_top, rivals, need_worm):
    bust = -worms(own_top) if own_top else 0

    def gain(total):
        if total in rival_tops:
            return worms(total) * (1 + 1 / rivals)
        return max((worms(tile) for tile in grill if tile <= total), default=bust)

    with_worm = [gain(total) for total in range(TOTALS)]
    without = [bust] * TOTALS if need_worm else with_worm
    return Plan(np.array(without + with_worm, float))


class Lead(Bot):
    game = "pikopiko"

    def act(self, view):
        tops = [stack[-1] if stack else None for stack in view.stacks]
        own_top = tops.pop(view.seat)
        solved = plan(view.grill, frozenset(tops), own_top, len(tops), view.rules.need_worm)
        return solved.best_move(view)


@hookimpl
def arena_bots():
    return [Lead]
