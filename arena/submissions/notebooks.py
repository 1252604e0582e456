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

import msgspec

from arena.plugins.entrant import REST_WITHHELD
from arena.submissions.cell_statements import HOOK, CellStatement, needed_statements
from arena.submissions.files import File, FileCollector, Files, UnusableSubmission, quoted
from arena.text import listing, shorten

MOST_CODE = 1024 * 1024
MOST_STATEMENTS = 2000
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
_ASKS_WHERE_IT_RUNS = re.compile(r"\b(get_ipython|google\.colab|ipykernel)\b|\b(COLAB|KAGGLE)_")
_BUILT_IN = {*dir(builtins), "__file__"} - _STAND_INS.keys()
_MOST_LISTED = 8
_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat|metadata)"\s*:')
_BINDING = re.compile(r"(?m)^(?:(?:def|class)\s+(\w+)|(\w+)\s*=)")


def is_a_notebook(start: bytes) -> bool:
    """Return whether a file that begins with these bytes is a notebook, whatever its name."""
    return _START.match(start) is not None


def read_notebook(name: str, data: bytes) -> Files:
    """Convert a notebook to the files that its bot needs.

    These are the files that its `%%writefile` cells write and, if it defines the hook, a file
    called `name` with the Python code that the hook depends on.
    """
    statements, written = _read(name, data)
    if any(HOOK in each.now.binds and (each.functions or each.error) for each in statements):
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
    kept = {id(each) for each in needed_statements(statements) if not each.error}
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


def _read(name: str, data: bytes) -> tuple[list[CellStatement], dict[str, str]]:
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


def _not_run(cell: int, magics: Sequence[str]) -> list[CellStatement]:
    """Return a placeholder for the first of a cell's skipped magics that could change the bot."""
    harmful = [magic for magic in magics if not _HARMLESS_MAGIC.match(magic.strip())]
    return [CellStatement(cell, "", magic=magic) for magic in harmful[:1]]


def _too_long(name: str) -> UnusableSubmission:
    return UnusableSubmission(
        f"The notebook {quoted(name)} has more than {MOST_CODE >> 20} MB of code or "
        f"{MOST_STATEMENTS:,} statements. Save the bot's code as a .py file."
    )


def _statements(cell: int, text: str) -> list[CellStatement]:
    """Split a cell into statements. A cell that does not parse becomes one placeholder."""
    lines = (textwrap.dedent(text) if text.lstrip("\n")[:1].isspace() else text).split("\n")
    typed, found = list(lines), list[CellStatement]()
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
                    found.append(CellStatement(cell, ast.unparse(inner)))
                    found[-1].add(inner)
                continue
            if node.lineno > end:  # otherwise it follows a semicolon on the same line
                start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                found.append(CellStatement(cell, ""))
            end = node.end_lineno or node.lineno
            found[-1].text = _IS_MAIN.sub("True", "\n".join(lines[start - 1 : end]))
            found[-1].is_script = typed[start - 1].startswith("%run")
            found[-1].add(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        said = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else "too deep"
        found = [CellStatement(cell, "", error=f"cell {cell}, {said}")]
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


# 2. Write the code that the hook depends on


def _bot_code(name: str, statements: list[CellStatement]) -> Iterator[str]:
    """Yield the source of the statements that the hook depends on, under a comment for each cell.

    Raises UnusableSubmission if the hook depends on a cell that has a syntax error.
    """
    kept = needed_statements(statements)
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


def _outside_jupyter(kept: list[CellStatement]) -> list[CellStatement]:
    """Return the bot's statements, changed so that a notebook's habits do not stop them loading.

    They gain the names that Jupyter would provide, and survive a star import that the bot may not
    need. Code that catches an exception may be testing for Jupyter itself, and gains no name.
    """
    bound = {name for each in kept for name in each.now.binds | each.later.binds}
    unbound = {n: s for s in kept for n in (s.now.reads | s.later.reads) - bound - _BUILT_IN}
    stand_ins = [
        CellStatement(reader.cell, code)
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
