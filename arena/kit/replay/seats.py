"""Which seat of a stored match a command's BOT means, and where that bot's code is now."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.errors import ArenaError, UsageError
from arena.plugins.entrant import Entrant, Plugin
from arena.plugins.loader import folder_of
from arena.store.archive import Archive
from arena.store.match import StoredMatch
from arena.submissions import intact, resolve_bot
from arena.submissions.packages import installed_bots
from arena.text import did_you_mean, listing


@dataclass(frozen=True)
class BotLocation:
    plugin: Plugin
    folder: Path
    """What the loader is given."""
    store: Path
    """Holds a frozen copy of it."""
    words: str
    """Which code this is, for the person."""


class Seats:
    def __init__(self, archive: Archive, match: StoredMatch, scratch: Path) -> None:
        """`scratch` is an empty store, for copies of the present code."""
        self._archive, self._match, self._scratch = archive, match, scratch
        self._entrants = {entrant.name: entrant for entrant in archive.manifest.entrants}
        for bot, number in zip(match.bots, match.versions, strict=True):  # of an earlier run
            self._entrants[bot] = archive.version(bot, number).entrant

    def entrant(self, seat: int) -> Entrant:
        return self._entrants[self._match.bots[seat]]

    def named(self, bot: str) -> Entrant | None:
        return self._entrants.get(unicodedata.normalize("NFC", bot))

    def seat_of(self, bot: str, given: int | None) -> int:
        bots = self._match.bots
        seating = listing(f"{name} in seat {seat}" for seat, name in enumerate(bots))
        if given is not None:
            if not 0 <= given < len(bots):
                raise UsageError(f"There is no seat {given}. This match has {seating}.")
            return given
        if named := self.named(bot):
            if named.name not in bots:
                raise UsageError(f"{bot} did not play in this match, which has {seating}.")
            return bots.index(named.name)
        try:
            seats = self._seats_like(self._resolve(bot))
        except UsageError as error:
            if Path(bot).name != bot or Path(bot).suffix:
                raise
            guess = did_you_mean(bot, bots)
            raise UsageError(f"No {bot!r} played here.{guess} The match has {seating}.") from error
        if len(seats) != 1:
            raise UsageError(
                f"It is not clear which seat {bot} is: the match has {seating}. Add --seat N."
            )
        return seats[0]

    def _seats_like(self, present: Entrant) -> list[int]:
        """By the best evidence there is. A new version of a bot may be under a new name."""
        seated = [self.entrant(seat) for seat in range(len(self._match.bots))]
        path = _path_of(present)
        evidence = (
            [path is not None and self._source_of(each) == path for each in seated],
            [self.same_code(each.plugin, present.plugin) for each in seated],
            [each.name == present.name and each.plugin.kind != "house" for each in seated],
            [each.plugin.kind != "house" and self._is_newcomer(present) for each in seated],
        )
        return next(
            ([s for s, fit in enumerate(fits) if fit] for fits in evidence if any(fits)), []
        )

    def same_code(self, played: Plugin, present: Plugin) -> bool:
        if played.kind == present.kind == "file":  # a digest covers the file's name too
            old = folder_of(played, self._archive.submissions) / played.target
            new = next(folder_of(present, self._scratch).glob("*.py"), old)
            return old.is_file() and old.read_bytes() == new.read_bytes()
        return (played.target, played.content) == (present.target, present.content)

    def _is_newcomer(self, present: Entrant) -> bool:
        return present.plugin.kind != "house" and present.name not in self._entrants

    def code_of(self, bot: str) -> BotLocation:
        """For an entrant's name, its present code if that can be found, or else its frozen copy."""
        named = self.named(bot)
        if named is None:
            return self._present(self._resolve(bot))
        if named.plugin.kind == "house":
            played = f"{named.plugin.target}@{named.plugin.content}"
            return self._present(resolve_bot(played, self._scratch))
        if named.plugin.kind == "package":
            alike = (each for each in installed_bots() if each.target == named.plugin.target)
            use = next((each.full_name for each in alike), None)
        else:
            use = str(path) if (path := self._source_of(named)) else None
        return self._present(self._resolve(use)) if use else self._frozen(named)

    def _resolve(self, bot: str) -> Entrant:
        path = Path(bot)
        if path.name == "bot.py" and path.is_file():  # as an editor names a folder plugin
            folders = (self._source_of(each) for each in self._entrants.values())
            bot = str(path.resolve().parent) if path.resolve().parent in folders else bot
        return resolve_bot(bot, self._scratch)

    def _source_of(self, entrant: Entrant) -> Path | None:
        if entrant.plugin.kind in ("house", "package"):
            return None
        source = Path(entrant.source)
        paths = [source] if source.is_absolute() else (f / source for f in self._config_folders())
        return next((path.resolve() for path in paths if path.exists()), None)

    def _config_folders(self) -> Iterator[Path]:
        """A source is relative to the config, and the store knows only the config's name."""
        results = self._archive.folder.resolve()
        for root in (*results.parents[:2], Path.cwd(), *Path.cwd().parents[:1]):
            for folder in (root, root / "configs"):
                if (folder / self._archive.manifest.config_path).is_file():
                    yield folder

    def _frozen(self, entrant: Entrant) -> BotLocation:
        store = self._archive.submissions
        folder = folder_of(entrant.plugin, store)
        if not intact(store, entrant.plugin.content):
            raise ArenaError(
                f"{entrant.source} was not found, and its frozen copy {folder} is missing or was "
                "changed. Give --debug the plugin's path."
            )
        words = f"the frozen copy in {folder}, since {entrant.source} was not found"
        return BotLocation(entrant.plugin, folder, store, words)

    def _present(self, entrant: Entrant) -> BotLocation:
        plugin, store = entrant.plugin, self._scratch
        copy, path = folder_of(plugin, store), _path_of(entrant)
        if plugin.kind == "house":
            return BotLocation(plugin, copy, store, f"the house bot {plugin.target}")
        if path is None:
            # With nothing in the loader's folder, the import finds the installed files.
            (empty := store / "empty").mkdir(exist_ok=True)
            return BotLocation(plugin, empty, store, f"the installed {entrant.source}")
        if path.is_file() and path.suffix.lower() == ".py":
            mains = [path]
        else:
            main = "bot.yaml" if plugin.kind == "program" else plugin.target or "bot.py"
            frozen = (copy / main).read_bytes()
            mains = [
                file
                for file in (path.rglob("*") if path.is_dir() else ())
                if file.name == main and file.is_file() and file.read_bytes() == frozen
            ]
        if not mains:
            return BotLocation(plugin, copy, store, f"a copy of the present {path}")
        file = min(mains, key=lambda file: len(file.parts))
        if plugin.kind == "file":
            plugin = msgspec.structs.replace(plugin, target=file.name)
        return BotLocation(plugin, file.parent, store, f"the present code in {path}")


def _path_of(entrant: Entrant) -> Path | None:
    """Of an entrant found from the working folder."""
    return None if entrant.plugin.kind in ("house", "package") else Path(entrant.source).resolve()
