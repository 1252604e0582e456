"""Where the items of a config's `bots` point: to house bots, installed bots or paths.

`Finder` looks each item up, and expands a glob or a folder of entries into one `EntrySource` for
each entry. Nothing is named or frozen yet. Throughout, `private` is the set of paths that are never
entries, such as the results folder.
"""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arena import house
from arena.config.league import BotChoice
from arena.errors import UsageError
from arena.plugins.languages import BY_SUFFIX
from arena.submissions import junk
from arena.submissions.files import MOST_DEPTH, UnusableSubmission
from arena.submissions.folders import is_folder, is_link, is_tool_folder, read_file, real
from arena.submissions.layout import MAIN_FILES
from arena.submissions.packages import Installed, installed_bots
from arena.submissions.source_code import names_games
from arena.text import did_you_mean, listing, printable

_LONGEST_SCRIPT = 1024 * 1024
"""The largest source file, in bytes, that is read to see whether it is a plugin."""

Origin = str | Installed | Path
"""Where a bot comes from: a house bot's name, an installed entry point, or an absolute path."""


@dataclass(frozen=True)
class EntrySource:
    """One entry that an item of the config's `bots` points to, before it is named or read."""

    origin: Origin
    source: str
    """The origin as people see it: "house", a distribution and its version, or a path."""
    choice: BotChoice
    """The item of `bots` that led to this entry."""
    listed: bool = True
    """Whether the config names this entry itself, and not through a glob or a folder."""

    @cached_property
    def location(self) -> Origin:
        """The entry's path, with links resolved in its parent folders but not in its last part.

        A house bot or an installed bot has no path, so its `origin` is returned unchanged.
        """
        origin = self.origin
        return real(origin.parent) / origin.name if isinstance(origin, Path) else origin

    @cached_property
    def identity(self) -> Origin:
        """A key that is equal for two ways of reaching the same plugin.

        A link is followed only if the organiser listed it in the config.
        """
        return real(self.origin) if self.listed and isinstance(self.origin, Path) else self.location


