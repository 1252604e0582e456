"""Names that must also serve as folders."""

import re

from arena.text import printable

LONGEST_NAME = 80
_FORBIDDEN = re.compile(r'[/\\:*?"<>|]')
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)")
_LONGEST_FOLDER_NAME = 240


def folder_name(name: str, kind: str = "league") -> str:
    """The nearest name that Linux, macOS and Windows all take for a folder."""
    name = _FORBIDDEN.sub("-", "".join(c if printable(c) == c else "-" for c in name))
    name = name[:LONGEST_NAME].encode()[:_LONGEST_FOLDER_NAME].decode(errors="ignore").strip(". ")
    return f"{kind}-{name}" if _RESERVED.match(name) else name or kind
