"""Confining the calling process: Landlock for files, seccomp for all else, and resource limits."""

import os
import resource
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Ruleset

from arena.hosting.linux import syscalls
from arena.hosting.paths import library_folders
from arena.match import Limits

# Never /usr or /etc whole: people keep projects in /usr/src and /usr/local.
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /nix/store /etc/ld.so.cache /etc/localtime
    /usr/share/zoneinfo /dev/urandom /dev/random /sys/devices/system/cpu /proc/cpuinfo
"""
_FOR_PROGRAMS = "/bin /usr/bin /usr/libexec /usr/share /etc/ssl/openssl.cnf"


def why_unavailable() -> str | None:
    if not landlockpy.supported():
        return "this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock enabled)"
    if not seccompy.supported():
        return "this kernel or processor has no seccomp filter that Arena can use"
    return None


@cache
def readable_by_all() -> tuple[Path, ...]:
    """What every confined bot may read, besides its own folder."""
    prefixes = {sys.prefix, sys.base_prefix}
    beside_python = [Path(prefix, name) for prefix in prefixes for name in ("lib", "lib64")]
    paths = (*map(Path, _SYSTEM.split()), *beside_python, *library_folders())
    return tuple(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def limit_resources(limits: Limits) -> None:
    # The referee judges resident memory. This looser bound only protects the machine meanwhile.
    _lower(resource.RLIMIT_DATA, (2 * limits.memory_mb + 512) << 20)
    _lower(resource.RLIMIT_STACK, 64 << 20)
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_NOFILE, 256)


def _lower(which: int, most: int) -> None:
    soft, hard = (most if n == resource.RLIM_INFINITY else n for n in resource.getrlimit(which))
    resource.setrlimit(which, (min(soft, most), min(hard, most)))


def confine(folder: Path, runtime: Path | None = None) -> None:
    """There is no way back. `runtime` is the program that this process is about to become."""
    readable = [*readable_by_all(), folder]
    rights = AccessFS.READ_FILE
    if runtime:
        readable += _runtime_paths(runtime)
        rights |= AccessFS.EXECUTE
    with Ruleset() as rules:
        for path in readable:
            if path.exists():
                rules.allow_path(path, rights | AccessFS.READ_DIR if path.is_dir() else rights)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.restrict()
    syscalls.restrict(may_exec=runtime is not None)


def _runtime_paths(runtime: Path) -> Iterable[Path]:
    real = runtime.resolve()
    yield from (real, *map(Path, _FOR_PROGRAMS.split()))
    yield from Path("/etc").glob("java*")
    if real.parent.name == "bin":
        yield from (real.parent.parent / name for name in ("lib", "lib64", "libexec", "conf"))
