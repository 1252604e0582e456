"""A notebook's statements: what each does to global names, and which of them the bot needs."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

HOOK = "arena_bots"
_PLAYS = {"play_match", "run_league"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DISPLAYS = re.compile(r"\b(matplotlib|pylab|seaborn|plotly|IPython|ipywidgets|colab|rich)\b")
_SETTINGS = {"seed", "manual_seed", "setrecursionlimit"}
"""Functions that change global settings, so that a call to one is always kept."""
_READ_ONLY_CALLS = {
    *("print", "pprint", "display", "len", "sum", "min", "max", "sorted", "list", "range", "round"),
    *("repr", "str", "format", "enumerate", "zip", "items", "keys", "values", "get", "head"),
    *("plot", "bar", "hist", "scatter", "imshow", "heatmap", "DataFrame", "Series", "describe"),
    *("save", "savez", "savez_compressed", "savetxt", "dump", "dumps", "to_csv", "write", "act"),
}
"""Functions and methods that are assumed not to change their arguments or their object."""


@dataclass
class _Effects:
    """The notebook's global names that a piece of code reads, assigns or may change."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)
    """Names whose objects the code changes in place, as in `table[key] = 1`."""
    passes: set[str] = field(default_factory=set)
    """Names used in a call that could change them, as in `table.update(x)` or `fill(table)`."""
    plays: set[str] = field(default_factory=set)
    """The match-playing functions that the code calls, such as `play_match`."""


@dataclass
class CellStatement:
    """One top-level statement of a notebook, with its effects on global names."""

    cell: int
    text: str
    now: _Effects = field(default_factory=_Effects)
    """The effects of running the statement itself."""
    later: _Effects = field(default_factory=_Effects)
    """The effects of calling a function that the statement defines."""
    functions: set[str] = field(default_factory=set)
    """The names of the functions that the statement defines."""
    data: set[str] = field(default_factory=set)
    """The names that the statement assigns to values which a call could change."""
    displays: set[str] = field(default_factory=set)
    """The names that the statement imports from plotting and display libraries."""
    callee: str = ""
    """The first name of a statement that is only a call: `plt` for `plt.pie(table)`."""
    always: bool = False
    """Whether to keep the statement even if the hook does not seem to depend on it."""
    error: str = ""
    """The syntax error, if this statement is a placeholder for a cell that does not parse."""
    magic: str = ""
    """The IPython magic that is not run, if this statement is a placeholder for one."""
    is_script: bool = False
    """Whether the statement stands for `%run`, whose script may do anything and must be there."""

    def add(self, node: ast.stmt) -> None:
        """Record the effects of a parsed statement. Statements joined by `;` are added in turn."""
        _record_effects(node, self.now, self.later)
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        is_constant = isinstance(getattr(node, "value", None), ast.Constant)
        if not (is_import or is_constant or isinstance(node, (ast.ClassDef, *_FUNCTIONS))):
            self.data |= self.now.binds
        if is_import and _DISPLAYS.search(self.text):
            self.displays |= self.now.binds
        if isinstance(node, ast.FunctionDef):
            self.functions.add(node.name)
        elif isinstance(node, ast.ImportFrom):
            self.always |= node.module == "__future__" or node.names[0].name == "*"
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            self.always |= _called_name(call) in _SETTINGS or self.text.startswith("sys.path.")
            self.callee = next(_root_names(call.func), "")


def needed_statements(statements: Sequence[CellStatement]) -> list[CellStatement]:
    """Return, in order, the notebook's statements that its bot needs.

    They define or change something that the `arena_bots` hook depends on.
    """
    changers = defaultdict(list)
    for position, names in enumerate(_changes(statements)):
        for name in names:
            changers[name].append(position)
    end = len(statements)
    kept: set[int] = set()
    pending = [position for position, each in enumerate(statements) if each.always]
    pending += changers[HOOK]
    while pending:
        if (position := pending.pop()) in kept:
            continue
        kept.add(position)
        statement = statements[position]
        for names, before in ((statement.now.reads, position), (statement.later.reads, end)):
            for name in names:
                pending += [other for other in changers[name] if other < before]
                changers[name] = [other for other in changers[name] if other >= before]
    return [statements[position] for position in sorted(kept)]


