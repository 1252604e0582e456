"""Where the interpreter and its libraries are, and how to start a clean copy of it."""

import os
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path

import arena
from arena.games.registry import all_games

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
_ON_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PROCESSOR_ARCHITECTURE")


@cache
def import_path() -> tuple[str, ...]:
    """Return the entries of `sys.path` that hold installed libraries, and not someone's project."""
    standard = {Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib")}
    standard |= {Path(sys.base_prefix, "DLLs").resolve()}
    sites = {Path(path).resolve() for path in (*site.getsitepackages(), site.getusersitepackages())}

    def is_library(path: Path) -> bool:
        if path in sites or any(path.is_relative_to(root) for root in standard):
            return True
        return not Path.cwd().is_relative_to(path) and any(path.glob("*.dist-info"))

    return tuple(entry for entry in sys.path if entry and is_library(Path(entry).resolve()))


@cache
def library_folders() -> tuple[Path, ...]:
    """Return the paths of the code that any bot may read: the libraries, Arena and the games."""
    packages = {arena.__name__} | {
        type(g).__module__.partition(".")[0] for g in all_games().values()
    }
    own = [
        path
        for module in map(sys.modules.__getitem__, sorted(packages))
        for path in getattr(module, "__path__", None) or [str(module.__file__)]
    ]
    return tuple(Path(path).resolve() for path in (*import_path(), *own))


def installation() -> list[str]:
    """List this interpreter and its libraries with their versions, to detect when they change."""
    libraries = (found.name for entry in import_path() for found in Path(entry).glob("*-info"))
    return [sys.executable, sys.version, *sorted(libraries)]


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command line that runs `module.main()` in a new copy of this interpreter.

    The new process imports this process's libraries, whatever its working folder holds.
    """
    rest = [str(Path(entry).resolve()) for entry in sys.path if entry not in import_path()]
    path = [*import_path(), *rest, str(Path(arena.__file__).parent.parent)]
    code = f"import sys; sys.path[:] = {path!a}; from {module} import main; main()"
    return [sys.executable, "-P", "-c", code, *arguments]


def host_environment() -> dict[str, str]:
    """Return the environment variables that every bot's process starts with.

    The launcher adds the variables that name the process's own folders.
    """
    return (
        {name: os.environ[name] for name in (*_NEEDED_TO_START, *_ON_WINDOWS) if name in os.environ}
        | dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "bot")
        | {f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS}
        | {
            "VECLIB_MAXIMUM_THREADS": "1",
            "JOBLIB_MULTIPROCESSING": "0",  # or scikit-learn's n_jobs would start processes
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONBREAKPOINT": "0",  # a forgotten breakpoint() should not cost a match
        }
    )
