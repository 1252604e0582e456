"""Telling what kind of plugin a submission is, and laying its files out for the loader."""

import unicodedata
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from arena.submissions import junk
from arena.submissions.files import File, Files, Unfit, digest, quoted
from arena.submissions.folders import is_folder, read_file, read_folder
from arena.submissions.zips import read_zip
from arena.text import listing

MAIN_FILES = {"bot.py": "bot.py", "bot.yaml": "bot.yaml", "bot.yml": "bot.yaml"}
"""What makes a folder a plugin, in lower case, and what it is called once frozen."""
_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


@dataclass(frozen=True)
class Shape:
    kind: Literal["file", "folder", "package", "program"]
    files: Files
    target: str = ""
    command: tuple[str, ...] = ()
    games: tuple[str, ...] = ()

    def likeness(self) -> str:
        """Equal for copies of one submission, whatever their names and line ends."""
        files = {"bot.py": self.files[self.target]} if self.kind == "file" else self.files
        unified = {name: File(file.data.replace(b"\r\n", b"\n")) for name, file in files.items()}
        return digest(unified) + (self.target if self.kind == "package" else "")


def shape_of(path: Path, private: Set[Path]) -> Shape:
    if is_folder(path):
        return _shape_of_files(read_folder(path, private), may_hold_zip=True)
    if _suffix(path.name) == ".zip":
        return _shape_of_files(read_zip(read_file(path, path.name).data))
    if _suffix(path.name) == ".py":
        return _single_file(path.name, read_file(path, path.name))
    raise _stray(path.name)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _stray(name: str) -> Unfit:
    if _suffix(name) == ".ipynb":
        return Unfit(f"{quoted(name)} is a notebook. Save the bot's code as a .py file.")
    if _suffix(name) in _ARCHIVES:
        return Unfit(f"{quoted(name)} is an archive that Arena does not open. Send a .zip.")
    if ".py." in name.lower():
        return Unfit(f"{quoted(name)} does not end in .py. Rename it.")
    return Unfit(
        f"{quoted(name)} is not a plugin. "
        "Send a .py file, or a folder or zip with bot.py or bot.yaml in it."
    )


def _single_file(name: str, file: File) -> Shape:
    stem = unicodedata.normalize("NFC", name[: -len(".py")])
    stem = "".join(c if c.isprintable() and c not in '\\<>:"|?*' else "_" for c in stem)
    target = f"{stem[:60]}.py"
    return Shape("file", {target: File(file.data)}, target)


def _shape_of_files(files: Files, *, may_hold_zip: bool = False) -> Shape:
    """Wrapping folders come off one at a time, with any paperwork that lies beside them."""
    while not any(name.lower() in MAIN_FILES for name in files):
        code = sorted(name for name in files if _suffix(name) == ".py")
        mains = [name for name in files if PurePosixPath(name).name.lower() in MAIN_FILES]
        tops = {name.split("/")[0] for name in code + mains or files}
        tops = {top for top in tops if not (top in files and junk.is_paperwork(top))}
        if len(code) == 1 and "/" not in code[0]:
            return _lone_module(code[0], files)
        if len(tops) != 1:
            raise _no_main_file(files, code)
        (top,) = tops
        if top not in files:
            inside = f"{top}/"
            files = {n.removeprefix(inside): f for n, f in files.items() if n.startswith(inside)}
        elif may_hold_zip and _suffix(top) == ".zip":
            files, may_hold_zip = read_zip(files[top].data), False
        else:
            raise _no_main_file(files, code)
    return _plugin_folder(files)


def _lone_module(name: str, files: Files) -> Shape:
    code = files[name].data
    for other in files:
        if other != name and other.split("/")[0].encode(errors="replace") in code:
            raise Unfit(
                f"It has no bot.py, and {quoted(name)} would be entered without {quoted(other)}. "
                f"Rename {quoted(name)} to bot.py."
            )
    return _single_file(name, files[name])


def _no_main_file(files: Files, code: list[str]) -> Unfit:
    if not files:
        return Unfit("It is empty. Put a bot.py in it.")
    if "pyproject.toml" in files:
        return Unfit(
            "It is a package. Install it with pip and give its name, not its path; "
            "or hand in its code as a folder with a bot.py."
        )
    notebooks = [name for name in files if _suffix(name) == ".ipynb"]
    if notebooks and not code:
        return _stray(min(notebooks))
    names = [quoted(name) for name in code or sorted(files)]
    held = listing(names if len(names) <= 3 else [*names[:3], "more"])
    return Unfit(
        f"It has no bot.py or bot.yaml at its top, only {held}. Name the bot's main file bot.py, "
        "or add a bot.yaml for another language."
    )


def _plugin_folder(given: Files) -> Shape:
    files = dict(given)
    for name in sorted(given):
        proper = MAIN_FILES.get(name.lower(), name)
        if proper != name and not any(
            other != name and other.lower().split("/")[0] == proper for other in files
        ):
            files[proper] = files.pop(name)
    if "bot.yaml" not in files:
        if "bot.py" not in files:
            raise _no_main_file(files, [])
        return Shape("folder", files)
    from arena.submissions import programs  # pydantic and PyYAML are slow to import

    if "bot.py" in files and not programs.has_command(files["bot.yaml"].data):
        return Shape("folder", given if "bot.py" in given else files)
    command, games = programs.read_manifest(files)
    if command[0].startswith("./"):  # a zip made on Windows has no modes to keep
        files[command[0][2:]] = files[command[0][2:]]._replace(executable=True)
    return Shape("program", files, command=command, games=games)
