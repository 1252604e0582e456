"""Finding the runtime that a bot in another language asks for, and telling it the limits."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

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
}
_EXECUTED_NAME = re.compile(rb"(?:\A#! *\S*/env +(?:-S +)?|\bexec +)(\w[\w.+-]{0,40})(?=\s)")
_MOST_SCRIPT_BYTES, _MOST_NAMES = 1 << 16, 4


def find_runtime(name: str) -> str | None:
    """Return the path of the real program that `name` starts from the PATH, or None."""
    found = shutil.which(name)
    return found and _behind_shim(Path(found).absolute())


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
        said = subprocess.run(
            [program, *_WHERE[language]], input=b"", capture_output=True, timeout=60, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    if home := re.search(rb"java\.home = (.+)", said.stderr):
        return shutil.which("java", path=Path(os.fsdecode(home[1].strip()), "bin"))
    return shutil.which(os.fsdecode(said.stdout.strip().rpartition(b"\n")[2]))


def _is_shim(program: Path, language: str) -> bool:
    """Return whether `program` is a version manager's stand-in for a runtime.

    A shim is a script, as with pyenv and asdf, or a link to the manager, as with mise and Volta.
    """
    if program.parent.name == "shims" or not program.resolve().name.startswith(language):
        return True
    return _start_of(program, 2) == b"#!"


def _start_of(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def runtimes_of(spec: Spec) -> list[str]:
    """Return the paths of the installed programs that a bot's command or start script runs."""
    folder, (first, *rest) = Path(spec.folder), spec.plugin.command
    own = Path(first).is_relative_to(folder)
    words = [first] if own else rest if Path(first).name.endswith("sh") else []
    named = (find_runtime(name) for word in words for name in _named_in(folder, word))
    return [*filter(None, named), *([] if own else [first])]


@cache
def _named_in(folder: Path, word: str) -> list[str]:
    """Return the programs that the start script `word` runs with `exec` or `#!/usr/bin/env`.

    Only bare names count. A path would let a bot choose which of the organiser's files it may read.
    """
    script = os.path.realpath(folder / word)
    if not Path(script).is_relative_to(folder.resolve()):
        return []
    names = _EXECUTED_NAME.findall(_start_of(Path(script), _MOST_SCRIPT_BYTES))
    return [name.decode() for name in dict.fromkeys(names)][:_MOST_NAMES]


def program_environment(spec: Spec, temporary: Path) -> dict[str, str]:
    """Return the extra environment variables for a bot that is a separate program.

    They set its HOME and PATH, and fit its runtime's heap to the memory limit. Left alone, runtimes
    size their heaps from the machine's memory.
    """
    limit = spec.limits.memory_mb
    heap = max(min(limit * 3 // 4, limit - 128), limit // 3, 1)  # the rest is the runtime's own
    share = 100 * heap // limit
    # Avoid -Xmx and choosing a garbage collector: either could clash with the bot's own options.
    java = (
        f"-XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAM={limit}m -XX:MaxRAMPercentage={share} "
        f"-XX:MinRAMPercentage={share} -XX:ActiveProcessorCount=1 -XX:-UsePerfData "
        f'-Djava.io.tmpdir="{temporary}"'
    )
    node = f"--max-old-space-size={heap} --max-semi-space-size={min(heap // 16 + 1, 16)}"
    usual = os.defpath.split(os.pathsep)
    beside = [str(Path(runtime).parent) for runtime in runtimes_of(spec)]
    return {
        "HOME": spec.folder,
        "PATH": os.pathsep.join([*(each for each in beside if each not in usual), *usual]),
        "JAVA_TOOL_OPTIONS": java,
        "NODE_OPTIONS": node,
        "GOMEMLIMIT": f"{heap}MiB",
        "DOTNET_GCHeapHardLimit": f"{heap << 20:x}",
    }
