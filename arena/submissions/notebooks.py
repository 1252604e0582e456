"""A Jupyter notebook as Python files, made without running any of it."""

import ast
import json
import posixpath
import re
import textwrap
import warnings
from collections.abc import Iterator

from arena.submissions.files import File, FileCollector, Files, UnusableSubmission, quoted
from arena.submissions.statements import HOOK, CellStatement, needed

MOST_CODE = 1024 * 1024
MOST_STATEMENTS = 2000
_TRIES = 5
_CELL_MAGIC = re.compile(r"\s*(?:#.*\n\s*)*%%(\w+)(.*)\n?")
_RUNS_ITS_CELL = ("time", "capture", "prun")
_MAGIC = re.compile(
    r"(?:[\w, ]+=\s*)?(?:%\w|!(?!=))|\?|[\w.]+\?+\s*$|(?:pip|conda|cd|ls|cat|mkdir) "
)
_BINDING = re.compile(r"(?m)^(?:(?:def|class)\s+(\w+)|(\w+)\s*=)")


def _cells(name: str, data: bytes) -> list[tuple[int, str]]:
    """Each code cell's text, with its number among all the cells."""
    try:
        notebook = json.loads(data)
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


def _too_long(name: str) -> UnusableSubmission:
    return UnusableSubmission(
        f"The notebook {quoted(name)} has more than {MOST_CODE >> 20} MB of code or "
        f"{MOST_STATEMENTS:,} statements. Save the bot's code as a .py file."
    )


def _replace_magic(lines: list[str], at: int) -> bool:
    code = lines[at].lstrip()
    indent = lines[at].removesuffix(code)
    if not _MAGIC.match(code):
        return False
    if timed := re.match(r"%time\s+(.+)", code):
        lines[at] = indent + timed[1]
    elif script := re.fullmatch(r"%run\s+(?:-i\s+)?(?:\./)?(\w+)\.py\s*", code):
        lines[at] = f"{indent}from {script[1]} import *"
    else:
        last = at
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        lines[at : last + 1] = [f"{indent}pass", *[""] * (last - at)]
    return True


def _parse(lines: list[str]) -> ast.Module:
    """A line that Python accepts is no magic, as in a long string. But each try costs a parse."""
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


def _statements(cell: int, text: str) -> list[CellStatement]:
    lines = (textwrap.dedent(text) if text.lstrip("\n")[:1].isspace() else text).split("\n")
    found: list[CellStatement] = []
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = _parse(lines).body
        start = end = 0
        for node in nodes:
            if node.lineno > end:  # or it follows a semicolon
                start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                found.append(CellStatement(cell, ""))
            end = node.end_lineno or node.lineno
            found[-1].text = "\n".join(lines[start - 1 : end])
            found[-1].add(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        said = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else "too deep"
        found = [CellStatement(cell, "", error=f"cell {cell}, {said}")]
        found[0].now.binds = {first or second for first, second in _BINDING.findall(text)}
    return found


def _code(name: str, statements: list[CellStatement]) -> Iterator[str]:
    kept = needed(statements)
    last = {bound: each for each in statements for bound in each.now.binds}
    for each in kept:
        if each.error and any(last[bound] is each for bound in each.now.binds):
            raise UnusableSubmission(
                f"SyntaxError in the notebook {quoted(name)}, {each.error}. Correct it."
            )
    kept.sort(key=lambda each: not each.text.startswith("from __future__"))
    cell = 0
    for each in kept:
        if each.cell != cell:
            cell = each.cell
            yield f"# Cell {cell}"
        yield each.text


def read_notebook(name: str, data: bytes) -> Files:
    """What its `%%writefile` cells write, and as `name` the code that its hook needs, if any."""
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
            if magic[1] not in _RUNS_ITS_CELL:
                continue
        statements += _statements(number, text)
        if len(statements) > MOST_STATEMENTS:
            raise _too_long(name)
    if any(HOOK in each.now.binds and (each.functions or each.error) for each in statements):
        written[name] = "\n".join(_code(name, statements)) + "\n"
    basket = FileCollector()
    for path, text in written.items():
        basket.add(path, File(text.encode()))
    return basket.files