def _changes(statements: Sequence[CellStatement]) -> Iterator[set[str]]:
    """Yield, for each statement, the names that it may change, directly or through its calls."""
    data = {name for each in statements for name in each.data}
    displays = {name for each in statements for name in each.displays}
    functions = defaultdict(list)
    for statement in statements:
        for name in statement.functions:
            functions[name].append(statement.later)
    for statement in statements:
        effects, called = [statement.now], set[str]()
        for each in effects:
            fresh = each.passes - called
            called |= fresh
            effects += [body for name in fresh for body in functions.get(name, ())]
        changed = statement.now.binds | statement.now.alters & data
        if statement.callee not in displays and not any(each.plays for each in effects):
            for each in effects:
                changed |= each.binds | each.alters | each.passes & data
        yield changed


def _record_effects(node: ast.AST, now: _Effects, later: _Effects) -> None:
    """Record which global names a piece of notebook code reads, assigns or may change.

    What running `node` does goes in `now`, and what its function bodies do goes in `later`.
    """
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
        now.binds.add(node.name)
        now.passes.update(
            _root_names(*(getattr(each, "func", each) for each in node.decorator_list))
        )
    if isinstance(node, (ast.ClassDef, *_FUNCTIONS, *_COMPREHENSIONS)):
        body = getattr(node, "body", children)
        body = body if isinstance(body, list) else [body]
        inner = _Effects()
        for child in body:
            _record_effects(child, inner, inner if isinstance(node, _FUNCTIONS) else later)
        if isinstance(node, _FUNCTIONS):
            shared = {n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names}
            arguments = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
            _merge(inner, later, (inner.binds | arguments) - shared)
        elif isinstance(node, ast.ClassDef):  # `limit = limit` in a class reads the global
            _merge(_Effects(inner.reads, set(), inner.alters, inner.passes), now, set())
        else:
            _merge(inner, now, inner.binds)
        inside = set(body)
        children = [child for child in children if child not in inside]
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Del):
        (now.reads if isinstance(node.ctx, ast.Load) else now.binds).add(node.id)
    elif isinstance(node, ast.alias):
        now.binds.add(node.asname or node.name.partition(".")[0])
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        now.alters.update(_root_names(node))
    elif isinstance(node, ast.AugAssign):
        now.reads.update(_root_names(node.target))
    elif isinstance(node, ast.Call) and _called_name(node) not in _READ_ONLY_CALLS:
        changed = now.alters if _called_name(node) == "setattr" else now.passes
        changed.update(_root_names(node.func, *node.args, *node.keywords))
        now.plays |= _PLAYS & {_called_name(node)}
    elif isinstance(node, ast.For):
        _record_block(node.body, _names(node.target), _names(node.iter), now, later)
        children = [node.target, node.iter, *node.orelse]
    elif isinstance(node, ast.With):
        own = {n for item in node.items if item.optional_vars for n in _names(item.optional_vars)}
        _record_block(node.body, own, set(), now, later)
        children = [*node.items]
    for child in children:
        _record_effects(child, now, later)


def _record_block(
    body: Sequence[ast.stmt], own: set[str], holders: set[str], now: _Effects, later: _Effects
) -> None:
    """Record the effects of the body of a `for` or `with` statement.

    Reading a name that the block has itself assigned (`own`) is no dependency on earlier
    statements. `holders` are the names that a `for` loop iterates over.
    """
    for child in body:
        step = _Effects()
        _record_effects(child, step, later)
        if (step.alters | step.passes) & own:  # changing an item changes its container
            now.passes |= holders
        step.reads -= own
        _merge(step, now, set())
        own |= step.binds if isinstance(child, ast.Assign) else set()


def _merge(inner: _Effects, outer: _Effects, local: set[str]) -> None:
    """Add the effects of a nested block, such as a function's body, to those of the code around it.

    The names in `local` belong to the nested block, and are left out.
    """
    for name, names in vars(inner).items():
        getattr(outer, name).update(names - local)


def _called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _root_names(*nodes: ast.AST) -> Iterator[str]:
    """Yield the name at the start of each expression: `a` for `a.b[c]`."""
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred | ast.keyword):
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
