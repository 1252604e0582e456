"""Converting a Jupyter notebook to Python files, without running any of it.

A notebook mixes the bot with plots and trial matches, so only the statements that the `arena_bots`
hook depends on are kept. `left_out_of` lists the others that may have mattered.
"""

import ast
import builtins
import json
import posixpath
import re
import sys
import textwrap
import warnings
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from arena.plugins.entrant import REST_WITHHELD
from arena.submissions.files import File, FileCollector, Files, UnusableSubmission, quoted
from arena.text import listing, shorten

MOST_CODE = 1024 * 1024
MOST_STATEMENTS = 2000
_HOOK = "arena_bots"
_SMALL = 1024 * 1024
"""The size in bytes up to which a notebook is parsed whole, with its outputs."""

_TRIES = 5
"""How many magics in a cell are replaced one by one, before the rest are replaced at once."""
_CELL_MAGIC = re.compile(r"\s*(?:#.*\n\s*)*%%(\w+)(.*)\n?")
_RUNS_ITS_CELL = ("time", "capture", "prun")
_MAGIC = re.compile(
    r"(?:[\w, ]+=\s*)?(?:%\w|!(?!=))|\?|[\w.]+\?+\s*$|(?:pip|conda|cd|ls|cat|mkdir) "
)
_RUNS_ITS_LINE = re.compile(r"([\w, ]+=\s*)?%(?:time|prun)\s+(?:-[lsTD]\s*\S+\s+|-[\w-]+\s+)*(.+)")
_HARMLESS_MAGIC = re.compile(
    r"[%!]*\s*(pip3?|conda|apt|matplotlib|load_ext|autoreload|config|ls|cat|pwd|arena"
    r"|html|markdown|latex|pass)\b|.*\?\s*$|\?"
)
_IS_MAIN = re.compile(r"""__name__\s*==\s*(["'])__main__\1|(["'])__main__\2\s*==\s*__name__""")
_STAR_IMPORT = re.compile(r"from (\w+)[\w.]* import \*")
_STAND_INS = {
    "display": "def display(*objects, **options): print(*objects)",
    "get_ipython": "def get_ipython(): return type('ZMQInteractiveShell', (), {})()",
}
"""Stand-ins for the names that Jupyter gives every notebook."""
_MAY_CHANGE = re.compile(r"\.(save\w*|dump|to_csv|write\w*)\(|[-+*/@|]=")
"""Matches code that changes a file, or an object that may have another name too."""
_ASKS_WHERE_IT_RUNS = re.compile(
    r"(?s)\b(if|try|in)\b.*\b(get_ipython|colab|ipykernel|KAGGLE\w*)\b"
)
_BUILT_IN = {*dir(builtins), "__file__"} - _STAND_INS.keys()
_MOST_LISTED = 8
_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat|metadata)"\s*:')
_BINDING = re.compile(r"(?m)^(?:(?:def|class)\s+(\w+)|(\w+)\s*=)")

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
class _CellStatement:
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


def is_a_notebook(start: bytes) -> bool:
    """Return whether a file that begins with these bytes is a notebook, whatever its name."""
    return _START.match(start) is not None


def read_notebook(name: str, data: bytes) -> Files:
    """Convert a notebook to the files that its bot needs.

    These are the files that its `%%writefile` cells write and, if it defines the hook, a file
    called `name` with the Python code that the hook depends on.
    """
    statements, written = _read(name, data)
    if any(_HOOK in each.now.binds and (each.functions or each.error) for each in statements):
        written[name] = "\n".join(_bot_code(name, statements)) + "\n"
    collector = FileCollector()
    for path, text in written.items():
        collector.add(path, File(text.encode()))
    return collector.files


def left_out_of(name: str, data: bytes) -> str:
    """Tell a notebook's author what is not run, by cell. Return "" if none of it can matter.

    Nobody can tell from the text alone that a call changes nothing, so nearly every call is listed,
    and every change in place. So is a cell that asks whether it is in a notebook.
    """
    statements, _ = _read(name, data)
    kept = {id(each) for each in _needed_statements(statements) if not each.error}
    displays = {name for each in statements for name in each.displays}
    by_cell = defaultdict(list)
    for each in (each for each in statements if id(each) not in kept):
        calls = (each.now.passes | each.now.alters) - displays or _MAY_CHANGE.search(each.text)
        is_definition = each.text.startswith(("def ", "class ", "async def ", "@"))
        if each.magic or (calls and not is_definition and each.callee not in displays):
            first = (each.magic or each.text).strip().partition("\n")[0]
            by_cell[each.cell].append(f"`{shorten(first, 40)}`")
        elif each.error:
            by_cell[each.cell].append("a syntax error")
    cells = [
        f"cell {cell} ({first}{f', and {len(more)} more' if more else ''})"
        if position < _MOST_LISTED
        else f"cell {cell}"
        for position, (cell, (first, *more)) in enumerate(by_cell.items())
    ]
    asking = sorted(
        {s.cell for s in statements if id(s) in kept and _ASKS_WHERE_IT_RUNS.search(s.text)}
    )
    left_out = (
        f"Arena runs only what the bot depends on in {quoted(name)}, and left out code in "
        f"{listing(cells)}. If any of that trains the bot, save the result to a file, load that "
        "file in the bot, and hand in both."
    )
    elsewhere = (
        f"In {quoted(name)}, {listing(f'cell {cell}' for cell in asking)} may do something else "
        "here than at home, since a bot plays in neither Jupyter nor Colab."
    )
    return " ".join([left_out] * bool(cells) + [elsewhere] * bool(asking))


