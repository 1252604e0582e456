"""Turning the bytes of a file that a person saved, such as a config or a roster, into text."""

import re
from typing import NamedTuple

import ftfy

UNREADABLE = "\ufffd"
"""The character that stands in for one that could not be decoded."""

_INVISIBLE = re.compile("[\0\ufeff\u200b\u2060]")
_NOT_IN_WINDOWS_1252 = re.compile("[\x81\x8d\x8f\x90\x9d]")


class Decoded(NamedTuple):
    """A file's text, and whether the file was saved in a Unicode encoding.

    If it was not, the code page is a guess, and letters beyond ASCII may be the wrong ones.
    """

    text: str
    is_unicode: bool


def decode(data: bytes) -> Decoded:
    """Decode a text file, with Unix line ends and without invisible characters.

    It reads UTF-8, UTF-16 with a byte order mark, and the code pages of Excel's plain and
    Macintosh CSV. Little-endian UTF-32 is read as UTF-16 whose zeros are then dropped, which is
    right for all but emoji and the rarest letters. A damaged UTF-16 file raises UnicodeError.
    """
    text, encoding = ftfy.guess_bytes(data)
    text = _NOT_IN_WINDOWS_1252.sub(UNREADABLE, _INVISIBLE.sub("", text))
    text = re.sub(r"\r\r?\n|\r", "\n", text).rstrip("\x1a")  # DOS ends a file with Ctrl-Z
    return Decoded(text, is_unicode=encoding.startswith("utf"))