class Finder:
    """Looks up bots by name, or by a path or glob relative to the folder `base`.

    Paths in `private` are left out of globs and folders. `notes` collects remarks on how folders
    were read.
    """

    def __init__(self, base: Path, private: Set[Path]) -> None:
        self.base = real(base)
        self.private = private
        self.notes: list[str] = []

    @cached_property
    def installed(self) -> list[Installed]:
        return installed_bots()

    def one(self, choice: BotChoice) -> EntrySource | None:
        """Return the one bot or path that `choice.use` names, or None. Globs are not expanded."""
        use = choice.use
        return self._named(choice, use) or self._path(choice) or self._named(choice, use.lower())

    def all(self, choice: BotChoice) -> list[EntrySource]:
        """Return every entry that an item of `bots` points to, expanding a glob or a folder.

        Raises UsageError if the item matches nothing.
        """
        candidate = self.one(choice)
        if candidate is None:
            paths = self._glob(choice)
        elif isinstance(folder := candidate.origin, Path) and self._is_collection(folder, choice):
            paths = entries_in(folder, self.private)
            if not paths:
                return [candidate]
        else:
            return [candidate]
        if choice.name and len(paths) > 1:
            raise choice_error(
                choice,
                f"{choice.use!r} matches {len(paths)} bots, which cannot share one name. "
                "Remove the name, or give one bot's path.",
            )
        return [self.at(path, choice, listed=False) for path in paths]

    def every(self, choices: Sequence[BotChoice], may_be_empty: bool) -> list[EntrySource]:
        """Return the entries of all these items. With `may_be_empty`, an item need not have any."""
        wanted = (each for each in choices if not (may_be_empty and self._finds_nothing(each)))
        return [found for choice in wanted for found in self.all(choice)]

    def _finds_nothing(self, choice: BotChoice) -> bool:
        """Return whether an item of `bots` is a glob that matches nothing, or an empty folder."""
        if found := self.one(choice):
            path = found.origin
            return isinstance(path, Path) and is_folder(path) and not entries_in(path, self.private)
        use = _native_path(choice.use)
        return _is_glob(use) and not _glob_entries(self.base, use, self.private, lambda _: None)

    def at(self, path: Path, choice: BotChoice, *, listed: bool = True) -> EntrySource:
        """Return a record of the entry at `path`, which is shown relative to `base` if possible."""
        relative = path.is_relative_to(self.base) and not Path(choice.use).is_absolute()
        source = (path.relative_to(self.base) if relative else path).as_posix()
        if path.name == "..":
            path = real(path)
        return EntrySource(path, printable(source), choice, listed)

    def _named(self, choice: BotChoice, name: str) -> EntrySource | None:
        """Return the house bot or installed bot called `name`, or None."""
        if name in house.NAMES:
            return EntrySource(name, "house", choice)
        found = [bot for bot in self.installed if name in (bot.name, bot.full_name)]
        if len(found) > 1:
            options = listing((bot.full_name for bot in found), "or")
            raise choice_error(
                choice, f"several installed bots are called {name!r}. Write {options}."
            )
        return installed_source(found[0], choice) if found else None

    def _path(self, choice: BotChoice) -> EntrySource | None:
        """Return the entry at the path `choice.use`, or None. A bot.yaml means its folder."""
        for written in (choice.use, _native_path(choice.use)):
            path = self.base / written
            if written and os.path.lexists(path):
                is_manifest = path.name.lower() in ("bot.yaml", "bot.yml")
                return self.at(path.parent if is_manifest else path, choice)
        return None

    def _glob(self, choice: BotChoice) -> list[Path]:
        if not _is_glob(choice.use) or "\0" in choice.use:
            raise self.not_found(choice)
        paths = _glob_entries(self.base, _native_path(choice.use), self.private, self._note_split)
        if not paths:
            raise choice_error(
                choice,
                f"{choice.use!r} matches no bot. Paths start from {self.base}. "
                "Fix the path, or put a bot there.",
            )
        return paths

    def _note_split(self, folder: Path) -> None:
        self.notes.append(
            f"The folder {folder.name!r} holds several bots, and each is an entry of its own. "
            "If they have one author, keep just one, or let `arena import` choose."
        )

    def _is_collection(self, path: Path, choice: BotChoice) -> bool:
        """Return whether `path` is a folder of separate entries, and not a single entry."""
        if not is_folder(path):
            return False
        if not _is_plugin_folder(path):
            return not choice.name or _holds_several_plugins(path)
        # If one contestant names their file bot.py, the folder of everyone's entries must not
        # turn into a single bot.
        if (
            choice.name
            or choice.params
            or not (real(path).name == "bots" or _holds_several_plugins(path))
        ):
            return False
        self.notes.append(
            f"{choice.use} has a bot.py or bot.yaml, but is read as a folder of separate entries. "
            "To enter it as one bot, give it a name in the config."
        )
        return True

    def not_found(self, choice: BotChoice, more_names: Sequence[str] = ()) -> UsageError:
        """Return the error for a `choice` that names no bot, suggesting the closest match."""
        use = _native_path(choice.use)
        folder = Path(use).parent
        if "," in use:
            cure = "For several, give each a line that begins with `- `, or put [ ] round them."
            return choice_error(choice, f"there is no bot called {choice.use!r}. {cure}")
        nearby = [] if "\0" in use else entries_in(self.base / folder, self.private)
        paths = [(folder / path.name).as_posix() for path in nearby]
        if "/" in use or Path(use).suffix:
            cure = did_you_mean(use, paths) or f" Paths start from {self.base}."
            return choice_error(choice, f"there is no file or folder {choice.use!r}.{cure}")
        if (bot := use.partition("@")[0]) in house.VERSIONS:
            versions = listing((name for name in house.NAMES if name.startswith(f"{bot}@")), "or")
            return choice_error(choice, f"there is no version {choice.use!r}. Write {versions}.")
        names = [*house.VERSIONS, *(bot.name for bot in self.installed), *more_names]
        cure = (
            did_you_mean(use.lower(), names + paths)
            or f" Give a bot's path, or one of {listing(names, 'or')}."
        )
        return choice_error(choice, f"unknown bot {choice.use!r}.{cure}")


def installed_source(bot: Installed, choice: BotChoice) -> EntrySource:
    """Return a record of where an installed bot comes from: its distribution and version."""
    return EntrySource(bot, printable(f"{bot.distribution} {bot.version}"), choice)


def choice_error(choice: BotChoice, message: str) -> UsageError:
    """Return a UsageError about an item of `bots`, prefixed with its file and line if known."""
    return UsageError(printable(f"{choice.where}: {message}" if choice.where else message))


def _native_path(path: str) -> str:
    """Return the path with / for each backslash, and with a leading ~/ expanded."""
    path = path.replace("\\", "/")
    return Path.home().as_posix() + path[1:] if path.startswith("~/") else path


# The entries in a folder


def entries_in(folder: Path, private: Set[Path]) -> list[Path]:
    """Return the files and folders directly inside `folder` that could be entries, sorted."""
    return [path for path in _children(folder) if _may_be_entered(path, private)]


