"""The house bot `expert`: the strongest player we have for each game. See docs/experts.md."""

from arena import Bot, hookimpl
from arena.house.expert import perudo, pikopiko


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [pikopiko.Expert, perudo.Expert]
