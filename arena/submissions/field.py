"""Turning a config's `bots`, or a command's BOT argument, into entrants with frozen code."""

import posixpath
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from arena import house
from arena.config.league import BotChoice, League
from arena.errors import ArenaError, UsageError
from arena.plugins.entrant import Entrant, Exclusion, Plugin
from arena.submissions.download_names import read_upload
from arena.submissions.files import UnusableSubmission, quoted, without_numbers
from arena.submissions.folders import is_link, real
from arena.submissions.frozen import freeze
from arena.submissions.import_notes import as_imported
from arena.submissions.layout import ENTRY_SUFFIXES, POINTER_MARK, Shape, shape_of
from arena.submissions.names import assign_names, params_key, possible_names, tidy
from arena.submissions.packages import Installed, shape_of_package
from arena.submissions.sources import EntrySource, Finder, entries_in, installed_source
from arena.text import listing, printable

_BOTS_FOLDER = "bots"
_RESULTS = (
    *("matches.sqlite", "matches.sqlite-wal", "matches.sqlite-shm", "logs"),
    *("report.json", "report.md", "report.html", "rankings.csv"),
    *("gradebook.csv", "similar.csv", "feedback", "rounds", ".students.json", ".similar.cache"),
    *("marks", "gradebook-edits", ".gradebook.sha256"),
)


@dataclass(frozen=True)
class Field:
    """A league's entrants, the entries that were excluded, and notes on how they were found."""

    entrants: tuple[Entrant, ...]
    """The entrants, sorted by name."""
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    sources: Mapping[str, str] = field(default_factory=dict)
    """Where each entry came from, by name. Excluded entries are included."""
    numbers: Mapping[str, int] = field(default_factory=dict)
    """The version numbers of the entries that already have one, as a site's uploads do."""

    @property
    def remarks(self) -> dict[str, str]:
        """The private remarks of the entrants that have one, by name."""
        return {each.name: each.remark for each in self.entrants if each.remark}

    @property
    def names(self) -> list[str]:
        """The names of all the entries, excluded or not."""
        return [entrant.name for entrant in self.entrants] + [out.bot for out in self.excluded]

    def without(self, names: Collection[str]) -> "Field":
        """Return the field without the entries that have these names."""
        return Field(
            tuple(each for each in self.entrants if each.name not in names),
            tuple(out for out in self.excluded if out.bot not in names),
            tuple(note for note in self.notes if note.partition(": ")[0] not in names),
            {name: source for name, source in self.sources.items() if name not in names},
            {name: number for name, number in self.numbers.items() if name not in names},
        )

    @classmethod
    def of(cls, parts: Sequence["Field"]) -> "Field":
        """Join fields that have no name in common."""
        return cls(
            tuple(sorted((e for part in parts for e in part.entrants), key=lambda e: e.name)),
            tuple(out for part in parts for out in part.excluded),
            tuple(note for part in parts for note in part.notes),
            {name: source for part in parts for name, source in part.sources.items()},
            {name: number for part in parts for name, number in part.numbers.items()},
        )


class Rejected(ArenaError):
    """The error for a submission that a league would exclude, with its name and the reason."""

    def __init__(self, bot: str, reason: str) -> None:
        super().__init__(bot, reason)
        self.bot = bot
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.bot}: {self.reason}"


def gather(
    league: League, store: Path, earlier: Sequence[Entrant] = (), *, may_be_empty: bool = False
) -> Field:
    """Find and name a league's bots, and freeze a copy of each in the folder `store`.

    An unusable entry is excluded; only the organiser's mistakes raise UsageError. `earlier` lists
    the house bots that the results folder has had, the latest first. With `may_be_empty`, a glob or
    a folder that holds no bot is no mistake.
    """
    finder = finder_for(league, store)
    return _build_field(finder.every(league.bots, may_be_empty), finder, store, earlier)


