"""What each item of a config's `bots` stands for, before anything is named or read."""

import os
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arena import house
from arena.config.league import BotChoice
from arena.errors import UsageError
from arena.submissions import search
from arena.submissions.folders import is_folder, real
from arena.submissions.packages import Installed, installed_bots
from arena.text import did_you_mean, listing, printable

Origin = str | Installed | Path
"""A house bot's name, an entry point, or an absolute path."""


@dataclass(frozen=True)
class EntrySource:
    origin: Origin
    source: str
    choice: BotChoice
    listed: bool = True
    """False if a glob or a folder brought it in, so that the organiser never chose it."""

    @cached_property
    def location(self) -> Origin:
        """Where it is. For a link, that is the link's own place."""
        origin = self.origin
        return real(origin.parent) / origin.name if isinstance(origin, Path) else origin

    @cached_property
    def identity(self) -> Origin:
        """Equal for two ways of reaching one plugin. Only the organiser's links are followed."""
        return real(self.origin) if self.listed and isinstance(self.origin, Path) else self.location


def mistake(choice: BotChoice, message: str) -> UsageError:
    return UsageError(printable(f"{choice.where}: {message}" if choice.where else message))


class Finder:
    """Looks bots up by name, and by path from one folder."""

    def __init__(self, base: Path, private: Set[Path]) -> None:
        self.base = real(base)
        self.private = private
        self.notes: list[str] = []

    @cached_property
    def installed(self) -> list[Installed]:
        return installed_bots()

    def one(self, choice: BotChoice) -> EntrySource | None:
        """The bot or path that `use` names, if there is one."""
        use = choice.use
        return self._named(choice, use) or self._path(choice) or self._named(choice, use.lower())

    def all(self, choice: BotChoice) -> list[EntrySource]:
        candidate = self.one(choice)
        if candidate is None:
            paths = self._glob(choice)
        elif isinstance(folder := candidate.origin, Path) and self._is_collection(folder, choice):
            paths = search.entries_in(folder, self.private)
            if not paths:
                return [candidate]
        else:
            return [candidate]
        if choice.name and len(paths) > 1:
            raise mistake(
                choice,
                f"{choice.use!r} stands for {len(paths)} bots, which cannot share one name. "
                "Remove the name, or give one plugin's path.",
            )
        return [self.at(path, choice, listed=False) for path in paths]

    def at(self, path: Path, choice: BotChoice, *, listed: bool = True) -> EntrySource:
        relative = path.is_relative_to(self.base) and not Path(choice.use).is_absolute()
        source = (path.relative_to(self.base) if relative else path).as_posix()
        if path.name == "..":
            path = real(path)
        return EntrySource(path, printable(source), choice, listed)

    def _named(self, choice: BotChoice, name: str) -> EntrySource | None:
        if name in house.NAMES:
            return EntrySource(name, "house", choice)
        found = [bot for bot in self.installed if name in (bot.name, bot.full_name)]
        if len(found) > 1:
            options = listing((bot.full_name for bot in found), "or")
            raise mistake(choice, f"several installed bots are called {name!r}. Write {options}.")
        return installed_candidate(found[0], choice) if found else None

    def _path(self, choice: BotChoice) -> EntrySource | None:
        for written in (choice.use, _portable(choice.use)):
            path = self.base / written
            if written and os.path.lexists(path):
                is_manifest = path.name.lower() in ("bot.yaml", "bot.yml")
                return self.at(path.parent if is_manifest else path, choice)
        return None

    def _glob(self, choice: BotChoice) -> list[Path]:
        if not search.is_glob(choice.use) or "\0" in choice.use:
            raise self.not_found(choice)
        paths = search.glob_entries(
            self.base, _portable(choice.use), self.private, self._note_split
        )
        if not paths:
            raise mistake(
                choice,
                f"{choice.use!r} matches no plugin. Paths start from {self.base}. "
                "Mend the path, or put a bot there.",
            )
        return paths

    def _note_split(self, folder: Path) -> None:
        self.notes.append(
            f"The folder {folder.name!r} holds several bots, and each is an entry of its own. "
            "If they have one author, keep just one, or let `arena import` choose."
        )

    def _is_collection(self, path: Path, choice: BotChoice) -> bool:
        if not is_folder(path):
            return False
        if not search.is_plugin_folder(path):
            return not choice.name or search.holds_several_plugins(path)
        # One entry called bot.py must not make a single bot of everybody's submissions.
        if (
            choice.name
            or choice.params
            or not (real(path).name == "bots" or search.holds_several_plugins(path))
        ):
            return False
        self.notes.append(
            f"{choice.use} has a bot.py or bot.yaml, but is read as a folder of separate entries. "
            "To enter it as one bot, give it a name in the config."
        )
        return True

    def not_found(self, choice: BotChoice, more_names: Sequence[str] = ()) -> UsageError:
        use = _portable(choice.use)
        folder = Path(use).parent
        if "," in use:
            cure = "For several, give each a line that begins with `- `, or put [ ] round them."
            return mistake(choice, f"there is no bot called {choice.use!r}. {cure}")
        nearby = [] if "\0" in use else search.entries_in(self.base / folder, self.private)
        paths = [(folder / path.name).as_posix() for path in nearby]
        if "/" in use or Path(use).suffix:
            cure = did_you_mean(use, paths) or f" Paths start from {self.base}."
            return mistake(choice, f"there is no file or folder {choice.use!r}.{cure}")
        if (bot := use.partition("@")[0]) in house.VERSIONS:
            versions = listing((name for name in house.NAMES if name.startswith(f"{bot}@")), "or")
            return mistake(choice, f"there is no version {choice.use!r}. Write {versions}.")
        names = [*house.VERSIONS, *(bot.name for bot in self.installed), *more_names]
        cure = (
            did_you_mean(use.lower(), names + paths)
            or f" Give a plugin's path, or one of {listing(names, 'or')}."
        )
        return mistake(choice, f"unknown bot {choice.use!r}.{cure}")


def installed_candidate(bot: Installed, choice: BotChoice) -> EntrySource:
    return EntrySource(bot, printable(f"{bot.distribution} {bot.version}"), choice)


def _portable(path: str) -> str:
    """A path written on Windows or with ~, as this system would write it."""
    path = path.replace("\\", "/")
    return Path.home().as_posix() + path[1:] if path.startswith("~/") else path
