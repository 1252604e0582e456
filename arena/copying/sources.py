"""Reading and parsing an entry's files within limits on size and depth, without running them."""

import ast
import sys
import warnings
from contextlib import suppress
from pathlib import Path, PurePosixPath

from arena.plugins.entrant import Plugin

_MAX_SOURCE_BYTES = 512 * 1024
"""The most bytes of source to read from one entry. A file that does not fit is skipped."""
_MAX_NESTING = 2_000_000
"""The limit on the summed depths of an entry's syntax nodes, which bounds the analysis time."""
_STATEMENT_COST = 100  # what a statement adds to that sum, on top of its depth
_INSTALLED = frozenset({"arena", "numpy", "scipy", *sys.stdlib_module_names})
_OTHER_LANGUAGES = frozenset({
    ".js", ".mjs", ".cjs", ".ts", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java", ".kt", ".go",
    ".rs", ".rb", ".lua", ".pl", ".php", ".sh", ".r", ".jl", ".hs", ".swift",
})  # fmt: skip


class Sources:
    """The files in an entry's folder. Only files that are read count towards the size limit.

    Attributes:
        unread: The files that were asked for, but were too large, too deep or not valid Python.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        found = (path for path in folder.rglob("*") if path.is_file())
        self.paths = sorted(path.relative_to(folder).as_posix() for path in found)
        self.unread: list[str] = []
        self._bytes_left, self._nesting = _MAX_SOURCE_BYTES, 0
        self._modules = {module_name(path): path for path in self.paths if path.endswith(".py")}
        for name, path in sorted(self._modules.items(), key=lambda item: len(item[0])):
            while name := name.partition(".")[2]:  # a folder such as src/ may be put on the path
                if name.partition(".")[0] not in _INSTALLED:
                    self._modules.setdefault(name, path)

    def path_of(self, module: str) -> str | None:
        """Return the path of the entry's own file for a module name, or None if it has none.

        A copy of Arena inside the entry never counts, since a bot imports the installed Arena.
        """
        return None if module.partition(".")[0] == "arena" else self._modules.get(module)

    def hook_of(self, plugin: Plugin) -> tuple[str | None, str]:
        """Return the file that the loader starts from, and the name in it that lists the bots."""
        if plugin.kind == "file":
            return plugin.target, "arena_bots"
        module, _, attribute = (plugin.target or "bot").partition(":")
        return self.path_of(module), attribute or "arena_bots"

    def in_other_languages(self) -> list[str]:
        """Return the paths of the source files that are not Python, except in node_modules/."""
        own = (path for path in self.paths if "node_modules/" not in path)
        return [path for path in own if PurePosixPath(path).suffix.lower() in _OTHER_LANGUAGES]

    def read(self, path: str) -> bytes:
        """Return a file's bytes, or no bytes if it exceeds the limit, which adds it to `unread`."""
        size = (self.folder / path).stat().st_size
        if size > self._bytes_left:
            self.unread.append(path)
            return b""
        self._bytes_left -= size
        return (self.folder / path).read_bytes()

    def parse(self, path: str) -> list[ast.stmt]:
        """Return a Python file's top-level statements. On failure, add the file to `unread`."""
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            tree = ast.parse(self.read(path))
            self._nesting += _nesting(tree)
            if self._nesting <= _MAX_NESTING:
                return tree.body
        self.unread.append(path)
        return []


def _nesting(tree: ast.AST) -> int:
    """Estimate the cost of analysing a syntax tree: its nodes' depths, plus more for statements."""
    total, depth, level = 0, 0, [tree]
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
        total += sum(depth + _STATEMENT_COST * isinstance(node, ast.stmt) for node in level)
    return total


def module_name(path: str) -> str:
    """Return the dotted module name for a file's path: `a.b` for `a/b.py` or `a/b/__init__.py`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
