"""Analysing one entry's files: the outline of its code, and any use of the house expert."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from arena.copying.cache import Cache
from arena.copying.house_code import HouseCode, find_house_code
from arena.copying.outline import Outline, outline_other, outline_python
from arena.copying.reachable import Modules, ReachableCode
from arena.copying.sources import Sources
from arena.plugins.entrant import Plugin
from arena.plugins.loader import folder_of
from arena.text import printable


class EntryAnalysis(msgspec.Struct, frozen=True):
    """What an entry's source shows: its statements' hashes, and any use of the house expert."""

    outline: Outline = ()
    """The sorted hashes of the entry's statements. Empty if some file could not be read."""
    house_code: HouseCode | None = None


def read_entry(plugin: Plugin, submissions: Path, cache: Cache) -> EntryAnalysis:
    """Analyse an entry's frozen files, or return the cached analysis. No code is run.

    If the files cannot be read, the analysis is empty and is not cached.
    """
    key = "code", plugin
    if (analysis := cache.get(key, EntryAnalysis)) is None:
        try:
            parts = [_analyse(p, Sources(folder_of(p, submissions))) for p in plugin.parts]
        except (OSError, RecursionError, MemoryError):
            return EntryAnalysis()
        uses = [each.house_code for each in parts if each.house_code]
        analysis = EntryAnalysis(
            tuple(sorted(statement for each in parts for statement in each.outline)),
            max(uses, key=lambda use: use.certain, default=None),
        )
        cache.put(key, analysis)
    return analysis


def outline_of_sources(sources: Iterable[bytes]) -> Outline:
    """Return the outline of a program, given its source files in languages other than Python."""
    outlines = (outline_other(source.decode(errors="replace")) for source in sources)
    return tuple(sorted(statement for outline in outlines for statement in outline))


def _analyse(plugin: Plugin, sources: Sources) -> EntryAnalysis:
    modules, always, possibly = Modules(sources), None, None
    path, hook = sources.hook_of(plugin)
    if plugin.kind != "program" and path:
        always, possibly = (
            ReachableCode(modules, path, hook, optional=each) for each in (False, True)
        )
    if possibly and possibly.statements:
        outline = outline_python(possibly.statements)
    else:  # a program, or a starter with no hook yet
        python = (modules.at(path) for path in sources.paths if path.endswith(".py"))
        hashes = list(
            outline_python(statement for module in python for statement in module.statements)
        )
        hashes += outline_of_sources(map(sources.read, sources.in_other_languages()))
        outline = tuple(sorted(hashes))
    found = None if plugin.kind == "house" else find_house_code(sources, always, possibly)
    found = found and found._replace(evidence=printable(found.evidence))
    return EntryAnalysis(() if sources.unread else outline, found)
