"""Parsing YAML values as text, booleans, choices and numbers, as people write them.

A ValueError's message has no subject ("cannot be ..."): the caller puts the key's name in front.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from arena.config.nodes import (
    ConfigError,
    ListNode,
    MapNode,
    Node,
    Scalar,
    is_blank,
    shown,
    squeezed,
)
from arena.text import did_you_mean, listing

SECONDS = {"ms": Decimal("0.001"), "min": Decimal(60)} | dict.fromkeys(
    ("s", "sec", "secs", "second", "seconds"), Decimal(1)
)
MEGABYTES = dict.fromkeys(("m", "mb", "mib"), Decimal(1)) | dict.fromkeys(
    ("g", "gb", "gib"), Decimal(1024)
)
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_PLAIN = re.compile(r"[-+]?(\d++(_\d++)*+(\.\d*+)?|\.\d++)(e[-+]?\d++)?", re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*+(\.\d++)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d++,\d++")
_LONGEST_NUMBER = 100


def text(node: Node) -> str:
    """Return a node's text as written. Raise ValueError for a list, a mapping or blank text."""
    if not isinstance(node, Scalar) or not node.text.strip():
        raise ValueError(f"must be text, not {shown(node)}. Write it on the same line as its key.")
    return node.text


def label(node: Node) -> str:
    """Parse a name that will be shown to people: trimmed, and with no control characters."""
    name = unicodedata.normalize("NFC", text(node).strip())
    if any(unicodedata.category(char) in ("Cc", "Zl", "Zp") for char in name):
        raise ValueError(f"cannot be {shown(node)}. Remove its line breaks and control characters.")
    return name


def keyword(node: Node) -> str:
    """Parse a word that will be looked up: trimmed, and with full-width letters made ordinary."""
    return unicodedata.normalize("NFKC", text(node)).strip()


def truth(node: Node) -> bool:
    """Parse a boolean, written as true or false, yes or no, on or off, y or n, or 1 or 0."""
    word = node.text.strip().lower() if isinstance(node, Scalar) else ""
    known = _TRUTHS | {"y": True, "1": True, "n": False, "0": False}
    if word not in known:
        raise ValueError(f"cannot be {shown(node)}. Write true or false.")
    return known[word]


def choice(node: Node, choices: Iterable[str], synonyms: Mapping[str, str] | None = None) -> str:
    """Return the one of `choices` that a node names, ignoring case and word separators."""
    choices = list(choices)
    word = squeezed(node.text) if isinstance(node, Scalar) else ""
    known = {squeezed(each): each for each in choices} | dict(synonyms or {})
    if word not in known:
        cure = did_you_mean(word[:60], choices) or f" Choose {listing(choices, 'or')}."
        raise ValueError(f"cannot be {shown(node)}.{cure}")
    return known[word]


def _decimal(written: str) -> Decimal | None:
    """Parse a number that may have thousands separators. Return None if it is not a number."""
    written = unicodedata.normalize("NFKC", written).replace("−", "-").strip()
    if _GROUPED.fullmatch(written):
        written = re.sub("[, '’]", "", written)
    if not _PLAIN.fullmatch(written):
        return None
    if len(written) > _LONGEST_NUMBER or re.search(r"(?i)e[-+]?0*+\d{4}", written):
        raise ValueError("has too many digits. Write a number of ordinary size.")
    return Decimal(written)


def _quantity(node: Node, units: Mapping[str, Decimal], *, whole: bool) -> Decimal:
    """Parse a number with an optional unit, and multiply it by that unit's value in `units`.

    A number such as 1,500 (or 1.500, if `whole`) is refused, since countries read it differently.
    """
    written = node.text.strip().lower() if isinstance(node, Scalar) else ""
    unit = re.search(r"(?<![a-z])[a-z]+$", written)
    scale = Decimal(1)
    if unit and unit[0] in units:
        written, scale = written[: unit.start()].strip(), units[unit[0]]
    if re.fullmatch(r"\+?[1-9]\d{0,2}" + (r"\.\d{3}" if whole else r",\d{3}"), written):
        head, tail = written[:-4], written[-3:]
        small = f"{head}.{tail}".rstrip("0").rstrip(".")
        raise ValueError(f"is {shown(node)}, which is ambiguous. Write {head}{tail} or {small}.")
    if _DECIMAL_COMMA.fullmatch(written) and not _GROUPED.fullmatch(written):
        written = written.replace(",", ".")
    value = _decimal(written)
    if value is None or (whole and value * scale != (value * scale).to_integral_value()):
        kind = "a whole number, such as 4" if whole else "a number, such as 0.5"
        raise ValueError(f"cannot be {shown(node)}. Write {kind}.")
    return value * scale


def whole_number(node: Node, units: Mapping[str, Decimal] | None = None) -> int:
    """Parse an integer such as `10,000` or `2 GB`. `units` maps each unit to its multiplier."""
    return int(_quantity(node, units or {}, whole=True))


def number(node: Node, units: Mapping[str, Decimal] | None = None) -> float:
    """Parse a number such as `0.5` or `500 ms`. `units` maps each unit to its multiplier."""
    return float(_quantity(node, units or {}, whole=False))


def percentage(node: Node) -> float:
    """Parse a percentage from 0% to 100%, and return it as a fraction. Only 0 may lack the sign."""
    written = keyword(node)
    value = number(Scalar(written.removesuffix("%"), node.line))
    if value and not written.endswith("%"):
        raise ValueError(f"is {shown(node)}, with no % sign. Write a percentage, such as 10%.")
    if not 0 <= value <= 100:
        raise ValueError(f"cannot be {shown(node)}. Write a percentage from 0% to 100%.")
    return value / 100


def _guess(node: Scalar) -> str | float | bool | None:
    """Return a scalar as the None, boolean, number or text that it looks like."""
    word = node.text.lower()
    if node.quoted:
        return node.text
    if is_blank(node) or word in _TRUTHS:
        return _TRUTHS.get(word)
    if re.fullmatch(r"[-+]?\.(inf|nan)", word):
        raise ValueError("is not a finite number. Write a number, or put text in quotes.")
    is_hex = re.fullmatch(r"[-+]?0x[0-9a-f]{1,100}", word)
    value = Decimal(int(word, 16)) if is_hex else _decimal(word)
    if value is None:
        if _DECIMAL_COMMA.fullmatch(word):
            raise ValueError("is ambiguous. Write a decimal point, a list in [ ], or quoted text.")
        return node.text
    if "." not in word and value == value.to_integral_value():
        if -(2**63) <= value < 2**63:
            return int(value)
        if is_hex or "e" not in word:
            raise ValueError("does not fit in 64 bits. Put it in quotes to pass it as text.")
    if not math.isfinite(float(value)):
        raise ValueError("is too large. Write a smaller number, or put text in quotes.")
    return float(value)


def plain_data(node: Node) -> Any:
    """Convert a node to JSON data, guessing each value's type.

    This is for a bot's `params`, and other values whose types are not declared.
    """
    if isinstance(node, MapNode):
        return {key.text: plain_data(value) for key, value in node.pairs}
    if isinstance(node, ListNode):
        return [plain_data(value) for value in node.values]
    try:
        return _guess(node)
    except ValueError as error:
        raise ConfigError(node.line, f"{shown(node)} {error}") from None
