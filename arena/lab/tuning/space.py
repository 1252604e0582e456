"""The search space of `arena tune`: the values to try for each param, parsed from --param."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.errors import UsageError
from arena.kit.compare.settings import read_value
from arena.text import listing, shorten

_DIGITS = 3
_FORMS = "Write a range as limit=0.2:0.6, or choices as mode=a,b, with one --param for each name."


@dataclass(frozen=True)
class Range:
    """A range of numbers to search for one param, including both ends.

    If both ends are integers, only integers are tried.
    """

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        """Whether the range holds only integers."""
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def values(self) -> Sequence[int] | None:
        """Every value of a range of integers, or None for a range of floats."""
        return range(int(self.low), int(self.high) + 1) if self.whole else None

    def rounded(self, value: float) -> float:
        """Round a value in the range to a few digits, or to an integer if the range is whole.

        Candidates play with the rounded value, so the short number printed is exactly what was
        tested.
        """
        if self.whole:
            return round(value)
        span = self.high - self.low
        places = _DIGITS - 1 - math.floor(math.log10(min(span, value) if self.log else span))
        return float(min(max(round(value, places), self.low), self.high))

    def __str__(self) -> str:
        kind = "whole numbers from" if self.whole else "from"
        if self.whole and self.high - self.low == 1:
            between = f"{self.low}.0:{self.high}.0"
            return f"{self.low} or {self.high} (for the numbers between, write {between})"
        return f"{kind} {self.low} to {self.high}{' on a log scale' * self.log}"


@dataclass(frozen=True)
class Choices:
    """A fixed list of values to try for one param."""

    values: tuple[Any, ...]

    def __str__(self) -> str:
        return listing(map(written, self.values), "or")


Space = Mapping[str, Range | Choices]


def written(value: Any) -> str:
    """Format a value as it would be written in a config."""
    return json.dumps(value, ensure_ascii=False)


def read_space(texts: Sequence[str]) -> Space:
    """Parse the --param options, such as `limit=0.2:0.6` or `mode=a,b`, into a search space."""
    space: dict[str, Range | Choices] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        try:
            if not (name.isidentifier() and values) or re.match(r"[^\"']*=", values):
                raise ValueError(_FORMS)
            if name in space:
                raise ValueError(f"{name} is given twice. Keep one.")
            space[name] = _range(values) if re.match(r"[^\"'{]*:", values) else _choices(values)
        except ValueError as error:
            raise UsageError(f"--param {shorten(text, 60)!r}: {error}") from None
    if all(isinstance(each, Choices) and len(each.values) == 1 for each in space.values()):
        raise UsageError(f"There is nothing to search. {_FORMS}")
    return space


def _range(text: str) -> Range:
    parts = [part.strip() for part in text.split(":")]
    log = parts[-1].lower() == "log"
    ends = [read_value("--param", part) for part in parts[: len(parts) - log]]
    if len(ends) != 2 or any(type(end) not in (int, float) for end in ends):
        raise ValueError("a range is two numbers, as in 0.2:0.6, 1:8 or 0.001:1:log.")
    low, high = ends
    if not low < high:
        raise ValueError("a range goes from a lower number to a higher one.")
    if not 1e-15 < high - low < 1e15:
        raise ValueError("that range is too wide or too narrow to search. Rescale the parameter.")
    if log and low <= 0:
        raise ValueError("a range on a log scale must start above 0.")
    return Range(low, high, log)


def _choices(text: str) -> Choices:
    if re.fullmatch(r"-?[\d.]+\s*(-|–|\.\.+|to)\s*-?[\d.]+", text):
        raise ValueError(_FORMS)
    values = read_value("--param", f"[{text}]")
    return Choices(tuple({written(value): value for value in values}.values()))
