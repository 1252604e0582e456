"""Making other people's text safe to show, and our own pleasant to read."""

import difflib
import unicodedata
from collections.abc import Iterable

_BIDI_CONTROLS = frozenset(
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cs", "Zl", "Zp"})


def printable(text: str, *, lines: bool = False) -> str:
    """Spell out whatever a terminal would obey. `lines` lets line breaks and tabs through."""
    if text.isprintable():
        return text
    kept = "\n\t" if lines else ""
    return "".join(
        ascii(char)[1:-1]
        if char not in kept
        and (char in _BIDI_CONTROLS or unicodedata.category(char) in _UNSAFE_CATEGORIES)
        else char
        for char in text
    )


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(items: Iterable[str], word: str = "and") -> str:
    """'a, b and c'."""
    *rest, last = list(items) or [""]
    return f"{', '.join(rest)} {word} {last}" if rest else last


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 deal', '2,000 deals'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """ " Did you mean 'x'?" for the closest choice, or nothing if none is close."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