# 1. Split the cells into statements


class _Cell(msgspec.Struct, gc=False):
    """The parts of a notebook's cell that Arena reads. The decoder skips all others."""

    cell_type: str
    source: msgspec.Raw = msgspec.Raw(b"null")
    input: msgspec.Raw = msgspec.Raw(b"null")


class _Worksheet(msgspec.Struct):
    cells: list[_Cell]


class _Notebook(msgspec.Struct, omit_defaults=True):
    """A notebook's cells. Formats before version 4 keep them in worksheets."""

    cells: list[_Cell] | None = None
    worksheets: list[_Worksheet] | None = None


def without_outputs(data: bytes) -> bytes:
    """Return a large notebook with only its cells' text, having skipped the rest unparsed.

    A small notebook is returned as it is. A large one that is unreadable becomes empty.
    """
    if len(data) <= _SMALL:
        return data
    if b"NaN" in data or b"Infinity" in data:  # which Python writes in outputs, though not JSON
        data = re.sub(rb"(?:NaN|Infinity)(?=,?\r?\n)", b"0", data)
    try:
        text = memoryview(data)[len(BOM_UTF8) * data.startswith(BOM_UTF8) :]
        return msgspec.json.encode(msgspec.json.decode(text, type=_Notebook))
    except (ValueError, RecursionError):
        return b""


