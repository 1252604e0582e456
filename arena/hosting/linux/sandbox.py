"""Confining the calling process: Landlock for files, seccomp for all else, and resource limits."""

import os
import re
import resource
import sys
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Ruleset

from arena.hosting.linux import syscalls
from arena.hosting.paths import library_folders
from arena.plugins.languages import language_built_by

# Never allow all of /usr or /etc: people keep projects in /usr/src and /usr/local.
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /nix/store /etc/ld.so.cache /etc/localtime
    /usr/share/zoneinfo /dev/urandom /dev/random /sys/devices/system/cpu /proc/cpuinfo
"""
_FOR_PROGRAMS = "/bin /usr/bin /usr/libexec /usr/share /etc/ssl/openssl.cnf"
_FOR_BUILDS = "/usr/include /usr/local/include /etc/ld.so.conf /etc/ld.so.conf.d /dev/zero"
_BESIDE_A_RUNTIME = ("lib", "lib64", "libexec", "conf", "release", "pyvenv.cfg", "ssl/openssl.cnf")
_BESIDE_A_COMPILER = ("bin", "include", "*-linux-gnu")
_TO_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_TO_RUN = _TO_READ | AccessFS.EXECUTE
# A bot may create only plain files and folders in its temporary folder: no links, pipes or sockets.
_TO_WRITE = (
    AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.MAKE_REG | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
)  # fmt: skip
_UNSUPPORTED_FILE_SYSTEM = (
    "Landlock does not work on the file system of {}, as happens on a Windows drive under WSL "
    "and in a folder shared with a container (move it to a Linux disk)"
)


def why_unavailable() -> str | None:
    """Return the reason why bots cannot be sandboxed on this machine, or None if they can.

    Besides asking the kernel, this tries the rules, to see that a bot could still import libraries.
    """
    if why := why_kernel_cannot():
        return why
    found: list[str | None] = []
    # Landlock binds only the thread that asks for it, so a trial needs no process.
    trial = threading.Thread(target=lambda: found.append(_try_rules()))
    trial.start()
    trial.join()
    return found[0]


def why_kernel_cannot() -> str | None:
    """Return the reason why Landlock or seccomp cannot be used here, or None if both can."""
    try:
        if not landlockpy.supported():
            return "this kernel has no Landlock (it needs Linux 5.13 or later, with it enabled)"
        if not seccompy.supported():
            return "this kernel or processor has no seccomp filter that Arena can use"
    except OSError as error:
        return _refused(error)
    return None


def _refused(error: OSError) -> str:
    return (
        f"this machine refuses Landlock or seccomp ({error.strerror}), "
        "as happens in a container whose seccomp profile does not allow them"
    )


def _try_rules() -> str | None:
    """Apply the file rules to this thread as a trial, and return what went wrong, or None."""
    libraries = [path for path in library_folders() if _opens(path)]
    try:
        _apply_rules(dict.fromkeys([*map(Path, _SYSTEM.split()), *libraries], _TO_READ))
    except OSError as error:
        return _refused(error)
    return next(
        (_UNSUPPORTED_FILE_SYSTEM.format(path) for path in libraries if not _opens(path)), None
    )


def _opens(path: Path) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


@cache
def readable_by_all() -> tuple[Path, ...]:
    """Return the paths that every sandboxed bot may read, besides its own folder."""
    prefixes = {sys.prefix, sys.base_prefix}
    beside_python = [Path(prefix, name) for prefix in prefixes for name in ("lib", "lib64")]
    paths = (*map(Path, _SYSTEM.split()), *beside_python, *library_folders())
    return tuple(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def limit_resources(memory_mb: int, file_bytes: int | None) -> None:
    """Lower this process's kernel limits on memory, stack, core dumps and files.

    `file_bytes` is the size of the largest file that it may write, or None for any size.
    """
    # Arena enforces the real memory limit. This looser one guards the machine between checks.
    _lower(resource.RLIMIT_DATA, (2 * memory_mb + 512) << 20)
    _lower(resource.RLIMIT_STACK, 64 << 20)
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_NOFILE, 256)
    if file_bytes is not None:
        _lower(resource.RLIMIT_FSIZE, file_bytes)


def _lower(which: int, most: int) -> None:
    soft, hard = (most if n == resource.RLIM_INFINITY else n for n in resource.getrlimit(which))
    resource.setrlimit(which, (min(soft, most), min(hard, most)))


def confine(folder: Path, writable: Path, runtimes: Sequence[Path] | None = None) -> None:
    """Sandbox this process for good: it may read `folder` and libraries, and write in `writable`.

    Pass `runtimes` if the process is about to execute a bot's program. It may then also read and
    run those runtimes and the system's programs.
    """
    if runtimes is None:
        _restrict_files(readable_by_all(), _TO_READ, folder, writable, _TO_READ | _TO_WRITE)
        syscalls.restrict("python")
    else:
        shared = [*readable_by_all(), *_paths_to_run(runtimes)]
        _restrict_files(shared, _TO_RUN, folder, writable, _TO_READ | _TO_WRITE)
        syscalls.restrict("program")


def confine_build(folder: Path, tools: Sequence[Path]) -> None:
    """Sandbox a build for good: it may run the system's programs and `tools`, and use `folder`.

    Call `syscalls.intercept_chmod` first.
    """
    shared = [*map(Path, f"{_SYSTEM} {_FOR_BUILDS}".split()), *_paths_to_run(tools)]
    shared += [path for tool in tools for path in _compiler_paths(tool)]
    _restrict_files(shared, _TO_RUN, folder, folder, _TO_RUN | _TO_WRITE)
    syscalls.restrict("build")


def _restrict_files(
    shared: Sequence[Path], rights: AccessFS, folder: Path, writable: Path, more_rights: AccessFS
) -> None:
    """Use Landlock to limit which files this process can open from now on.

    It keeps `rights` under `folder` and the `shared` paths, and `more_rights` under `writable`.
    """
    if os.path.realpath(writable).startswith(tuple(f"{path}/" for path in shared)):
        raise OSError(f"bots may read all of {writable.parent}, so set TMPDIR to another folder")
    _apply_rules(dict.fromkeys([*shared, folder], rights) | {writable: more_rights})
    for path, what in ((writable, "TMPDIR"), (folder, "the results folder")):
        if not _opens(path):
            raise OSError(_UNSUPPORTED_FILE_SYSTEM.format(f"{what}, where {path.parent} is"))


def _apply_rules(allowed: dict[Path, AccessFS]) -> None:
    with Ruleset() as rules:
        for path, rights in allowed.items():
            if os.path.isdir(path):  # noqa: PTH112, since this one never raises
                rules.allow_path(path, rights)
            elif os.access(path, os.F_OK):
                rules.allow_path(path, rights & ~AccessFS.READ_DIR)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.restrict()


def _paths_to_run(runtimes: Sequence[Path]) -> list[Path]:
    """Return the paths of the system's programs and of these runtimes, with what they read."""
    paths = [*map(Path, _FOR_PROGRAMS.split()), *Path("/etc").glob("java*")]
    return paths + [path for runtime in runtimes for path in _runtime_paths(runtime)]


def _compiler_paths(tool: Path) -> list[Path]:
    """Return the headers and the helper programs that are installed with a compiler.

    Only the compilers that Arena knows get them, since a bot.yaml can name any program on the PATH.
    """
    home = tool.resolve().parent
    if not (language_built_by(tool.name) and home.name == "bin"):
        return []
    return [path.resolve() for name in _BESIDE_A_COMPILER for path in home.parent.glob(name)]


def _runtime_paths(runtime: Path) -> Iterable[Path]:
    """Yield the paths that an installed runtime needs to read: its program and its libraries.

    For a virtual environment, these include the libraries of the Python that it was made from.
    """
    real = runtime.resolve()
    yield real
    bins = [real.parent]
    if (settings := runtime.parent.parent / "pyvenv.cfg").is_file():
        homes = re.findall(r"(?m)^home *= *(.+)", os.fsdecode(settings.read_bytes()))
        bins += [runtime.parent, *map(Path, homes)]
    for each in bins:
        if each.name == "bin":
            yield from ((each.parent / name).resolve() for name in _BESIDE_A_RUNTIME)
