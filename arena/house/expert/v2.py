"""The house bot `expert@2`, which differs from `expert@1` only in its Perudo network."""

from arena import Bot, hookimpl
from arena.house.expert import pikopiko
from arena.house.expert.perudo.bot import HardenedExpert


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [pikopiko.Expert, HardenedExpert]
