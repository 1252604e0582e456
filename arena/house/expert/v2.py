"""The house bot `expert@2`. It plays Piko Piko as `expert@1` does."""

from arena import Bot, hookimpl
from arena.house.expert import pikopiko
from arena.house.expert.perudo.bot import HardenedExpert


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [pikopiko.Expert, HardenedExpert]
