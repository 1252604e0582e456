"""Finding hints of copying for the organiser, and enforcing `house_code: forbidden`.

Start at `hints`, which compares entries by their code (`same_code`) and by their play
(`same_moves`), or at `rule`, which excludes entries built on the house expert. Both get an entry's
code from `reading`, which takes it through `sources`, `statements` and `reachable` to `outline` and
`house_code`.

Code is read here and never run: the league's own workers play the matches. Only what an entry's
source proves can exclude it. Moving like another bot is never more than a hint.
"""

from arena.copying.hints import EXPERT, Hint, find_hints
from arena.copying.rule import forbidden, why_forbidden

__all__ = ["EXPERT", "Hint", "find_hints", "forbidden", "why_forbidden"]
