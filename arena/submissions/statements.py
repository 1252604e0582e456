"""Which of a notebook's statements the bot needs, as against those that try it out."""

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
_ONLY_LOOKS = {
    *("print", "pprint", "display", "len", "sum", "min", "max", "sorted", "list", "range", "round"),
    *("repr", "str", "format", "enumerate", "zip", "items", "keys", "values", "get", "head"),
    *("plot", "bar", "hist", "scatter", "imshow", "heatmap", "DataFrame", "Series", "describe"),
    *("save", "savez", "savez_compressed", "savetxt", "dump", "dumps", "to_csv", "write", "act"),
}


@dataclass
class Effects:
    """What some code does to the notebook's global names."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)
    """As in `table[key] = 1`."""
    hands: set[str] = field(default_factory=set)
    """To a call that could alter it, as in `table.update(more)` or `fill(table)`."""
    plays: set[str] = field(default_factory=set)
    """The functions that it calls to play matches."""


@dataclass
class CellStatement:
    cell: int
    text: str
    now: Effects = field(default_factory=Effects)
    later: Effects = field(default_factory=Effects)
    """When a function that it defines is called."""
    functions: set[str] = field(default_factory=set)
    data: set[str] = field(default_factory=set)
    """What it binds to something that a call could alter."""
    displays: set[str] = field(default_factory=set)
    """What it imports to draw with."""
    callee: str = ""
    """`plt`, if it is only a call such as `plt.pie(table)`."""
    always: bool = False
    error: str = ""
    """Why its cell is not Python."""

    def add(self, node: ast.stmt) -> None:
        _note(node, self.now, self.later)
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
            self.always |= _called(call) in _SETTINGS or self.text.startswith("sys.path.")
            self.callee = next(_roots(call.func), "")


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _roots(*nodes: ast.AST) -> Iterator[str]:
    """`a`, for `a.b[c]`."""
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred | ast.keyword):
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id


def _merge(inner: Effects, outer: Effects, local: set[str]) -> None:
    for name, names in vars(inner).items():
        getattr(outer, name).update(names - local)


def _note(node: ast.AST, now: Effects, later: Effects) -> None:
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
        now.binds.add(node.name)
        now.hands.update(_roots(*(getattr(each, "func", each) for each in node.decorator_list)))
    if isinstance(node, (ast.ClassDef, *_FUNCTIONS, *_COMPREHENSIONS)):
        body = getattr(node, "body", children)
        body = body if isinstance(body, list) else [body]
        inner = Effects()
        for child in body:
            _note(child, inner, inner if isinstance(node, _FUNCTIONS) else later)
        if isinstance(node, _FUNCTIONS):
            shared = {n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names}
            arguments = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
            _merge(inner, later, (inner.binds | arguments) - shared)
        elif isinstance(node, ast.ClassDef):  # `limit = limit` in a class reads the global
            _merge(Effects(inner.reads, set(), inner.alters, inner.hands), now, set())
        else:
            _merge(inner, now, inner.binds)
        inside = set(body)
        children = [child for child in children if child not in inside]
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Del):
        (now.reads if isinstance(node.ctx, ast.Load) else now.binds).add(node.id)
    elif isinstance(node, ast.alias):
        now.binds.add(node.asname or node.name.partition(".")[0])
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        now.alters.update(_roots(node))
    elif isinstance(node, ast.AugAssign):
        now.reads.update(_roots(node.target))
    elif isinstance(node, ast.Call) and _called(node) not in _ONLY_LOOKS:
        changed = now.alters if _called(node) == "setattr" else now.hands
        changed.update(_roots(node.func, *node.args, *node.keywords))
        now.plays |= _PLAYS & {_called(node)}
    elif isinstance(node, ast.For):
        _note_block(node.body, _names(node.target), _names(node.iter), now, later)
        children = [node.target, node.iter, *node.orelse]
    elif isinstance(node, ast.With):
        own = {n for item in node.items if item.optional_vars for n in _names(item.optional_vars)}
        _note_block(node.body, own, set(), now, later)
        children = [*node.items]
    for child in children:
        _note(child, now, later)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _note_block(
    body: Sequence[ast.stmt], own: set[str], holders: set[str], now: Effects, later: Effects
) -> None:
    """A `for` or a `with` needs no earlier `i`, `file` or `result` than its own."""
    for child in body:
        step = Effects()
        _note(child, step, later)
        if (step.alters | step.hands) & own:  # to alter an item is to alter what holds it
            now.hands |= holders
        step.reads -= own
        _merge(step, now, set())
        own |= step.binds if isinstance(child, ast.Assign) else set()


def _changes(statements: Sequence[CellStatement]) -> Iterator[set[str]]:
    """The names that each statement may change, itself or through the functions that it calls."""
    data = {name for each in statements for name in each.data}
    displays = {name for each in statements for name in each.displays}
    functions = defaultdict(list)
    for statement in statements:
        for name in statement.functions:
            functions[name].append(statement.later)
    for statement in statements:
        effects, called = [statement.now], set[str]()
        for each in effects:
            fresh = each.hands - called
            called |= fresh
            effects += [body for name in fresh for body in functions.get(name, ())]
        changed = statement.now.binds | statement.now.alters & data
        if statement.callee not in displays and not any(each.plays for each in effects):
            for each in effects:
                changed |= each.binds | each.alters | each.hands & data
        yield changed


def needed(statements: Sequence[CellStatement]) -> list[CellStatement]:
    """In order, those that make or change something that the hook leads to."""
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
