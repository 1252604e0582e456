"""The house bot `expert@1`, which the coach also uses. `v2` is newer. See docs/experts.md."""

from arena import Bot, hookimpl
from arena.house.expert import perudo, pikopiko


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [pikopiko.Expert, perudo.Expert]
