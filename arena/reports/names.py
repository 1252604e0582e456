"""Shortening bots' names for plots and tables."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from arena.text import printable

LABEL_WIDTH = 14
_LEAST_HEAD = 3
_WORD_START = re.compile(r"(?<=[_./-])(?=[^_./-])|(?<=[a-z])(?=[A-Z])|(?<=\s)(?=\S)")


def pieces(name: str) -> list[str]:
    """Split a long name at the points where a line may break. A short name stays whole."""
    return _WORD_START.split(name) if len(name) > LABEL_WIDTH - 2 else [name]


def labels(names: Iterable[str], width: int = LABEL_WIDTH) -> dict[str, str]:
    """Return a distinct short label for each name, keeping the part where similar names differ."""
    alike = defaultdict(list)
    for name in names:
        alike[_truncate(printable(name), width)].append(name)
    found: dict[str, str] = {}
    for cut, group in alike.items():
        shown = _distinct_labels(list(map(printable, group)), width) if len(group) > 1 else [cut]
        for name, label in zip(group, shown, strict=True):
            taken, number = label, 1
            while taken in found.values():
                number += 1
                taken = f"{_truncate(label, width - 3)} {number}"
            found[name] = taken
    return found


def _distinct_labels(names: Sequence[str], width: int) -> list[str]:
    """Shorten names that start alike by cutting their shared start, so that the labels differ."""
    words = [_WORD_START.split(name) for name in names]
    for start in (len(_shared_start(words)), len(_shared_start(names))):
        rests = [name[start:] for name in names]
        head = max(_LEAST_HEAD, width - 1 - max(map(_width, rests)))
        lead = _truncate(names[0], head + 1)
        shown = [lead + _truncate(rest, width - _width(lead)) for rest in rests]
        if len(set(shown)) == len(names):
            return shown
    half = width // 2 - 1
    return [f"…{_truncate(rest, half)}{rest[half:][-half:]}" for rest in rests]


def _shared_start(spellings: Sequence[Sequence[str]]) -> str:
    same = takewhile(lambda parts: len(set(parts)) == 1, zip(*spellings, strict=False))
    return "".join(parts[0] for parts in same)


def _width(text: str) -> int:
    """Return the width of text in columns, counting a wide East Asian character as two."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _truncate(text: str, width: int) -> str:
    if _width(text) <= width:
        return text
    kept = text[:width]
    while _width(kept) >= width:
        kept = kept[:-1]
    return f"{kept}…"
