"""Flattening a Python file into a list of statements, each with what it defines and uses.

`Scope` resolves the names in a statement, `BranchClassifier` tells whether a setting may keep the
statement from running, and `Module` walks the file with both.
"""

import ast
import builtins
import posixpath
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from arena.copying.sources import module_name

_MAX_STRING_LENGTH = 200
_IMPORTERS = frozenset({
    "importlib.import_module", "importlib.__import__", "importlib.resources.files", "__import__",
    "pkgutil.resolve_name", "pkgutil.get_data", "pydoc.locate", "runpy.run_module",
})  # fmt: skip
_LOADERS = frozenset({"arena.load_bot", "arena.api.load_bot"})
_BUILTINS = frozenset(dir(builtins))
_PLAY_NAMES = frozenset({"rng", "random", "hasattr"})  # a test that uses these is no setting
# How many `import *`s of a file, or globals of a function, to follow. Each multiplies the work.
_MAX_FOLLOWED = 20
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_NOT_CODE = frozenset({*_BLOCKS, "annotation", "returns", "ctx", "type_params"})


@dataclass
class Scope:
    """The names visible in a module or function, and what the source shows each one refers to."""

    module: str
    names: ChainMap[str, str] = field(default_factory=ChainMap)
    """The dotted name behind each name, such as `arena.games.perudo.Bid`. Empty for a local."""
    strings: ChainMap[str, str] = field(default_factory=ChainMap)
    """The value of each variable that holds a known string."""

    def child(self, local_names: set[str]) -> "Scope":
        """Return the scope of a function inside this one, whose locals hide the outer names."""
        hidden = dict.fromkeys(local_names, "")
        return Scope(self.module, self.names.new_child(hidden), self.strings.new_child({**hidden}))

    def dotted_name(self, node: ast.AST) -> str:
        """Return the dotted name of the module or object behind `node`. Empty if unknown."""
        match node:
            case ast.Name(id=name):
                return self.names.get(name, name if name in _BUILTINS else f"{self.module}.{name}")
            case ast.Attribute(value=holder, attr=name):
                return _join_names(self.dotted_name(holder), name)
            case ast.Subscript(value=ast.Attribute(attr="modules"), slice=key):
                return self.string_value(key)
            case ast.Call():
                return self._loaded_by(node)
        return ""

    def _loaded_by(self, call: ast.Call) -> str:
        """Return the dotted name that a call of `getattr`, an importer or `load_bot` would load."""
        function, arguments = (
            self.dotted_name(call.func),
            [*call.args, *(k.value for k in call.keywords)],
        )
        if not arguments:
            return ""
        if function == "getattr" and len(arguments) > 1:
            return _join_names(self.dotted_name(arguments[0]), self.string_value(arguments[1]))
        if function in _LOADERS:
            named = [k.value for k in call.keywords if k.arg == "name_or_path"]
            name = self.string_value((named or arguments)[0])
            return f"arena.house.{name}" if name.isidentifier() else ""
        if function in _IMPORTERS:
            name = self.string_value(arguments[0]).replace(":", ".")
            return self.string_value(arguments[-1]) + name if name.startswith(".") else name
        return ""

    def string_value(self, node: ast.AST) -> str:
        """Return the string that an expression evaluates to, if the source alone shows it.

        Return an empty string if any piece is unknown, or if the result is too long.
        """
        between, pieces = "", list[ast.expr]()
        match node:
            case ast.Constant(value=str(text)):
                return text if len(text) <= _MAX_STRING_LENGTH else ""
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
                between, pieces = self.string_value(glue), items
        texts = [self.string_value(piece) for piece in pieces]
        whole = between.join(texts)
        return whole if all(texts) and len(whole) <= _MAX_STRING_LENGTH else ""


def _join_names(holder: str, name: str) -> str:
    return f"{holder}.{name}" if holder and name and len(holder) <= _MAX_STRING_LENGTH else ""


