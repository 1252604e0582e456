"""Finding the seat and the code that the BOT argument of `arena replay` refers to."""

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
    """Where to load the code of the bot being debugged from."""

    plugin: Plugin
    folder: Path
    """The folder to load the plugin from."""
    store: Path
    """The submissions folder that holds a frozen copy of the plugin."""
    description: str
    """A phrase that tells the user which code this is, such as 'the house bot steady'."""


class Seats:
    """Finds the seat and the code that a bot's name or path refers to in one stored match."""

    def __init__(self, archive: Archive, match: StoredMatch, scratch: Path) -> None:
        """`scratch` is an empty folder in which to save copies of the bots' current code."""
        self._archive, self._match, self._scratch = archive, match, scratch
        self._entrants = {entrant.name: entrant for entrant in archive.manifest.entrants}
        # The match may be from an earlier run, so use the versions that played it.
        for bot, number in zip(match.bots, match.versions, strict=True):
            self._entrants[bot] = archive.version(bot, number).entrant

    def entrant(self, seat: int) -> Entrant:
        return self._entrants[self._match.bots[seat]]

    def named(self, bot: str) -> Entrant | None:
        """Return the league's entrant with this name, or None."""
        return self._entrants.get(unicodedata.normalize("NFC", bot))

    def seat_of(self, bot: str, given: int | None) -> int:
        """Return the seat that `bot` played in, or the seat `given` by --seat if there is one.

        Raises UsageError if no seat fits, or several do.
        """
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
        """Return the seats that an earlier version of this bot may have played in.

        The bot may have been renamed, so the first of these to fit any seat decides: the same path,
        the same code, the same name or, for a bot new to the league, any seat without a house bot.
        """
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
        """Return whether the bot that played the stored match has the same code as `present`."""
        # Compare a single file's bytes, since a digest covers the name too.
        if played.kind == present.kind == "file" and not (played.others or present.others):
            old = folder_of(played, self._archive.submissions) / played.target
            new = next(folder_of(present, self._scratch).glob("*.py"), old)
            return old.is_file() and old.read_bytes() == new.read_bytes()
        return (played.target, played.content) == (present.target, present.content)

    def _is_newcomer(self, present: Entrant) -> bool:
        """Return whether a bot is new to the league: not built in, nor named like an entrant."""
        return present.plugin.kind != "house" and present.name not in self._entrants

    def code_of(self, bot: str) -> BotLocation:
        """Return where to load the bot with this name or path from.

        For an entrant's name, that is its current code if it can be found, or else its frozen copy.
        """
        named = self.named(bot)
        if named is None:
            return self._current_code(self._resolve(bot))
        if named.plugin.kind == "house":
            played = f"{named.plugin.target}@{named.plugin.content}"
            return self._current_code(resolve_bot(played, self._scratch))
        if named.plugin.kind == "package":
            alike = (each for each in installed_bots() if each.target == named.plugin.target)
            use = next((each.full_name for each in alike), None)
        else:
            use = str(path) if (path := self._source_of(named)) else None
        return self._current_code(self._resolve(use)) if use else self._frozen_code(named)

    def _resolve(self, bot: str) -> Entrant:
        """Find and freeze a bot by name or path. An entrant's bot.py stands for its folder."""
        path = Path(bot)
        if path.name == "bot.py" and path.is_file():  # an editor passes the file, not its folder
            folders = (self._source_of(each) for each in self._entrants.values())
            bot = str(path.resolve().parent) if path.resolve().parent in folders else bot
        return resolve_bot(bot, self._scratch)

    def _source_of(self, entrant: Entrant) -> Path | None:
        """Return the path that the entrant was submitted from, or None if it cannot be found."""
        if entrant.plugin.kind in ("house", "package"):
            return None
        source = Path(entrant.source)
        paths = [source] if source.is_absolute() else (f / source for f in self._config_folders())
        return next((path.resolve() for path in paths if path.exists()), None)

    def _config_folders(self) -> Iterator[Path]:
        """Yield the folders near the results or the working directory that hold the config.

        An entrant's source path is relative to the config, but the store records only the config's
        name.
        """
        results = self._archive.folder.resolve()
        for root in (*results.parents[:2], Path.cwd(), *Path.cwd().parents[:1]):
            for folder in (root, root / "configs"):
                if (folder / self._archive.manifest.config_path).is_file():
                    yield folder

    def _frozen_code(self, entrant: Entrant) -> BotLocation:
        """Return where the league saved its copy of a bot's code. The copy must be intact."""
        store = self._archive.submissions
        folder = folder_of(entrant.plugin, store)
        if not intact(store, entrant.plugin.content):
            raise ArenaError(
                f"{entrant.source} was not found, and its frozen copy {folder} is missing or was "
                "changed. Give --debug the plugin's path."
            )
        description = f"the frozen copy in {folder}, since {entrant.source} was not found"
        return BotLocation(entrant.plugin, folder, store, description)

    def _current_code(self, entrant: Entrant) -> BotLocation:
        """Return the location of the bot's current code.

        The original files are preferred to a copy, so that an editor's breakpoints work.
        """
        plugin, store = entrant.plugin, self._scratch
        copy, path = folder_of(plugin, store), _path_of(entrant)
        if plugin.kind == "house":
            return BotLocation(plugin, copy, store, f"the house bot {plugin.target}")
        if path is None:
            # With nothing in the loader's folder, the import finds the installed files.
            (empty := store / "empty").mkdir(exist_ok=True)
            return BotLocation(plugin, empty, store, f"the installed {entrant.source}")
        if plugin.kind == "program":  # which always runs from its copy, in the sandbox
            mains = []
        elif path.is_file() and path.suffix.lower() == ".py":
            mains = [path]
        else:
            main = plugin.target or "bot.py"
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
    """Return the absolute path of a bot that was looked up from the working directory.

    House bots and installed packages have no path, and return None.
    """
    return None if entrant.plugin.kind in ("house", "package") else Path(entrant.source).resolve()
