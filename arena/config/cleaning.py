"""Cleaning up a YAML file as an editor saved it, so that PyYAML accepts its text."""

import re

import yaml

from arena.config.nodes import ConfigError
from arena.files.decoding import UNREADABLE, decode

_ODD_SPACE = re.compile("[\t\u00a0\u2000-\u200a\u202f\u3000]")
_FENCE = re.compile(r"(?m)^```\w* *$")
"""A Markdown code fence, which people copy along with an example."""


def yaml_text(data: bytes) -> str:
    """Decode a YAML file, or raise ConfigError if the file is not plain text.

    In a file that is not Unicode, letters beyond ASCII become UNREADABLE. They do no harm in a
    comment, and the parser refuses them in a value, where a wrong guess could change a seed.
    """
    try:
        text, is_unicode = decode(data)
    except UnicodeError:
        raise ConfigError(1, "this file is damaged. Save it as plain text in UTF-8.") from None
    if not is_unicode:
        text = re.sub(r"[^\0-\x7f]", UNREADABLE, text)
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
    """Return the number, from 1, of the line that holds `text[index]`."""
    return text.count("\n", 0, index) + 1


def with_indents_expanded(text: str, tab_width: int) -> str:
    """Replace the tabs that indent each line with spaces."""
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(tab_width), text)


def with_plain_spaces(text: str) -> str:
    """Replace each tab and typographic space with one plain space, so that no position moves."""
    return _ODD_SPACE.sub(" ", text)
