"""Text helpers: escape untrusted text for display, and format lists, counts and suggestions."""

import difflib
import unicodedata
from collections.abc import Iterable

_BIDI_CONTROLS = frozenset(
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cs", "Zl", "Zp"})


def printable(text: str, *, lines: bool = False) -> str:
    """Escape the control characters in `text`, so that it is safe to print on a terminal.

    With `lines`, newlines and tabs are kept as they are.
    """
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
    """Cut `text` to at most `most` characters, ending with an ellipsis if it was cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(items: Iterable[str], word: str = "and") -> str:
    """Join items as an English list: 'a, b and c'. `word` goes before the last item."""
    *rest, last = list(items) or [""]
    return f"{', '.join(rest)} {word} {last}" if rest else last


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return a number followed by its noun, singular or plural: '1 deal', '2,000 deals'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the choice closest to `word`, or "" if none is close."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
