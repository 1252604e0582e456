"""What an expression stands for, where the source alone settles it: a dotted name, or a string."""

import ast
import builtins
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field

_LONGEST = 200
_IMPORTERS = frozenset({
    "importlib.import_module", "importlib.__import__", "importlib.resources.files", "__import__",
    "pkgutil.resolve_name", "pkgutil.get_data", "pydoc.locate", "runpy.run_module",
})  # fmt: skip
_LOADERS = frozenset({"arena.load_bot", "arena.api.load_bot"})
_BUILTINS = frozenset(dir(builtins))


@dataclass
class Scope:
    """The names of a module, or of a function within it."""

    module: str
    names: ChainMap[str, str] = field(default_factory=ChainMap)
    """What each stands for, such as `arena.games.perudo.Bid`. Empty for a local variable."""
    strings: ChainMap[str, str] = field(default_factory=ChainMap)
    """The variables that hold a known string."""

    def within(self, local_names: set[str]) -> "Scope":
        hidden = dict.fromkeys(local_names, "")
        return Scope(self.module, self.names.new_child(hidden), self.strings.new_child({**hidden}))

    def dotted(self, node: ast.AST) -> str:
        """The module, or the thing in a module, that `node` gives. Empty if that is not known."""
        match node:
            case ast.Name(id=name):
                return self.names.get(name, name if name in _BUILTINS else f"{self.module}.{name}")
            case ast.Attribute(value=holder, attr=name):
                return _joined(self.dotted(holder), name)
            case ast.Subscript(value=ast.Attribute(attr="modules"), slice=key):
                return self.string(key)
            case ast.Call():
                return self._result(node)
        return ""

    def _result(self, call: ast.Call) -> str:
        function, given = self.dotted(call.func), [*call.args, *(k.value for k in call.keywords)]
        if not given:
            return ""
        if function == "getattr" and len(given) > 1:
            return _joined(self.dotted(given[0]), self.string(given[1]))
        if function in _LOADERS:
            named = [k.value for k in call.keywords if k.arg == "name_or_path"]
            name = self.string((named or given)[0])
            return f"arena.house.{name}" if name.isidentifier() else ""
        if function in _IMPORTERS:
            name = self.string(given[0]).replace(":", ".")
            return self.string(given[-1]) + name if name.startswith(".") else name
        return ""

    def string(self, node: ast.AST) -> str:
        """Its value, if it is a short string made of known pieces. Otherwise empty."""
        between, pieces = "", list[ast.expr]()
        match node:
            case ast.Constant(value=str(text)):
                return text if len(text) <= _LONGEST else ""
            case ast.Name(id=name):
                return self.strings.get(name, "")
            case ast.FormattedValue(value=value):
                pieces = [value]
            case ast.BinOp(op=ast.Add(), left=left, right=right):
                pieces = [left, right]
            case ast.JoinedStr(values=values):
                pieces = values
            case ast.Call(
                func=ast.Attribute(value=glue, attr="join"),
                args=[ast.List(elts=items) | ast.Tuple(elts=items)],
            ):
                between, pieces = self.string(glue), items
        texts = [self.string(piece) for piece in pieces]
        whole = between.join(texts)
        return whole if all(texts) and len(whole) <= _LONGEST else ""


def _joined(holder: str, name: str) -> str:
    return f"{holder}.{name}" if holder and name and len(holder) <= _LONGEST else ""


def imported(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, or `*`, and what it stands for."""
    if isinstance(node, ast.Import):
        for each in node.names:
            top = each.name.partition(".")[0]
            yield (each.asname, each.name) if each.asname else (top, top)
        return
    parents = package.split(".")
    start = parents[: max(len(parents) + 1 - node.level, 0)] if node.level else []
    for each in node.names:
        parts = [*start, node.module, each.name.strip("*")]
        yield each.asname or each.name, ".".join(filter(None, parts))
