"""Reading an entry's code, to enforce `house_code: forbidden` and to compare it with others.

Start at `reading`, which takes an entry through `sources`, `statements` and `reachable` to
`outline` and `house_code`. `rule` excludes entries that are built on the house expert, and
`arena.classroom.hints` compares the outlines.

Code is read here and never run. Only what an entry's source proves can exclude it.
"""

from arena.copying.rule import forbidden, why_forbidden

__all__ = ["forbidden", "why_forbidden"]
