"""Finding the compilers that an entry's build needs, and their versions."""

import platform
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.hosting.runtimes import ask, find_runtime
from arena.plugins.languages import LANGUAGES, Language, language_built_by
from arena.text import printable, shorten

# Only known programs are asked for their version. A bot.yaml can name any program on the PATH, and
# the question is asked outside the sandbox.
_HAVE_A_VERSION = {"make", "cmake", "cargo", "clang", "clang++"}
_HAVE_A_VERSION.update(language.tools[0] for language in LANGUAGES)


class Toolchain(NamedTuple):
    """The installed programs that one entry's build may use."""

    languages: tuple[Language, ...]
    """The languages that the build is expected to compile, whether or not they are installed."""
    paths: dict[str, str]
    """The path of each program that is installed, by its name."""

    def description(self) -> str:
        """Name the programs with their versions, as in 'GNU Make 4.3; g++ (GCC) 12.2.0'."""
        known = (name for name in self.paths if name in _HAVE_A_VERSION)
        versions = (_version(name, _stamp(self.paths[name])) for name in known)
        return "; ".join(versions) or next(iter(self.paths), "its own script")

    def identity(self) -> list[object]:
        """Return a value that changes whenever one of the programs does."""
        return [platform.machine(), self.description(), *map(_stamp, self.paths.values())]


def toolchain_for(build: tuple[str, ...], source: Path) -> Toolchain:
    """Return the toolchain of a command that builds the files in the folder `source`.

    If the command is not itself a compiler, as with `make`, the files' endings say what it needs.
    """
    languages: tuple[Language, ...]
    if named := language_built_by(build[0]):
        languages = (named,)
    else:
        endings = {path.suffix for path in source.rglob("*")}
        endings |= {".cpp"} if endings & {".cc", ".cxx"} else set()
        languages = tuple(language for language in LANGUAGES if language.suffix in endings)
    names = [build[0], *(tool for language in languages for tool in language.tools)]
    if build[0] == "rustc":  # an upgrade of Cargo cannot change this build
        names.remove("cargo")
    found = {name: find_runtime(name) for name in names if "/" not in name}
    return Toolchain(languages, {name: path for name, path in found.items() if path})


class _Stamp(NamedTuple):
    """A program's path, with details that change when it is upgraded."""

    path: str
    size: int
    modified: int


def _stamp(path: str) -> _Stamp:
    found = Path(path).stat()
    return _Stamp(path, found.st_size, found.st_mtime_ns)


@cache
def _version(name: str, program: _Stamp) -> str:
    """Return the first line that a program prints for --version, with its name."""
    try:
        said = ask(Path(program.path), "--version").stdout.decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        said = ""
    line = shorten(printable(said.strip().partition("\n")[0].strip()), 100)
    return line if name in line.lower() else f"{name} {line}".strip()
