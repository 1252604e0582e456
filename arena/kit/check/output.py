"""What the bot under check prints, and the audit's findings among it."""

import re
from pathlib import Path

from arena.hosting import audit

_TAIL_BYTES = 16_384
_STACK_DUMP = re.compile(r"(?m)^(Fatal Python error|.*\(most recent call first\):)")


class Output:
    """Keeps the end of the output, where a league's log keeps the start."""

    def __init__(self, folder: Path) -> None:
        self.noticed: dict[str, audit.Notice] = {}
        """The first of each kind of finding."""
        self._folder = folder
        self._tail = b""

    def add(self, text: bytes) -> None:
        for notice in audit.notices_in(self._tail[-audit.LONGEST_LINE :] + text):
            self.noticed.setdefault(notice.finding, notice)
        self._tail = (self._tail + text)[-_TAIL_BYTES:]

    def clear(self) -> None:
        """Forget the text, and keep the findings."""
        self._tail = b""

    def last(self) -> str:
        """The end of what the bot itself has printed."""
        text = audit.without_notices(self._tail).decode(errors="replace").replace("\r\n", "\n")
        return _STACK_DUMP.split(text)[0].replace(f"{self._folder}/", "").strip("\n")