def finder_for(league: League, store: Path) -> Finder:
    """Return a Finder for a league's bots, which leaves out its config and its results."""
    return Finder(league.path.parent, _private_paths(store) | {real(league.path)})


def available(store: Path) -> Field:
    """Return every bot available without a config: built in, installed, or in ./bots."""
    finder = Finder(Path.cwd(), _private_paths(store))
    anywhere = BotChoice(_BOTS_FOLDER, "")
    paths = entries_in(finder.base / _BOTS_FOLDER, finder.private)
    candidates = [
        *(EntrySource(name, "house", anywhere) for name in house.VERSIONS),
        *(installed_source(bot, anywhere) for bot in finder.installed),
        *(finder.at(path, anywhere, listed=False) for path in paths),
    ]
    return _build_field(candidates, finder, store)


def resolve_bot(
    use: str,
    store: Path,
    *,
    name: str | None = None,
    params: Mapping[str, Any] | None = None,
    say: Callable[[str], None] = warnings.warn,
) -> Entrant:
    """Find one bot by name or path, freeze a copy in `store`, and return it as an Entrant.

    Raises UsageError if there is no such bot, and Rejected if its files are unusable. `say` is told
    which file was taken if several could be the bot, and of anything that is missing or left out.
    """
    finder = Finder(Path.cwd(), _private_paths(store))
    choice = BotChoice(use, "", name, dict(params or {}))
    spellings = [use, *(f"{_BOTS_FOLDER}/{use}{suffix}" for suffix in ENTRY_SUFFIXES)]
    found = (finder.one(replace(choice, use=spelling)) for spelling in spellings if use)
    candidate = next(filter(None, found), None)
    if candidate is None:
        own = entries_in(finder.base / _BOTS_FOLDER, finder.private)
        raise finder.not_found(choice, [path.stem for path in own])
    name = tidy(name) if name else next(possible_names(candidate))
    try:
        frozen = _freeze(candidate, finder.private, store)
    except UnusableSubmission as reason:
        raise Rejected(name, printable(str(reason))) from None
    for note in filter(None, (frozen.choice, frozen.remark)):
        say(printable(f"{name}: {note}"))
    return Entrant.of(name, frozen.plugin, choice.params, candidate.source)


def kept_version(use: str, name: str, earlier: Sequence[Entrant]) -> str:
    """Return the versioned name, such as `expert@1`, of the house bot that `use` should mean.

    If `use` has no version, take the one that last played under `name`, or else the one that the
    results folder began with, or else the newest. `earlier` lists the folder's house bots, the
    latest first.
    """
    bot, version = house.NAMES[use]
    unnumbered = [each for each in earlier if each.plugin.target == use and "@" not in each.name]
    same = [each for each in unnumbered if each.name == name] or unnumbered[::-1]
    kept = f"{bot}@{same[0].plugin.content if same else version}"
    if kept not in house.NAMES:
        raise UsageError(f"These results need {kept}. Upgrade Arena, or start again with --fresh.")
    return kept


def _private_paths(store: Path) -> set[Path]:
    """Return the results folder's paths, which must be left out when a submission is copied.

    They are `store`, which holds the copies, and the results around it.
    """
    results = real(store).parent
    return {real(store), results, *(results / name for name in _RESULTS)}


class _Frozen(NamedTuple):
    """The result of copying an entry's code into the store: its plugin, and notes about it."""

    plugin: Plugin
    likeness: str
    """A hash for spotting duplicates."""
    choice: str = ""
    """A sentence that says which file was taken as the bot, if others could have been."""
    remark: str = ""
    """A private note for the bot's author, such as on requirements that are not installed."""