def _cells(name: str, data: bytes) -> list[tuple[int, str]]:
    """Return (number, text) for each code cell. Cells of every type count in the numbering."""
    try:
        notebook = json.loads(without_outputs(data))
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        code = [
            (number, "".join(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
        size = sum(len(text.encode()) for _, text in code)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UnusableSubmission(
            f"{quoted(name)} is not a readable notebook. Save it from Jupyter again."
        ) from None
    if size > MOST_CODE:
        raise _too_long(name)
    return [(number, re.sub(r"\r\n?", "\n", text)) for number, text in code]


def _read(name: str, data: bytes) -> tuple[list[_CellStatement], dict[str, str]]:
    """Return a notebook's statements, and the text of each file that its cells write."""
    written: dict[str, str] = {}
    statements = []
    for number, text in _cells(name, data):
        if magic := _CELL_MAGIC.match(text):
            text = text[magic.end() :]
            if magic[1] in ("writefile", "file") and (words := magic[2].split()):
                path = posixpath.normpath(words[-1].strip("'\""))
                path = posixpath.basename(path) if path.startswith(("/", "..")) else path
                before = written.get(path, "") if {"-a", "--append"} & {*words} else ""
                written[path] = before + text.removesuffix("\n") + "\n"
                continue
            if magic[1] not in _RUNS_ITS_CELL:
                statements += _not_run(number, [f"%%{magic[1]}"])
                continue
        statements += _statements(number, text)
        if len(statements) > MOST_STATEMENTS:
            raise _too_long(name)
    return statements, written


def _not_run(cell: int, magics: Sequence[str]) -> list[_CellStatement]:
    """Return a placeholder for the first of a cell's skipped magics that could change the bot."""
    harmful = [magic for magic in magics if not _HARMLESS_MAGIC.match(magic.strip())]
    return [_CellStatement(cell, "", magic=magic) for magic in harmful[:1]]


def _too_long(name: str) -> UnusableSubmission:
    return UnusableSubmission(
        f"The notebook {quoted(name)} has more than {MOST_CODE >> 20} MB of code or "
        f"{MOST_STATEMENTS:,} statements. Save the bot's code as a .py file."
    )


def _statements(cell: int, text: str) -> list[_CellStatement]:
    """Split a cell into statements. A cell that does not parse becomes one placeholder."""
    lines = (textwrap.dedent(text) if text.lstrip("\n")[:1].isspace() else text).split("\n")
    typed, found = list(lines), list[_CellStatement]()
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = _parse(lines).body
        found += _not_run(
            cell, [a for a, b in zip(typed, lines, strict=True) if b.strip() == "pass"]
        )
        start = end = 0
        for node in nodes:
            if isinstance(node, ast.If) and _IS_MAIN.fullmatch(ast.unparse(node.test)):
                # In Jupyter this block always runs, and its statements are kept or not one by one.
                for inner in node.body:
                    found.append(_CellStatement(cell, ast.unparse(inner)))
                    found[-1].add(inner)
                continue
            if node.lineno > end:  # otherwise it follows a semicolon on the same line
                start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                found.append(_CellStatement(cell, ""))
            end = node.end_lineno or node.lineno
            found[-1].text = _IS_MAIN.sub("True", "\n".join(lines[start - 1 : end]))
            found[-1].is_script = typed[start - 1].startswith("%run")
            found[-1].add(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        said = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else "too deep"
        found = [_CellStatement(cell, "", error=f"cell {cell}, {said}")]
        found[0].now.binds = {first or second for first, second in _BINDING.findall(text)}
    return found


def _parse(lines: list[str]) -> ast.Module:
    """Parse a cell's lines, replacing IPython magics in place with plain Python.

    At first only a line that causes a syntax error is replaced, since text in a long string may
    look like a magic. Each try costs a parse, so after a few the remaining magics are all replaced
    at once.
    """
    for _ in range(_TRIES):
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not _replace_magic(lines, at):
                raise
    for later in range(at, len(lines)):
        _replace_magic(lines, later)
    return ast.parse("\n".join(lines))


def _replace_magic(lines: list[str], at: int) -> bool:
    """Replace `lines[at]` with plain Python if it is an IPython magic. Return whether it was."""
    code = lines[at].lstrip()
    indent = lines[at].removesuffix(code)
    if not _MAGIC.match(code):
        return False
    if timed := _RUNS_ITS_LINE.match(code):
        lines[at] = indent + (timed[1] or "") + timed[2]
    elif script := re.fullmatch(r"%run\s+(?:-i\s+)?(?:\./)?(\w+)\.py\s*", code):
        lines[at] = f"{indent}from {script[1]} import *"
    else:
        last = at
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        lines[at : last + 1] = [f"{indent}pass", *[""] * (last - at)]
    return True


# 2. Record what each statement does to global names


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
    """Add the names that nested code reads, assigns or may change to those of the outer code.

    The names in `local` are left out.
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


# 3. Keep the statements that the hook depends on


def _bot_code(name: str, statements: list[_CellStatement]) -> Iterator[str]:
    """Yield the source of the statements that the hook depends on, under a comment for each cell.

    Raises UnusableSubmission if the hook depends on a cell that has a syntax error.
    """
    kept = _needed_statements(statements)
    last = {bound: each for each in statements for bound in each.now.binds}
    for each in kept:
        if each.error and any(last[bound] is each for bound in each.now.binds):
            raise UnusableSubmission(
                f"SyntaxError in the notebook {quoted(name)}, {each.error}. Correct it.",
                f"Its code raised SyntaxError. {REST_WITHHELD}",
            )
    kept = _outside_jupyter(kept)
    kept.sort(key=lambda each: not each.text.startswith("from __future__"))
    cell = 0
    for each in kept:
        if each.cell != cell:
            cell = each.cell
            yield f"# Cell {cell}"
        yield each.text


def _outside_jupyter(kept: list[_CellStatement]) -> list[_CellStatement]:
    """Return the bot's statements, changed so that a notebook's habits do not stop them loading.

    They gain the names that Jupyter would provide, and survive a star import that the bot may not
    need. Code that catches an exception may be testing for Jupyter itself, and gains no name.
    """
    bound = {name for each in kept for name in each.now.binds | each.later.binds}
    unbound = {n: s for s in kept for n in (s.now.reads | s.later.reads) - bound - _BUILT_IN}
    stand_ins = [
        _CellStatement(reader.cell, code)
        for name, code in _STAND_INS.items()
        if (reader := unbound.pop(name, None)) and not re.search(r"\bexcept\b", reader.text)
    ]
    stars = [(each, found[1]) for each in kept if (found := _STAR_IMPORT.fullmatch(each.text))]
    for each, package in stars if len(stars) > 1 or not unbound else ():
        if not each.is_script and package not in {"arena", "numpy", *sys.stdlib_module_names}:
            each.text = (
                f"try:\n    {each.text}\nexcept ModuleNotFoundError as missing:\n"
                f"    print('Skipped `{each.text}` in cell {each.cell}:', missing)"
            )
    return stand_ins + kept


def _needed_statements(statements: Sequence[_CellStatement]) -> list[_CellStatement]:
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
    pending += changers[_HOOK]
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


def _changes(statements: Sequence[_CellStatement]) -> Iterator[set[str]]:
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