def _children(folder: Path) -> list[Path]:
    """Return a folder's contents, sorted and without junk, or [] if it cannot be read."""
    try:
        return sorted(path for path in folder.iterdir() if not junk.is_junk(path.name))
    except OSError:
        return []


def _may_be_entered(path: Path, private: Set[Path]) -> bool:
    """Return whether a path could be an entry: not hidden, private, paperwork or a tool's."""
    place = real(path.parent) / path.name
    if place in private or path.name.startswith("."):
        return False
    if not is_folder(path):
        return not junk.is_paperwork(path.name)
    if _is_plugin_folder(path):
        return True
    ours = any(place in each.parents for each in private)
    return not (ours or is_tool_folder(path) or path.name == "node_modules")


def _is_plugin_folder(path: Path) -> bool:
    """Return whether a folder has a bot.py or bot.yaml directly inside it."""
    return any(child.name.lower() in MAIN_FILES for child in _children(path))


def _holds_several_plugins(folder: Path) -> bool:
    """Return whether a folder directly holds two or more separate bots.

    Its own bot.py or bot.yaml does not count. Nor does a zip beside that file, since the zip may be
    the bot's data.
    """
    others = [path for path in _children(folder) if path.name.lower() not in MAIN_FILES]
    if _is_plugin_folder(folder):
        others = [path for path in others if path.suffix.lower() != ".zip"]
    return sum(map(_is_clearly_a_plugin, others)) > 1


def _is_clearly_a_plugin(path: Path) -> bool:
    """Return whether a path is clearly a bot: a zip, a bot's folder or a bot's one source file."""
    if path.suffix.lower() not in (".py", *BY_SUFFIX):
        return path.suffix.lower() == ".zip" or _is_plugin_folder(path)
    try:
        data = read_file(path, path.name, _LONGEST_SCRIPT).data
        is_python = path.suffix.lower() == ".py"
        return b"def arena_bots" in data if is_python else names_games(path.name, data)
    except UnusableSubmission:
        return False


# The entries that a glob matches


def _is_glob(text: str) -> bool:
    return re.search(r"[*?]|\[.+\]", text) is not None


def _glob_entries(
    base: Path, pattern: str, private: Set[Path], on_split: Callable[[Path], None]
) -> list[Path]:
    """Return the paths of the entries that a glob matches, sorted.

    A matched folder that holds several plugins is replaced by the entries inside it, and `on_split`
    is called with that folder.
    """
    parts = Path(pattern).parts
    fixed = 0
    while fixed < len(parts) - 1 and (
        not _is_glob(parts[fixed]) or is_folder(base.joinpath(*parts[: fixed + 1]))
    ):
        fixed += 1
    root = base.joinpath(*parts[:fixed])
    found: list[Path] = []
    for path in _glob_paths(root, parts[fixed:]):
        if path.name.lower() in MAIN_FILES and path.parent != root:
            path = path.parent  # as in */bot.py
        if not _may_be_entered(path, private):
            continue
        if not (is_link(path) or _is_plugin_folder(path)) and _holds_several_plugins(path):
            on_split(path)
            found += entries_in(path, private)
        else:
            found.append(path)
    matched = set(found)
    return sorted(path for path in matched if matched.isdisjoint(path.parents))


def _glob_paths(folder: Path, parts: Sequence[str], depth: int = 0) -> Iterator[Path]:
    """Yield the paths under `folder` that match a glob, given as its `parts`.

    Unlike `Path.glob`, this follows no links, and `**` does not look inside a plugin.
    """
    part, *rest = parts
    if part == "**":
        yield from _glob_paths(folder, rest or ["*"], depth)
    for child in _children(folder):
        if part != "**" and not _name_matches(child.name, part):
            continue
        if part != "**" and not rest:
            yield child
        elif depth < MOST_DEPTH and _may_be_searched(child):
            if part != "**":
                yield from _glob_paths(child, rest, depth + 1)
            elif not _is_plugin_folder(child):
                yield from _glob_paths(child, parts, depth + 1)
            elif rest and any(_name_matches(name, rest[-1]) for name in MAIN_FILES):
                yield child


def _name_matches(name: str, pattern: str) -> bool:
    """Return whether a name fits one part of a glob, ignoring case and Unicode form."""
    name, pattern = (unicodedata.normalize("NFC", text).lower() for text in (name, pattern))
    return name == pattern or fnmatch.fnmatchcase(name, pattern)


def _may_be_searched(path: Path) -> bool:
    hidden = path.name.startswith(".")
    return is_folder(path) and not (hidden or is_link(path) or is_tool_folder(path))
