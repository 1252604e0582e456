"""From a config's `bots`, or a command's BOT, to entrants with frozen code."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena import house
from arena.config.league import BotChoice, League
from arena.errors import ArenaError, UsageError
from arena.plugins.entrant import Entrant, Exclusion, Plugin
from arena.submissions.download_names import read_upload
from arena.submissions.files import UnusableSubmission, quoted, without_numbers
from arena.submissions.folders import is_link, real
from arena.submissions.frozen import freeze
from arena.submissions.layout import shape_of
from arena.submissions.names import assign_names, params_key, possible_names, tidy
from arena.submissions.packages import Installed, shape_of_package
from arena.submissions.sources import EntrySource, Finder, entries_in, installed_source
from arena.text import listing, printable

_BOTS_FOLDER = "bots"
_SUFFIXES = (".py", "", ".zip", ".ipynb")
_RESULTS = (
    *("matches.sqlite", "matches.sqlite-wal", "matches.sqlite-shm", "logs"),
    *("report.json", "report.md", "report.html", "rankings.csv"),
    *("gradebook.csv", "similar.csv", "feedback", "rounds", ".students.json", ".similar.cache"),
)


@dataclass(frozen=True)
class Field:
    entrants: tuple[Entrant, ...]
    """In name order."""
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    sources: Mapping[str, str] = field(default_factory=dict)
    """Where each entry came from, by name, whether it is an entrant or excluded."""


class Rejected(ArenaError):
    """A submission that a league would exclude."""

    def __init__(self, bot: str, reason: str) -> None:
        super().__init__(bot, reason)
        self.bot = bot
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.bot}: {self.reason}"


def gather(league: League, store: Path, earlier: Sequence[Entrant] = ()) -> Field:
    """Find, name and freeze a league's bots. Only the organiser's mistakes raise UsageError.

    `earlier` are the house bots that the results folder has had, the latest first.
    """
    finder = Finder(league.path.parent, _private(store) | {real(league.path)})
    candidates = [found for bot in league.bots for found in finder.all(bot)]
    return _admit(candidates, finder, store, earlier)


def available(store: Path) -> Field:
    """House bots, installed bots, and whatever ./bots holds."""
    finder = Finder(Path.cwd(), _private(store))
    anywhere = BotChoice(_BOTS_FOLDER, "")
    paths = entries_in(finder.base / _BOTS_FOLDER, finder.private)
    candidates = [
        *(EntrySource(name, "house", anywhere) for name in house.VERSIONS),
        *(installed_source(bot, anywhere) for bot in finder.installed),
        *(finder.at(path, anywhere, listed=False) for path in paths),
    ]
    return _admit(candidates, finder, store)


def resolve_bot(
    use: str,
    store: Path,
    *,
    name: str | None = None,
    params: Mapping[str, Any] | None = None,
    say: Callable[[str], None] = warnings.warn,
) -> Entrant:
    """One bot by name or path. Raises UsageError if there is none, and Rejected if it is unfit.

    `say` is told which file was taken and why, if several could be the bot.
    """
    finder = Finder(Path.cwd(), _private(store))
    choice = BotChoice(use, "", name, dict(params or {}))
    spellings = [use, *(f"{_BOTS_FOLDER}/{use}{suffix}" for suffix in _SUFFIXES)]
    found = (finder.one(replace(choice, use=spelling)) for spelling in spellings if use)
    candidate = next(filter(None, found), None)
    if candidate is None:
        own = entries_in(finder.base / _BOTS_FOLDER, finder.private)
        raise finder.not_found(choice, [path.stem for path in own])
    name = tidy(name) if name else next(possible_names(candidate))
    try:
        plugin, _, choice_made = _freeze(candidate, finder.private, store)
    except UnusableSubmission as reason:
        raise Rejected(name, printable(str(reason))) from None
    if choice_made:
        say(printable(f"{name}: {choice_made}"))
    return Entrant.of(name, plugin, choice.params, candidate.source)


def kept_version(use: str, name: str, earlier: Sequence[Entrant]) -> str:
    """A house bot's name with its version. If `use` gives none, it is the one that last played
    under this name, or else the one that the results folder began with, or else the newest."""
    bot, version = house.NAMES[use]
    unnumbered = [each for each in earlier if each.plugin.target == use and "@" not in each.name]
    same = [each for each in unnumbered if each.name == name] or unnumbered[::-1]
    kept = f"{bot}@{same[0].plugin.content if same else version}"
    if kept not in house.NAMES:
        raise UsageError(f"These results need {kept}. Upgrade Arena, or begin anew with --fresh.")
    return kept


def _private(store: Path) -> set[Path]:
    """The store and the results folder round it, which no frozen copy may take in."""
    results = real(store).parent
    return {real(store), results, *(results / name for name in _RESULTS)}


def _freeze(candidate: EntrySource, private: Set[Path], store: Path) -> tuple[Plugin, str, str]:
    """The plugin, a likeness that its copies share, and why its file was taken over others."""
    origin = candidate.origin
    if isinstance(origin, str):
        bot, version = house.NAMES[origin]
        return Plugin("house", bot, str(version)), origin, ""
    if isinstance(origin, Installed):
        shape = shape_of_package(origin, private)
    elif not candidate.listed and is_link(origin):
        raise UnusableSubmission(
            f"{quoted(origin.name)} is a link, which could lead to anyone's files. "
            "Send the file itself, or list the link by its own path in the config."
        )
    else:
        shape = shape_of(origin, private)
    content = freeze(shape.files, store)
    plugin = Plugin(shape.kind, shape.target, content, shape.command, shape.games)
    return plugin, shape.likeness(), shape.choice


def _admit(
    candidates: Iterable[EntrySource], finder: Finder, store: Path, earlier: Sequence[Entrant] = ()
) -> Field:
    named = assign_names(candidates)
    for name, candidate in named.items():
        if isinstance(candidate.origin, str):
            named[name] = replace(candidate, origin=kept_version(candidate.origin, name, earlier))
    rivals = {each.identity for each in named.values() if isinstance(each.identity, Path)}
    private = finder.private | rivals
    entrants, excluded, notes = [], [], list(finder.notes)
    alike: dict[str, dict[str, EntrySource]] = defaultdict(dict)
    frozen: dict[object, tuple[Plugin, str, str]] = {}  # read once, so variants share a version
    for name, candidate in named.items():
        try:
            if candidate.identity not in frozen:
                frozen[candidate.identity] = _freeze(candidate, private, store)
        except UnusableSubmission as reason:
            excluded.append(Exclusion(name, None, printable(str(reason))))
            continue
        plugin, likeness, choice_made = frozen[candidate.identity]
        notes += [f"{name}: {without_numbers(choice_made)}"] if choice_made else []
        entrants.append(Entrant.of(name, plugin, candidate.choice.params, candidate.source))
        alike[likeness][name] = candidate
    notes += [note for group in alike.values() for note in _copies(group)]
    sources = {name: candidate.source for name, candidate in named.items()}
    if sum(read_upload(Path(source).name) is not None for source in sources.values()) > 1:
        notes.append(
            "Some entries are named as in a Moodle or Canvas download. For one entry a student, "
            "with no id in its name, move them out of the bots' folder and run: arena import PATH"
        )
    return Field(tuple(entrants), tuple(excluded), tuple(map(printable, notes)), sources)


def _copies(group: Mapping[str, EntrySource]) -> Iterator[str]:
    """Notes on entrants that have the same code, unless they are one plugin's variants."""
    if len({candidate.identity for candidate in group.values()}) > 1:
        yield f"{listing(group)} are identical submissions."
        return
    by_params = defaultdict(list)
    for name, candidate in group.items():
        by_params[params_key(candidate)].append(name)
    for names in by_params.values():
        if len(names) > 1:
            yield f"{listing(names)} are identical: one plugin with the same params."
