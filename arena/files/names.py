"""File and folder names that Linux, macOS and Windows all accept."""

import re

from arena.text import printable

LONGEST_NAME = 80
_LONGEST_FOLDER_BYTES = 240
_FORBIDDEN = re.compile(r'[/\\:*?"<>|]')
_DEVICE = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def is_reserved_on_windows(name: str) -> bool:
    """Return whether Windows takes this file name for a device, as it does `nul` and `con.txt`."""
    return _DEVICE.fullmatch(name) is not None


def cut_to_bytes(name: str, most: int) -> str:
    """Shorten a name to at most `most` bytes of UTF-8, without splitting a character."""
    return name.encode(errors="replace")[:most].decode(errors="ignore")


def folder_name(name: str, kind: str = "league") -> str:
    """Return the nearest name that every system accepts for a folder.

    `kind` is put before a name that Windows reserves, and stands in for an empty name.
    """
    name = _FORBIDDEN.sub("-", "".join(c if printable(c) == c else "-" for c in name))
    name = cut_to_bytes(name[:LONGEST_NAME], _LONGEST_FOLDER_BYTES).strip(". ")
    return f"{kind}-{name}" if is_reserved_on_windows(name) else name or kind
