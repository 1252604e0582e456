"""Whether an entry is built on the house expert: by importing it, or by holding a copy of it."""

import ast
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import arena.house
from arena.copying.lines import SourceStatement
from arena.copying.outline import outline_python
from arena.copying.reach import Modules, ReachableCode
from arena.copying.sources import Sources
from arena.submissions.files import quoted, without_numbers

_EXPERT = Path(arena.house.__file__).parent / "expert"
_ITS_MODULES = re.compile(r"arena\.house\.(expert|coach)\b")
_ITS_NAME = re.compile(r"house\W{1,8}expert")
_LONG_STATEMENT = 12  # anyone might write a shorter one
_PASTED_STATEMENTS = 15  # the bots that we ship or test against have at most one of the expert's
_LEAST_ARRAY_BYTES = 2000
_MOST_TABLE_BYTES = 8 << 20
_MOST_TABLES = 50


class HouseCode(NamedTuple):
    evidence: str
    """It names a file and a line, but quotes no code."""
    certain: bool
    """The bot reaches it, whatever its settings. Nothing less excludes an entry."""


def find_house_code(
    sources: Sources, sure: ReachableCode | None, maybe: ReachableCode | None
) -> HouseCode | None:
    """`sure` and `maybe` are what its hook leads to, without and with optional code."""
    tables = list(_copied_tables(sources))
    for reach, certain in (sure, True), (maybe, False):
        if reach and (evidence := _use_in(reach, tables)):
            return HouseCode(evidence + ", if a setting turns that on" * (not certain), certain)
    for line in maybe.lines if maybe else ():
        if {"house", "expert"} <= line.strings or any(map(_ITS_NAME.search, line.strings)):
            return HouseCode(f"it names the house expert's module{_at(line)}", False)
    for path in sources.unread:
        if re.search(rb"house\.expert", (sources.folder / path).read_bytes()):
            return HouseCode(f"{_file(path)} names the house expert's module", False)
    if tables:
        return HouseCode(f"{_file(tables[0])} is a copy of the house expert's tables", False)
    return None


def _use_in(reach: ReachableCode, tables: list[str]) -> str:
    if users := [line for name, line in reach.outside.items() if _ITS_MODULES.match(name)]:
        return f"it uses the house expert{_at(users[-1])}"
    long = {each.shape for each in outline_python(reach.lines) if each.size >= _LONG_STATEMENT}
    if len(long) >= _PASTED_STATEMENTS and len(same := long & _statements()) >= _PASTED_STATEMENTS:
        return f"{len(same)} of its longer statements are the house expert's, but for names"
    named = {PurePosixPath(text).name for line in reach.lines for text in line.strings}
    for path in tables:
        if PurePosixPath(path).name in named:
            return f"it uses {_file(path)}, which is a copy of the house expert's tables"
    return ""


def _at(line: SourceStatement | None) -> str:
    if line is None or not isinstance(line.node, ast.stmt):
        return ""
    return f" in {_file(line.path)}, line {line.node.lineno}"


def _file(path: str) -> str:
    return without_numbers(quoted(path))


@cache
def _statements() -> frozenset[int]:
    modules = Modules(sources := Sources(_EXPERT))
    lines = (line for p in sources.paths if p.endswith(".py") for line in modules.at(p).lines)
    return frozenset(each.shape for each in outline_python(lines))


def _copied_tables(sources: Sources) -> Iterator[str]:
    """The files that hold one of the expert's arrays, under any name and however compressed."""
    files = (sources.folder / path for path in sources.paths if not path.startswith("arena/"))
    sized = (file for file in files if _LEAST_ARRAY_BYTES < file.stat().st_size < _MOST_TABLE_BYTES)
    for file in islice(filter(zipfile.is_zipfile, sized), _MOST_TABLES):
        if _arrays_in(file) & _expert_arrays():
            yield file.relative_to(sources.folder).as_posix()


def _arrays_in(file: Path) -> set[tuple[int, int]]:
    """The checksum and size of each, as the archive lists them: nothing is unpacked."""
    try:
        with zipfile.ZipFile(file) as archive:
            large = (m for m in archive.infolist() if m.file_size >= _LEAST_ARRAY_BYTES)
            return {(member.CRC, member.file_size) for member in large}
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        return set()


@cache
def _expert_arrays() -> frozenset[tuple[int, int]]:
    return frozenset(array for file in _EXPERT.rglob("*.npz") for array in _arrays_in(file))