def _import_bindings(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds (or `*`), with the dotted name that it refers to."""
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


class BranchClassifier:
    """Tells which branches of a bot's code may never run, since a flag or setting guards them.

    It covers one function, or a module's top level. A test that uses the function's required
    arguments, values computed from them, or random numbers depends on play, so its branch is
    expected to run. Any other test, such as `if DEBUG:`, is taken for a setting, and its branch may
    never run.
    """

    def __init__(self, function: ast.FunctionDef | ast.AsyncFunctionDef | None = None) -> None:
        self._arguments: set[str] = set()
        self._play_names = set(_PLAY_NAMES)
        if function is None or function.name == "__init__":
            return
        required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
        self._arguments = {each.arg for each in required} - {"self", "cls"}
        self._play_names |= self._arguments
        for node in ast.walk(function):
            match node:
                case ast.Assign(targets=[to, *_], value=value) | ast.For(target=to, iter=value):
                    if _identifiers(value) & self._play_names:
                        self._play_names |= _identifiers(to) - {"self"}

    def depends_on_setting(self, node: ast.AST) -> bool:
        """Return whether `node` is a branch that a flag such as `DEBUG` decides, and not the game.

        A branch is an `if`, `while`, `and` or `or`.
        """
        match node:
            case ast.If(
                test=ast.Compare(ops=[ast.Is()], comparators=[ast.Constant(value=None)]),
                body=[ast.Assign(), *_],
            ):
                return False  # `if x is None: x = ...` is lazy initialisation, which does run
            case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test):
                return self._is_setting(test)
            case ast.BoolOp(values=[*tests, _]):
                return any(map(self._is_setting, tests))
        return False

    def _is_setting(self, test: ast.expr) -> bool:
        match test:
            case ast.BoolOp(values=values):
                return any(map(self._is_setting, values))
            case ast.UnaryOp(operand=operand):
                return self._is_setting(operand)
            case (
                ast.Name(id=name)
                | ast.Compare(left=ast.Name(id=name), comparators=[ast.Constant()])
            ) if name in self._arguments:
                return True  # the argument may be a flag that the caller passes on
        return not _identifiers(test) & self._play_names


def _is_never_true(test: ast.expr) -> bool:
    """Return whether a condition is always false in a league, like `__name__ == "__main__"`."""
    match test:
        case ast.Constant(value=value):
            return not value
        case ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]):
            return True
    return "TYPE_CHECKING" in _identifiers(test)


def _identifiers(node: ast.expr) -> set[str]:
    """Return the variable and attribute names that appear in an expression."""
    words = (getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node))
    return {word for word in words if word}


@dataclass(frozen=True)
class StatementContext:
    """The surroundings of a statement: its scope, the definition it is in, and whether it runs."""

    scope: Scope
    branches: BranchClassifier
    defines: tuple[str, ...] = ()
    """The top-level names whose definitions the statement is part of."""
    method: str = ""
    """The name of the method that the statement is in. Empty outside a method."""
    in_function: bool = False
    optional: bool = False
    """Whether a setting, such as `if DEBUG:`, may keep the statement from ever running."""


@dataclass(frozen=True)
class SourceStatement:
    """A simple statement or the header of a compound one, with the names and strings it uses."""

    path: str
    node: ast.AST
    context: StatementContext
    uses: frozenset[str]
    """The dotted names that the statement reads, such as `arena.games.perudo.Bid`."""
    attributes: frozenset[str]
    strings: frozenset[str]


class Module:
    """One Python file as a flat list of statements, without docstrings or dead branches."""

    def __init__(self, path: str, body: Sequence[ast.stmt]) -> None:
        self.path, self.scope = path, Scope(module_name(path))
        self.statements: list[SourceStatement] = []
        self.star_imports: list[str] = []
        """The modules that this file imports `*` from."""
        self._functions: list[tuple[_Function, StatementContext]] = []
        self._globals_set_by: dict[str, list[str]] = {}
        self._add_block(body, StatementContext(self.scope, BranchClassifier()))
        # Function bodies come last, since they see the module's names as they finally stand.
        for function, context in self._functions:
            scope = context.scope.child(_local_names(function))
            inner = replace(
                context, scope=scope, branches=BranchClassifier(function), in_function=True
            )
            self._add_block(function.body, inner)

    def _add_block(self, body: Sequence[ast.AST], context: StatementContext) -> None:
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node, context)
            elif isinstance(node, ast.If) and _is_never_true(node.test):
                self._add_block(node.orelse, context)
            elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                self._add_statement(node, context)
                if context.branches.depends_on_setting(node) and isinstance(
                    vars(node)["body"][-1], ast.Return
                ):
                    context = replace(context, optional=True)

    def _add_import(self, node: ast.Import | ast.ImportFrom, context: StatementContext) -> None:
        """Bind an import's names in the scope, or record it as a statement if it may not run.

        An import in a class body is recorded too, since it runs as part of that class.
        """
        for name, referent in _import_bindings(
            node, posixpath.dirname(self.path).replace("/", ".")
        ):
            if name == "*":
                self.star_imports = [*self.star_imports, referent][:_MAX_FOLLOWED]
            elif context.optional or (context.defines and not context.in_function):
                owned = replace(context, defines=context.defines or (name,))
                none = frozenset[str]()
                self.statements.append(
                    SourceStatement(self.path, node, owned, frozenset({referent}), none, none)
                )
            else:
                context.scope.names[name] = referent

    def _add_statement(self, node: ast.AST, context: StatementContext) -> None:
        own = context if context.defines else replace(context, defines=self._defined_by(node))
        if isinstance(node, _Function) and context.defines and not context.in_function:
            own = replace(own, method=node.name)
        self.statements += self._records_of(node, own)
        if isinstance(node, _Function | ast.ClassDef) and not context.defines:
            context.scope.names.pop(node.name, None)
        if isinstance(node, _Function):
            self._functions.append((node, own))
            shared = (each.names for each in node.body if isinstance(each, ast.Global))
            self._globals_set_by[node.name] = list(islice(chain(*shared), _MAX_FOLLOWED))
        elif isinstance(node, ast.ClassDef):
            self._add_block(node.body, own)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            _bind_assignment(node, context)
        else:
            maybe = context.branches.depends_on_setting(node) or isinstance(
                node, ast.ExceptHandler | ast.Match
            )
            inner = replace(context, optional=True) if maybe else context
            for block in _BLOCKS:
                self._add_block(getattr(node, block, ()), inner)

    def _records_of(self, node: ast.AST, context: StatementContext) -> Iterator[SourceStatement]:
        """Yield a record of the names and strings that one Python statement uses.

        Parts that run only under some setting get a second record, marked optional. In `x = a if
        DEBUG else b`, that record holds `a` and `b`.
        """
        scope, optional = context.scope, list[ast.AST]()
        for pending, here in ([node], context), (optional, replace(context, optional=True)):
            uses, attributes, strings = set[str](), set[str](), set[str]()
            head = node if pending is not optional else ast.Pass(lineno=vars(node).get("lineno", 1))
            while pending:
                part = pending.pop()
                if not isinstance(getattr(part, "ctx", None), ast.Store):
                    uses.add(scope.dotted_name(part))
                strings.add(scope.string_value(part))
                attributes.add(getattr(part, "attr", ""))
                (
                    optional
                    if context.branches.depends_on_setting(part) and part is not node
                    else pending
                ).extend(code_children(part))
            if uses:
                yield SourceStatement(
                    self.path, head, here, *map(frozenset, (uses, attributes, strings))
                )

    def _defined_by(self, node: ast.AST) -> tuple[str, ...]:
        """Return the top-level names that a statement defines or changes."""
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                return (name,)
            case ast.Assign(targets=targets):
                return tuple(name for target in targets for name in _assigned_names(target))
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
                return tuple(_assigned_names(target))
            case ast.Expr(value=ast.Call(func=ast.Name(id="setattr"), args=[target, *_])):
                return tuple(_assigned_names(target))
            case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
                return tuple(self._globals_set_by.get(name, ()))
        return ()


def code_children(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a syntax node's children, except type annotations and nested statements."""
    for name, value in ast.iter_fields(node):
        if name not in _NOT_CODE or (name in _BLOCKS and isinstance(value, ast.expr)):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield child


def _bind_assignment(node: ast.Assign | ast.AnnAssign, context: StatementContext) -> None:
    """Record in the scope what a plain assignment binds its name to, for resolving later uses."""
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    in_class = context.defines and not context.in_function
    if isinstance(target, ast.Name) and node.value and not (context.optional or in_class):
        scope, referent = context.scope, context.scope.dotted_name(node.value)
        scope.strings[target.id] = scope.string_value(node.value)
        if referent.partition(".")[0] in ("arena", "importlib"):
            scope.names[target.id] = referent
        else:
            scope.names[target.id] = "" if context.in_function else f"{scope.module}.{target.id}"


def _assigned_names(target: ast.AST) -> Iterator[str]:
    """Yield the variables that an assignment changes: `a` and `c` for `a.b, c[d] = ...`."""
    while isinstance(target, ast.Attribute | ast.Subscript | ast.Starred):
        target = target.value
    if isinstance(target, ast.Name):
        yield target.id
    for each in getattr(target, "elts", ()):
        yield from _assigned_names(each)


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