def _freeze(candidate: EntrySource, private: Set[Path], store: Path) -> _Frozen:
    """Save a copy of one entry's code in `store`, and return how to load it."""
    origin = candidate.origin
    if isinstance(origin, str):
        bot, version = house.NAMES[origin]
        return _Frozen(Plugin("house", bot, str(version)), origin)
    if isinstance(origin, Installed):
        shape = shape_of_package(origin, private)
    elif not candidate.listed and is_link(origin):
        raise UnusableSubmission(
            f"{quoted(origin.name)} is a link, which could lead to anyone's files. "
            "Send the file itself, or list the link by its own path in the config."
        )
    else:
        shape = as_imported(shape_of(origin, private, candidate.choice.handed_in_as), origin)
    plugin = _plugin(shape, freeze(shape.all_files(), store))
    return _Frozen(plugin, shape.likeness(), shape.choice, shape.remark)


def _plugin(shape: Shape, content: str) -> Plugin:
    """Return the Plugin that says where a submission's bot is stored, and how to load it.

    `content` is the folder of its frozen copy, relative to the store of submissions.
    """
    others = tuple(_plugin(other, f"{content}/{other.subfolder}") for other in shape.others)
    is_moved = shape.kind == "file" or (
        shape.kind == "folder" and POINTER_MARK not in shape.files["bot.py"].data
    )
    name = printable(posixpath.basename(shape.taken)) if is_moved else ""
    program = shape.command, shape.games, shape.build
    return Plugin(shape.kind, shape.target, content, *program, others=others, handed_in_as=name)


def _build_field(
    candidates: Iterable[EntrySource], finder: Finder, store: Path, earlier: Sequence[Entrant] = ()
) -> Field:
    """Name the entries, save a copy of each one's code, and return them as a league's bots.

    Unusable entries are listed as excluded.
    """
    named = assign_names(candidates)
    for name, candidate in named.items():
        if isinstance(candidate.origin, str):
            named[name] = replace(candidate, origin=kept_version(candidate.origin, name, earlier))
    rivals = {each.identity for each in named.values() if isinstance(each.identity, Path)}
    private = finder.private | rivals
    entrants, excluded, notes = [], [], list(finder.notes)
    alike: dict[str, dict[str, EntrySource]] = defaultdict(dict)
    # Each plugin is read once, so that its variants with other params get the same code.
    frozen: dict[object, _Frozen] = {}
    for name, candidate in named.items():
        try:
            if candidate.identity not in frozen:
                frozen[candidate.identity] = _freeze(candidate, private, store)
        except UnusableSubmission as unusable:
            excluded.append(unusable.reason(name).excluding(name))
            continue
        plugin, likeness, choice_made, remark = frozen[candidate.identity]
        notes += [f"{name}: {without_numbers(choice_made)}"] if choice_made else []
        entrant = Entrant.of(name, plugin, candidate.choice.params, candidate.source)
        entrants.append(msgspec.structs.replace(entrant, remark=printable(remark)))
        alike[likeness][name] = candidate
    notes += [note for group in alike.values() for note in _duplicate_notes(group)]
    sources = {name: candidate.source for name, candidate in named.items()}
    if sum(read_upload(Path(source).name) is not None for source in sources.values()) > 1:
        notes.append(
            "Some entries are named as in a course site's download. To give each student one "
            "entry with no id in its name, move them out of the bots' folder and run: "
            "arena import PATH"
        )
    safe_notes = tuple(map(printable, notes))
    return Field(tuple(entrants), tuple(excluded), safe_notes, sources)


def _duplicate_notes(group: Mapping[str, EntrySource]) -> Iterator[str]:
    """Yield notes on the duplicates in a group of entrants that all have the same code.

    One plugin entered several times with different params is not a duplicate.
    """
    if len({candidate.identity for candidate in group.values()}) > 1:
        yield f"{listing(group)} are identical submissions."
        return
    by_params = defaultdict(list)
    for name, candidate in group.items():
        by_params[params_key(candidate)].append(name)
    for names in by_params.values():
        if len(names) > 1:
            yield f"{listing(names)} are identical: one plugin with the same params."
