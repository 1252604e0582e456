"""Reading an entry's files within limits. Nothing here runs them."""

import ast
import sys
import warnings
from contextlib import suppress
from pathlib import Path, PurePosixPath

from arena.plugins.entrant import Plugin

MOST_SOURCE = 512 * 1024
"""Of one entry. What lies beyond is not read."""
_MOST_NESTING = 2_000_000
"""The depths of all its syntax nodes, added up. The time to read it grows with this."""
_A_STATEMENT = 100  # what one costs beyond its depth
_INSTALLED = frozenset({"arena", "numpy", "scipy", *sys.stdlib_module_names})
_OTHER_LANGUAGES = frozenset({
    ".js", ".mjs", ".cjs", ".ts", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java", ".kt", ".go",
    ".rs", ".rb", ".lua", ".pl", ".php", ".sh", ".r", ".jl", ".hs", ".swift",
})  # fmt: skip


class Sources:
    """The files of one folder. Only those that are asked for count towards the limit.

    Attributes:
        unread: The files that were asked for, but were too large, too deep or not Python.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        found = (path for path in folder.rglob("*") if path.is_file())
        self.paths = sorted(path.relative_to(folder).as_posix() for path in found)
        self.unread: list[str] = []
        self._room, self._nesting = MOST_SOURCE, 0
        self._modules = {module_name(path): path for path in self.paths if path.endswith(".py")}
        for name, path in sorted(self._modules.items(), key=lambda item: len(item[0])):
            while name := name.partition(".")[2]:  # a folder such as src/ may be put on the path
                if name.partition(".")[0] not in _INSTALLED:
                    self._modules.setdefault(name, path)

    def path_of(self, module: str) -> str | None:
        """The entry's own file for that module, if it has one. Its copy of Arena is never used."""
        return None if module.partition(".")[0] == "arena" else self._modules.get(module)

    def hook_of(self, plugin: Plugin) -> tuple[str | None, str]:
        """The file that the loader starts from, and the name in it that leads to the bots."""
        if plugin.kind == "file":
            return plugin.target, "arena_bots"
        module, _, attribute = (plugin.target or "bot").partition(":")
        return self.path_of(module), attribute or "arena_bots"

    def in_other_languages(self) -> list[str]:
        own = (path for path in self.paths if "node_modules/" not in path)
        return [path for path in own if PurePosixPath(path).suffix.lower() in _OTHER_LANGUAGES]

    def read(self, path: str) -> bytes:
        size = (self.folder / path).stat().st_size
        if size > self._room:
            self.unread.append(path)
            return b""
        self._room -= size
        return (self.folder / path).read_bytes()

    def parse(self, path: str) -> list[ast.stmt]:
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            tree = ast.parse(self.read(path))
            self._nesting += _nesting(tree)
            if self._nesting <= _MOST_NESTING:
                return tree.body
        self.unread.append(path)
        return []


def _nesting(tree: ast.AST) -> int:
    total, depth, level = 0, 0, [tree]
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
        total += sum(depth + _A_STATEMENT * isinstance(node, ast.stmt) for node in level)
    return total


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
