"""All that an entry's files say about copying."""

from pathlib import Path

import msgspec

from arena.copying.cache import Cache
from arena.copying.house_code import HouseCode, find_house_code
from arena.copying.outline import Outline, outline_other, outline_python
from arena.copying.reach import Modules, ReachableCode
from arena.copying.sources import Sources
from arena.plugins.entrant import Plugin
from arena.plugins.loader import folder_of
from arena.text import printable


class EntryAnalysis(msgspec.Struct, frozen=True):
    outline: Outline = ()
    """Empty if it could not all be read."""
    house_code: HouseCode | None = None


def read_entry(plugin: Plugin, submissions: Path, cache: Cache) -> EntryAnalysis:
    key = "code", plugin
    if (reading := cache.get(key, EntryAnalysis)) is None:
        try:
            reading = _read(plugin, Sources(folder_of(plugin, submissions)))
        except (OSError, RecursionError, MemoryError):
            return EntryAnalysis()
        cache.put(key, reading)
    return reading


def _read(plugin: Plugin, sources: Sources) -> EntryAnalysis:
    modules, sure, maybe = Modules(sources), None, None
    path, hook = sources.hook_of(plugin)
    if plugin.kind != "program" and path:
        sure, maybe = (ReachableCode(modules, path, hook, optional=each) for each in (False, True))
    if maybe and maybe.lines:
        outline = outline_python(maybe.lines)
    else:  # a program, or a starter with no hook yet
        python = (modules.at(path) for path in sources.paths if path.endswith(".py"))
        statements = list(outline_python(line for module in python for line in module.lines))
        for other in sources.in_other_languages():
            statements += outline_other(sources.read(other).decode(errors="replace"))
        outline = tuple(sorted(statements))
    found = None if plugin.kind == "house" else find_house_code(sources, sure, maybe)
    found = found and found._replace(evidence=printable(found.evidence))
    return EntryAnalysis(() if sources.unread else outline, found)
