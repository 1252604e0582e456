"""Finding the runtime that a bot in another language asks for, and telling it the limits."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from arena.files.executables import HEADER_BYTES, compiled_for, processor_of, start_of
from arena.hosting.wire import Spec

# The arguments that make each runtime print its own location.
_WHERE = {
    "python": ("-I", "-c", "import sys; print(sys.executable)"),
    "pypy": ("-I", "-c", "import sys; print(sys.executable)"),
    "node": ("-p", "process.execPath"),
    "ruby": ("-e", "puts RbConfig.ruby"),
    "perl": ("-e", "print $^X"),
    "php": ("-r", "echo PHP_BINARY;"),
    "java": ("-XshowSettings:properties", "-version"),
    "javac": ("-J-XshowSettings:properties", "-version"),
    "rustc": ("--print", "sysroot"),
}
_INSTALLED_BY_RUSTUP = ("rustc", "cargo")
_THIS_SYSTEM = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, "Linux")
_EXECUTED_NAME = re.compile(rb"(?:\A#! *\S*/env +(?:-S +)?|\bexec +)(\w[\w.+-]{0,40})(?=\s)")
JAVAS_ECHO = re.compile(rb"Picked up JAVA_TOOL_OPTIONS: .*\n")
"""Matches the line with which Java repeats what `heap_environment` told it."""
_MOST_SCRIPT_BYTES, _MOST_NAMES = 1 << 16, 4


def find_runtime(name: str) -> str | None:
    """Return the path of the real program that `name` starts from the PATH, or None."""
    if name in _INSTALLED_BY_RUSTUP:
        return _find_rust(name)
    found = shutil.which(name)
    return found and _behind_shim(Path(found).absolute())


def _find_rust(name: str) -> str | None:
    """Return the path of the real `rustc` or `cargo`, even if rustup left the PATH alone."""
    home = os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")  # noqa: PTH111
    found = shutil.which("rustc") or shutil.which("rustc", path=Path(home, "bin"))
    rustc = found and _behind_shim(Path(found).absolute())
    return rustc and (shutil.which(name, path=Path(rustc).parent) or shutil.which(name))


@cache
def _behind_shim(program: Path) -> str | None:
    """Return the real runtime behind a version manager's shim, or `program` if it is not a shim.

    A shim starts processes and reads settings, which no bot may do. So it is run once here, with
    none of the bot's arguments or files, and asked where the runtime is. Return None if that fails.
    """
    language = re.sub(r"[\d.]*(\.(exe|bat|cmd))?$", "", program.name.lower())
    if language not in _WHERE or not _is_shim(program, language):
        return str(program)
    try:
        said = ask(program, *_WHERE[language])
    except (OSError, subprocess.SubprocessError):
        return None
    if home := re.search(rb"java\.home = (.+)", said.stderr):
        return shutil.which(language, path=Path(os.fsdecode(home[1].strip()), "bin"))
    path = os.fsdecode(said.stdout.strip().rpartition(b"\n")[2])
    return (
        shutil.which("rustc", path=Path(path, "bin")) if language == "rustc" else shutil.which(path)
    )


def ask(program: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Run an installed program outside the sandbox, to ask it about itself. Raise if it fails."""
    # rustup obeys a rust-toolchain.toml in the current folder, which may be a contestant's.
    folder = program.parent if program.stem in _INSTALLED_BY_RUSTUP else None
    return subprocess.run(
        [program, *arguments], cwd=folder, input=b"", capture_output=True, timeout=60, check=True
    )


def _is_shim(program: Path, language: str) -> bool:
    """Return whether `program` is a version manager's stand-in for a runtime.

    A shim is a script, as with pyenv and asdf, or a link to the manager, as with mise and Volta.
    rustup's may be a hard link or a copy, so `rustc` always counts as one.
    """
    if language == "rustc" or program.parent.name == "shims":
        return True
    if not program.resolve().name.startswith(language):
        return True
    return start_of(program, 2) == b"#!"


def foreign_system(program: Path) -> str | None:
    """Return the system that a program was compiled for if it cannot run here, or else None."""
    header = start_of(program, HEADER_BYTES)
    system = compiled_for(header)
    if system == _THIS_SYSTEM == "Linux":
        own = start_of(Path(sys.executable), HEADER_BYTES)
        is_alike = processor_of(header) == processor_of(own) or not compiled_for(own)
        return None if is_alike else "another kind of processor"
    return None if system == _THIS_SYSTEM else system


def runtimes_of(spec: Spec) -> list[str]:
    """Return the paths of the installed programs that a bot's command or start script runs."""
    folder, (first, *rest) = Path(spec.folder), spec.plugin.command
    own = Path(first).is_relative_to(folder)
    words = [first] if own else rest if Path(first).name.endswith("sh") else []
    named = (find_runtime(name) for word in words for name in _named_in(folder, word))
    return [*filter(None, named), *([] if own else [first]), *spec.tools]


@cache
def _named_in(folder: Path, word: str) -> list[str]:
    """Return the programs that the start script `word` runs with `exec` or `#!/usr/bin/env`.

    Only bare names count. A path would let a bot choose which of the organiser's files it may read.
    """
    script = os.path.realpath(folder / word)
    if not Path(script).is_relative_to(folder.resolve()):
        return []
    names = _EXECUTED_NAME.findall(start_of(Path(script), _MOST_SCRIPT_BYTES))
    return [name.decode() for name in dict.fromkeys(names)][:_MOST_NAMES]


def program_environment(spec: Spec, temporary: Path) -> dict[str, str]:
    """Return the extra environment variables for a bot that is a separate program."""
    places = {"HOME": spec.folder, "PATH": search_path(runtimes_of(spec))}
    return places | heap_environment(spec.limits.memory_mb, temporary)


def search_path(programs: Iterable[str], usual: str = os.defpath) -> str:
    """Return a PATH that has the folders of these programs, and then the `usual` ones."""
    last = usual.split(os.pathsep)
    beside = dict.fromkeys(str(Path(program).parent) for program in programs)
    return os.pathsep.join([*(each for each in beside if each not in last), *last])


def heap_environment(limit: int, temporary: Path) -> dict[str, str]:
    """Return the environment variables that fit a runtime's heap to a limit of so many MB.

    Left alone, runtimes size their heaps from the machine's memory.
    """
    heap = max(min(limit * 3 // 4, limit - 128), limit // 3, 1)  # the rest is the runtime's own
    share = 100 * heap // limit
    # Avoid -Xmx and choosing a garbage collector: either could clash with the bot's own options.
    java = (
        f"-XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAM={limit}m -XX:MaxRAMPercentage={share} "
        f"-XX:MinRAMPercentage={share} -XX:ActiveProcessorCount=1 -XX:-UsePerfData "
        f'-Djava.io.tmpdir="{temporary}"'
    )
    node = f"--max-old-space-size={heap} --max-semi-space-size={min(heap // 16 + 1, 16)}"
    return {
        "JAVA_TOOL_OPTIONS": java,
        "NODE_OPTIONS": node,
        "GOMEMLIMIT": f"{heap}MiB",
        "DOTNET_GCHeapHardLimit": f"{heap << 20:x}",
    }
