"""From a file as an editor saved it to text that YAML accepts."""

import codecs
import re

import yaml

from arena.config.nodes import ConfigError

UNDECODABLE = "\ufffd"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # first, since it begins with UTF-16's mark
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ODD_SPACE = re.compile("[\t\u00a0\u2000-\u200a\u202f\u3000]")
_FENCE = re.compile(r"(?m)^```\w* *$")
"""Copied along with an example from a Markdown page."""
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if 0 in data[:2]:  # UTF-16 with no mark: half of an ASCII character is zero
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def decode(data: bytes) -> str:
    """Bytes of an unknown code page become UNDECODABLE, which does no harm in a comment."""
    text = _INVISIBLE.sub("", data.decode(_encoding(data), errors="replace"))
    text = re.sub(r"\r\r?\n|\r", "\n", text).rstrip("\0\x1a")
    text = _FENCE.sub("", text) if text.lstrip().startswith("```") else text
    if text.startswith("{\\rtf"):
        raise ConfigError(1, "this file is rich text (RTF). Save it as plain text.")
    if found := yaml.reader.Reader.NON_PRINTABLE.search(text):
        raise ConfigError(
            line_at(text, found.start()),
            f"the character {found[0]!a} cannot be in a YAML file. "
            "Delete it, and save the file as plain text in UTF-8.",
        )
    return text


def line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1


def with_indents_expanded(text: str, tab_width: int) -> str:
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(tab_width), text)


def with_plain_spaces(text: str) -> str:
    """Tabs and typographic spaces as spaces, one for one, so that no position moves."""
    return _ODD_SPACE.sub(" ", text)
