"""Detecting whether an entry is built on the house expert, by importing it or by copying it."""

import ast
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import arena.house
from arena.copying.outline import outline_python
from arena.copying.reachable import Modules, ReachableCode
from arena.copying.sources import Sources
from arena.copying.statements import SourceStatement
from arena.submissions.files import quoted, without_numbers

_EXPERT_FOLDER = Path(arena.house.__file__).parent / "expert"
_EXPERT_MODULES = re.compile(r"arena\.house\.(expert|coach)\b")
_EXPERT_NAME = re.compile(r"house\W{1,8}expert")
_LONG_STATEMENT = 12  # in operators and operands; shorter statements match by chance
# Sharing this many long statements with the expert means a copy. The bots that Arena ships or
# tests against share at most one.
_PASTED_STATEMENTS = 15
_MIN_ARRAY_BYTES = 2000
_MAX_TABLE_BYTES = 8 << 20
_MAX_TABLES = 50


class HouseCode(NamedTuple):
    """A finding that an entry uses, or may use, the house expert's code or tables."""

    evidence: str
    """What was found, in words. The text may name a file and a line, but quotes no code."""
    certain: bool
    """Whether the bot reaches the expert whatever its settings. Only that can exclude it."""


def find_house_code(
    sources: Sources, always: ReachableCode | None, possibly: ReachableCode | None
) -> HouseCode | None:
    """Return the strongest sign that an entry uses the house expert, or None if there is none.

    `always` is the code that the bot reaches whatever its settings. `possibly` adds the code that a
    setting may turn on. Both are None if the entry has no Python hook to start from.
    """
    tables = list(_copied_tables(sources))
    for reachable, certain in (always, True), (possibly, False):
        if reachable and (evidence := _evidence_in(reachable, tables)):
            return HouseCode(evidence + ", if a setting turns that on" * (not certain), certain)
    for statement in possibly.statements if possibly else ():
        if {"house", "expert"} <= statement.strings or any(
            map(_EXPERT_NAME.search, statement.strings)
        ):
            return HouseCode(f"it names the house expert's module{_location(statement)}", False)
    for path in sources.unread:
        if re.search(rb"house\.expert", (sources.folder / path).read_bytes()):
            return HouseCode(f"{_public_path(path)} names the house expert's module", False)
    if tables:
        return HouseCode(f"{_public_path(tables[0])} is a copy of the house expert's tables", False)
    return None


def _evidence_in(reachable: ReachableCode, tables: list[str]) -> str:
    """Describe how the code imports the expert, copies it or loads its tables. Empty if not."""
    if users := [
        statement
        for name, statement in reachable.external_names.items()
        if _EXPERT_MODULES.match(name)
    ]:
        return f"it uses the house expert{_location(users[-1])}"
    long = {
        each.shape for each in outline_python(reachable.statements) if each.size >= _LONG_STATEMENT
    }
    if (
        len(long) >= _PASTED_STATEMENTS
        and len(same := long & _expert_shapes()) >= _PASTED_STATEMENTS
    ):
        return f"{len(same)} of its longer statements are the house expert's, but for names"
    named = {
        PurePosixPath(text).name for statement in reachable.statements for text in statement.strings
    }
    for path in tables:
        if PurePosixPath(path).name in named:
            return f"it uses {_public_path(path)}, which is a copy of the house expert's tables"
    return ""


def _location(statement: SourceStatement | None) -> str:
    """Return " in FILE, line N" for a statement, or an empty string if its place is unknown."""
    if statement is None or not isinstance(statement.node, ast.stmt):
        return ""
    return f" in {_public_path(statement.path)}, line {statement.node.lineno}"


def _public_path(path: str) -> str:
    """Quote a file's path for a public message, hiding anything like a student id or an email."""
    return without_numbers(quoted(path))


@cache
def _expert_shapes() -> frozenset[int]:
    """Return hashes of the built-in expert bot's statements, for spotting copies of its code.

    The hashes ignore the numbers in the statements.
    """
    modules = Modules(sources := Sources(_EXPERT_FOLDER))
    statements = (
        statement
        for p in sources.paths
        if p.endswith(".py")
        for statement in modules.at(p).statements
    )
    return frozenset(each.shape for each in outline_python(statements))


def _copied_tables(sources: Sources) -> Iterator[str]:
    """Yield the entry's files that hold a copy of one of the built-in expert bot's data arrays.

    A copy is found even if it was renamed or recompressed.
    """
    files = (sources.folder / path for path in sources.paths if not path.startswith("arena/"))
    sized = (file for file in files if _MIN_ARRAY_BYTES < file.stat().st_size < _MAX_TABLE_BYTES)
    for file in islice(filter(zipfile.is_zipfile, sized), _MAX_TABLES):
        if _arrays_in(file) & _expert_arrays():
            yield file.relative_to(sources.folder).as_posix()


def _arrays_in(file: Path) -> set[tuple[int, int]]:
    """Return the checksum and size of each large member of a zip file, without unpacking it."""
    try:
        with zipfile.ZipFile(file) as archive:
            large = (m for m in archive.infolist() if m.file_size >= _MIN_ARRAY_BYTES)
            return {(member.CRC, member.file_size) for member in large}
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        return set()


@cache
def _expert_arrays() -> frozenset[tuple[int, int]]:
    return frozenset(array for file in _EXPERT_FOLDER.rglob("*.npz") for array in _arrays_in(file))
