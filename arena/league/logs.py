"""Writing what each bot prints to a log file of limited size, made safe to show in a terminal."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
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


def _title(entrant: Entrant) -> bytes:
    return f"What {entrant.name} printed (fingerprint {entrant.fingerprint})\n".encode()


def _fingerprint_in(log: Path) -> str:
    """Return the fingerprint of the version that wrote a log, or "" if there is no such log."""
    with suppress(OSError), log.open("rb") as lines:
        if found := re.search(rb"fingerprint ([0-9a-f]+)\)$", lines.readline()):
            return found[1].decode()
    return ""


def _set_aside(log: Path, fingerprint: str) -> Path:
    """Return where a version's log is kept while another version of the bot plays."""
    return log.parent / "earlier" / f"{log.stem}-{fingerprint}.log"


def printed_by(entrant: Entrant, folder: Path) -> str | None:
    """Return what this version of a bot printed, or None if `folder` has no log of it."""
    log = folder / log_name(entrant.name)
    if _fingerprint_in(log) != entrant.fingerprint:
        log = _set_aside(log, entrant.fingerprint)
    try:
        return log.read_text("utf-8", "replace").partition("\n")[2]
    except OSError:
        return None


class Logs:
    """The log files of what a league's bots print, one for each bot.

    A log continues across runs, and starts again with `fresh`. When a bot changes, its log is set
    aside, since a version that comes back finds its matches stored and does not print again.
    """

    def __init__(self, folder: Path, entrants: Iterable[Entrant], *, fresh: bool) -> None:
        folder.mkdir(exist_ok=True)
        self.begun: set[str] = set()
        """The names of the bots whose log was started anew by this run."""
        self._paths: dict[str, Path] = {}
        for entrant in entrants:
            path = self._paths[entrant.name] = folder / log_name(entrant.name)
            if (last := _fingerprint_in(path)) != entrant.fingerprint:
                if last and path.read_bytes().partition(b"\n")[2]:
                    (folder / "earlier").mkdir(exist_ok=True)
                    path.replace(_set_aside(path, last))
                path.unlink(missing_ok=True)
                with suppress(FileNotFoundError):
                    _set_aside(path, entrant.fingerprint).replace(path)
            if fresh or not path.exists():
                path.write_bytes(_title(entrant))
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
