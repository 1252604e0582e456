"""A Python file as a flat list of statements, each with what it defines and what it uses."""

import ast
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from arena.copying.names import Scope, imported
from arena.copying.sources import module_name
from arena.copying.switches import Switches, is_never_true

_MOST_OF_A_KIND = 20  # `import *`s, and globals of one function: each multiplies the work
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_NOT_CODE = frozenset({*_BLOCKS, "annotation", "returns", "ctx", "type_params"})


@dataclass(frozen=True)
class StatementContext:
    """Where a statement stands."""

    scope: Scope
    switches: Switches
    owners: tuple[str, ...] = ()
    """The module's names that it helps to define."""
    method: str = ""
    in_function: bool = False
    optional: bool = False
    """A setting, such as `if DEBUG:`, may keep it from ever running."""


@dataclass(frozen=True)
class SourceStatement:
    """A simple statement, or the head of a compound one."""

    path: str
    node: ast.AST
    place: StatementContext
    uses: frozenset[str]
    """Dotted names."""
    attributes: frozenset[str]
    strings: frozenset[str]


class Module:
    def __init__(self, path: str, body: Sequence[ast.stmt]) -> None:
        self.path, self.scope = path, Scope(module_name(path))
        self.lines: list[SourceStatement] = []
        self.stars: list[str] = []
        """The modules that it imports `*` from."""
        self._functions: list[tuple[_Function, StatementContext]] = []
        self._globals_set_by: dict[str, list[str]] = {}
        self._block(body, StatementContext(self.scope, Switches()))
        for function, place in self._functions:  # last, since they see the module's final names
            scope = place.scope.within(_local_names(function))
            inner = replace(place, scope=scope, switches=Switches(function), in_function=True)
            self._block(function.body, inner)

    def _block(self, body: Sequence[ast.AST], place: StatementContext) -> None:
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, place)
            elif isinstance(node, ast.If) and is_never_true(node.test):
                self._block(node.orelse, place)
            elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                self._statement(node, place)
                if place.switches.include(node) and isinstance(vars(node)["body"][-1], ast.Return):
                    place = replace(place, optional=True)

    def _import(self, node: ast.Import | ast.ImportFrom, place: StatementContext) -> None:
        for name, meaning in imported(node, posixpath.dirname(self.path).replace("/", ".")):
            if name == "*":
                self.stars = [*self.stars, meaning][:_MOST_OF_A_KIND]
            elif place.optional or (place.owners and not place.in_function):
                owned = replace(place, owners=place.owners or (name,))
                none = frozenset[str]()
                self.lines.append(
                    SourceStatement(self.path, node, owned, frozenset({meaning}), none, none)
                )
            else:
                place.scope.names[name] = meaning

    def _statement(self, node: ast.AST, place: StatementContext) -> None:
        own = place if place.owners else replace(place, owners=self._defined_by(node))
        if isinstance(node, _Function) and place.owners and not place.in_function:
            own = replace(own, method=node.name)
        self.lines += self._lines(node, own)
        if isinstance(node, _Function | ast.ClassDef) and not place.owners:
            place.scope.names.pop(node.name, None)
        if isinstance(node, _Function):
            self._functions.append((node, own))
            shared = (each.names for each in node.body if isinstance(each, ast.Global))
            self._globals_set_by[node.name] = list(islice(chain(*shared), _MOST_OF_A_KIND))
        elif isinstance(node, ast.ClassDef):
            self._block(node.body, own)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            _assign(node, place)
        else:
            maybe = place.switches.include(node) or isinstance(node, ast.ExceptHandler | ast.Match)
            inner = replace(place, optional=True) if maybe else place
            for block in _BLOCKS:
                self._block(getattr(node, block, ()), inner)

    def _lines(self, node: ast.AST, place: StatementContext) -> Iterator[SourceStatement]:
        """One line, and a second for whatever in it hangs on a setting, as in `a if X else b`."""
        scope, optional = place.scope, list[ast.AST]()
        for pending, here in ([node], place), (optional, replace(place, optional=True)):
            uses, attributes, strings = set[str](), set[str](), set[str]()
            head = node if pending is not optional else ast.Pass(lineno=vars(node).get("lineno", 1))
            while pending:
                part = pending.pop()
                if not isinstance(getattr(part, "ctx", None), ast.Store):
                    uses.add(scope.dotted(part))
                strings.add(scope.string(part))
                attributes.add(getattr(part, "attr", ""))
                (optional if place.switches.include(part) and part is not node else pending).extend(
                    parts(part)
                )
            if uses:
                yield SourceStatement(
                    self.path, head, here, *map(frozenset, (uses, attributes, strings))
                )

    def _defined_by(self, node: ast.AST) -> tuple[str, ...]:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                return (name,)
            case ast.Assign(targets=targets):
                return tuple(name for target in targets for name in _roots(target))
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
                return tuple(_roots(target))
            case ast.Expr(value=ast.Call(func=ast.Name(id="setattr"), args=[target, *_])):
                return tuple(_roots(target))
            case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
                return tuple(self._globals_set_by.get(name, ()))
        return ()


def parts(node: ast.AST) -> Iterator[ast.AST]:
    """A node's children, less annotations and the statements within it."""
    for name, value in ast.iter_fields(node):
        if name not in _NOT_CODE or (name in _BLOCKS and isinstance(value, ast.expr)):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield child


def _assign(node: ast.Assign | ast.AnnAssign, place: StatementContext) -> None:
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    in_class = place.owners and not place.in_function
    if isinstance(target, ast.Name) and node.value and not (place.optional or in_class):
        scope, meaning = place.scope, place.scope.dotted(node.value)
        scope.strings[target.id] = scope.string(node.value)
        if meaning.partition(".")[0] in ("arena", "importlib"):
            scope.names[target.id] = meaning
        else:
            scope.names[target.id] = "" if place.in_function else f"{scope.module}.{target.id}"


def _roots(target: ast.AST) -> Iterator[str]:
    """`a` and `c`, for `a.b, c[d] = ...`."""
    while isinstance(target, ast.Attribute | ast.Subscript | ast.Starred):
        target = target.value
    if isinstance(target, ast.Name):
        yield target.id
    for each in getattr(target, "elts", ()):
        yield from _roots(each)


def _local_names(function: _Function) -> set[str]:
    names = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, _Function | ast.ClassDef) and node is not function:
            names.add(node.name)
    return names
