"""Hints of copying, for the organiser alone, and the rule against house code.

Code is read and never run. Moves come from the league's own workers. Only what an entry's source
proves can exclude it: moving like another bot is never more than a hint.
"""

from arena.copying.hints import EXPERT, Hint, find_hints
from arena.copying.rule import forbidden, why_forbidden

__all__ = ["EXPERT", "Hint", "find_hints", "forbidden", "why_forbidden"]
