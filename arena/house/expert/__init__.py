"""The house bot `expert@1`, which the coach also uses. `expert@2` is in the module `v2`.

docs/internals.md describes how the experts play and how they were trained.
"""

from arena import Bot, hookimpl
from arena.house.expert import perudo, pikopiko


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [pikopiko.Expert, perudo.Expert]
