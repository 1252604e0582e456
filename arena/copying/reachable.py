"""Finding the statements that an entry's bot can reach, leaving out tests and training code."""

from collections import defaultdict
from collections.abc import Iterator

from arena.copying.sources import Sources
from arena.copying.statements import Module, SourceStatement

_CALLED_BY_ARENA = ("", "act", "observe", "finish")
_KNOWN_EXPORTS = ("Expert", "arena_bots")
_MAX_NAMES = 100_000


class Modules:
    """An entry's Python files, each parsed when it is first needed."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._read: dict[str, Module] = {}
        self._defining: dict[tuple[str, str], list[SourceStatement]] = defaultdict(list)

    def at(self, path: str) -> Module:
        """Return the parsed module at `path`. The module is empty if the file cannot be parsed."""
        if path not in self._read:
            try:
                self._read[path] = Module(path, self._sources.parse(path))
            except RecursionError:
                self._sources.unread.append(path)
                self._read[path] = Module(path, [])
            for statement in self._read[path].statements:
                for name in statement.context.defines:
                    self._defining[path, name].append(statement)
        return self._read[path]

    def look_up(self, dotted: str, within: str) -> tuple[list[SourceStatement], list[str]] | None:
        """Return the statements that define a dotted name, and the names that it is an alias of.

        `within` is the path of the entry's main file. Return None for a name from outside the
        entry.
        """
        for path, (name, *rest) in self._candidate_files(dotted, self.at(within)):
            module = self.at(path)
            statements, referent = self._defining[path, name], module.scope.names.get(name)
            if referent and referent != f"{module.scope.module}.{name}":
                return statements, [".".join([referent, *rest])]
            star_imports = [
                s for s in module.star_imports if self._sources.path_of(s) or name in _KNOWN_EXPORTS
            ]
            return statements, [] if statements else [
                ".".join([star, name, *rest]) for star in star_imports
            ]
        return None

    def _candidate_files(self, dotted: str, user: Module) -> Iterator[tuple[str, list[str]]]:
        """Yield each file that could define a name such as `a.b.c`, the deepest module first.

        Each comes with the parts of the name that remain to be looked up inside that file.
        """
        words = dotted.split(".")
        for cut in range(len(words) - 1, 0, -1):
            name = ".".join(words[:cut])
            if path := user.path if name == user.scope.module else self._sources.path_of(name):
                yield path, words[cut:]


class ReachableCode:
    """All the statements of an entry that can be reached from one name, such as `arena_bots`.

    With `optional`, this includes code that runs only if a setting turns it on. A method is reached
    if Arena calls it, or if a reached statement mentions its name.

    Attributes:
        external_names: The dotted names from outside the entry, each with a statement using it.
    """

    def __init__(self, modules: Modules, path: str, name: str, *, optional: bool) -> None:
        self.statements: list[SourceStatement] = []
        self.external_names: dict[str, SourceStatement | None] = {}
        self._optional = optional
        self._called = set(_CALLED_BY_ARENA)
        self._uncalled: dict[str, list[SourceStatement]] = defaultdict(list)
        self._added: set[int] = set()
        self._pending: list[tuple[str, SourceStatement | None]] = []
        self._pending.append((f"{modules.at(path).scope.module}.{name}", None))
        seen, offered = set[str](), set[int]()
        while self._pending and len(seen) < _MAX_NAMES:
            dotted, user = self._pending.pop()
            if dotted in seen or dotted.count(".") > 40:
                continue
            seen.add(dotted)
            if (found := modules.look_up(dotted, path)) is None:
                self.external_names[dotted] = user
            else:
                statements, others = found
                self._pending += [(other, user) for other in others]
                if id(statements) not in offered:
                    offered.add(id(statements))
                    self._add(list(statements))

    def _add(self, statements: list[SourceStatement]) -> None:
        """Record statements as reachable by the bot, and queue the names that they use.

        A method's statements wait until some reachable statement mentions the method.
        """
        for statement in statements:  # the list grows as methods turn out to be called
            method = statement.context.method
            if id(statement) in self._added or (statement.context.optional and not self._optional):
                continue
            if method not in self._called and not method.startswith("__"):
                self._uncalled[method].append(statement)
                continue
            self._added.add(id(statement))
            self.statements.append(statement)
            self._pending += [(name, statement) for name in sorted(statement.uses) if name]
            for name in sorted((statement.attributes | statement.strings) - self._called):
                self._called.add(name)
                statements += self._uncalled.pop(name, ())
