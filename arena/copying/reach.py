"""Which statements of an entry its bot can reach: not its tests, its training or its `__main__`."""

from collections import defaultdict
from collections.abc import Iterator

from arena.copying.lines import Module, SourceStatement
from arena.copying.sources import Sources

_CALLED_BY_ARENA = ("", "act", "observe", "finish")
_KNOWN_EXPORTS = ("Expert", "arena_bots")
_MOST_NAMES = 100_000


class Modules:
    """An entry's Python files, each read when it is first needed."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._read: dict[str, Module] = {}
        self._defining: dict[tuple[str, str], list[SourceStatement]] = defaultdict(list)

    def at(self, path: str) -> Module:
        if path not in self._read:
            try:
                self._read[path] = Module(path, self._sources.parse(path))
            except RecursionError:
                self._sources.unread.append(path)
                self._read[path] = Module(path, [])
            for line in self._read[path].lines:
                for name in line.place.owners:
                    self._defining[path, name].append(line)
        return self._read[path]

    def look_up(self, dotted: str, within: str) -> tuple[list[SourceStatement], list[str]] | None:
        """The lines that define a name, and the names that it passes on to. None if not ours."""
        for path, (name, *rest) in self._splits(dotted, self.at(within)):
            module = self.at(path)
            lines, meaning = self._defining[path, name], module.scope.names.get(name)
            if meaning and meaning != f"{module.scope.module}.{name}":
                return lines, [".".join([meaning, *rest])]
            stars = [s for s in module.stars if self._sources.path_of(s) or name in _KNOWN_EXPORTS]
            return lines, [] if lines else [".".join([star, name, *rest]) for star in stars]
        return None

    def _splits(self, dotted: str, user: Module) -> Iterator[tuple[str, list[str]]]:
        """The files that the name could be in, each with the rest of it, the innermost first."""
        words = dotted.split(".")
        for cut in range(len(words) - 1, 0, -1):
            name = ".".join(words[:cut])
            if path := user.path if name == user.scope.module else self._sources.path_of(name):
                yield path, words[cut:]


class ReachableCode:
    """All that one name leads to. With `optional`, also by way of code that a setting turns on.

    Attributes:
        outside: The names that it uses from outside the entry, and a line that uses each.
    """

    def __init__(self, modules: Modules, path: str, name: str, *, optional: bool) -> None:
        self.lines: list[SourceStatement] = []
        self.outside: dict[str, SourceStatement | None] = {}
        self._optional = optional
        self._called = set(_CALLED_BY_ARENA)
        self._uncalled: dict[str, list[SourceStatement]] = defaultdict(list)
        self._taken: set[int] = set()
        self._pending: list[tuple[str, SourceStatement | None]] = []
        self._pending.append((f"{modules.at(path).scope.module}.{name}", None))
        seen, offered = set[str](), set[int]()
        while self._pending and len(seen) < _MOST_NAMES:
            dotted, user = self._pending.pop()
            if dotted in seen or dotted.count(".") > 40:
                continue
            seen.add(dotted)
            if (found := modules.look_up(dotted, path)) is None:
                self.outside[dotted] = user
            else:
                lines, others = found
                self._pending += [(other, user) for other in others]
                if id(lines) not in offered:
                    offered.add(id(lines))
                    self._take(list(lines))

    def _take(self, lines: list[SourceStatement]) -> None:
        for line in lines:  # it grows, as methods turn out to be called
            method = line.place.method
            if id(line) in self._taken or (line.place.optional and not self._optional):
                continue
            if method not in self._called and not method.startswith("__"):
                self._uncalled[method].append(line)
                continue
            self._taken.add(id(line))
            self.lines.append(line)
            self._pending += [(name, line) for name in sorted(line.uses) if name]
            for name in sorted((line.attributes | line.strings) - self._called):
                self._called.add(name)
                lines += self._uncalled.pop(name, ())
