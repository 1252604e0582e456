"""Writing what each bot prints to a log file of limited size, made safe to show in a terminal."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from arena.files.names import is_reserved_on_windows
from arena.hosting.pool import MOST_OUTPUT_BYTES
from arena.plugins.entrant import Entrant
from arena.text import printable

_CUT = f"\n[The log stops here, at {MOST_OUTPUT_BYTES >> 10} KB.]\n".encode()


def log_name(bot: str) -> str:
    """Return the name of a bot's log file: valid on any system, and unique even ignoring case."""
    letters = unicodedata.normalize("NFKD", bot).encode("ascii", "ignore").decode().lower()
    plain = re.sub(r"[^a-z0-9_]+", "-", letters).strip("-")[:60] or "bot"
    if plain == bot and not is_reserved_on_windows(plain):
        return f"{plain}.log"
    return f"{plain}~{hashlib.sha256(bot.encode()).hexdigest()[:8]}.log"


class Logs:
    """The log files of what a league's bots print, one for each bot.

    A log continues across runs, and starts again when its bot changes or with `fresh`.
    """

    def __init__(self, folder: Path, entrants: Iterable[Entrant], *, fresh: bool) -> None:
        folder.mkdir(exist_ok=True)
        self.begun: set[str] = set()
        """The names of the bots whose log was started anew by this run."""
        self._paths: dict[str, Path] = {}
        for entrant in entrants:
            path = self._paths[entrant.name] = folder / log_name(entrant.name)
            title = f"What {entrant.name} printed (fingerprint {entrant.fingerprint})\n".encode()
            if fresh or not path.exists() or not path.read_bytes().startswith(title):
                path.write_bytes(title)
                self.begun.add(entrant.name)

    def add(self, output: Mapping[str, bytes]) -> None:
        """Append each bot's output to its log, until the log reaches its size limit."""
        for bot, printed in output.items():
            path = self._paths[bot]
            room = MOST_OUTPUT_BYTES - (path.stat().st_size if path.exists() else 0)
            if room >= 0 and printed:
                text = printed.decode(errors="replace").replace("\r\n", "\n")
                safe = printable(text, lines=True).encode()
                if len(safe) > room:
                    safe = safe[:room].decode(errors="ignore").encode() + _CUT
                with path.open("ab") as log:
                    log.write(safe)
