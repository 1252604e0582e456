"""Telling what kind of plugin a submission is, and laying its files out for the loader."""

import re
import unicodedata
import zipfile
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from arena.submissions import junk
from arena.submissions.choosing import explain, is_test, mentioned, possible_bots
from arena.submissions.download_names import is_a_class
from arena.submissions.files import (
    File,
    Files,
    UnusableSubmission,
    digest,
    inside,
    quoted,
    some,
    suffix,
)
from arena.submissions.finding import POINTER_MARK, find_bot
from arena.submissions.folders import is_folder, read_file, read_folder
from arena.submissions.scripts import startable, with_slashes
from arena.submissions.zips import damage_explained, members_of, read_zip
from arena.text import shorten

MAIN_FILES = {"bot.py": "bot.py", "bot.yaml": "bot.yaml", "bot.yml": "bot.yaml"}
"""What makes a folder a plugin, in lower case, and what it is called once frozen."""
REASON_FILE = "why-it-is-excluded.txt"
"""All that `arena import` puts in the entry of a student whose work it cannot use."""
_WHOLE_CLASS = (
    "It is a whole class's download. To make an entry for each student, "
    "move it out of the bots' folder and run: arena import PATH"
)
_MAY_GET_A_HOOK = re.compile(rb"arena_bots|import\s*\*|\b(exec|globals|vars|setattr|modules)\b")
_HOOK = "`@hookimpl` and `def arena_bots(): return [YourBot]`"
ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


@dataclass(frozen=True)
class Shape:
    kind: Literal["file", "folder", "package", "program"]
    files: Files
    target: str = ""
    command: tuple[str, ...] = ()
    games: tuple[str, ...] = ()
    taken: str = ""
    """The bot's file, as it was handed in."""
    choice: str = ""
    """Why that one, if there were others."""

    def likeness(self) -> str:
        """Equal for copies of one submission, whatever their names and line ends."""
        files = {"bot.py": self.files[self.target]} if self.kind == "file" else self.files
        unified = {name: File(file.data.replace(b"\r\n", b"\n")) for name, file in files.items()}
        return digest(unified) + (self.target if self.kind == "package" else "")


class _NoMainFile(UnusableSubmission):
    """It is not laid out as a plugin, though there may be a bot somewhere in it."""


def shape_of(path: Path, private: Set[Path]) -> Shape:
    if is_folder(path):
        return shape_of_files(read_folder(path, private), may_hold_zip=True)
    if suffix(path.name) == ".zip":
        try:
            return shape_of_files(read_zip(read_file(path, path.name).data))
        except UnusableSubmission:
            if path.is_file() and is_a_class(_paths_in_zip(path)):  # and maybe too large to read
                raise UnusableSubmission(_WHOLE_CLASS) from None
            raise
    if suffix(path.name) == ".py":
        return _single_file(path.name, read_file(path, path.name))
    if suffix(path.name) == ".ipynb":
        return shape_of_files({_module_name(path.stem) + ".ipynb": read_file(path, path.name)})
    raise _stray(path.name)


def shape_of_files(files: Files, *, may_hold_zip: bool = False) -> Shape:
    """A plugin as it stands, if it can be one. Otherwise the bot is looked for."""
    if list(files) == [REASON_FILE]:
        raise UnusableSubmission(
            shorten(files[REASON_FILE].data.decode(errors="replace").strip(), 600)
        )
    try:
        shape = _as_laid_out(files, may_hold_zip=may_hold_zip)
    except _NoMainFile:
        if found := _search(files):
            return found
        raise
    if shape.kind == "program":
        return replace(shape, taken="bot.yaml")
    taken = shape.target or "bot.py"
    main = shape.files[taken].data
    others = [path for path in possible_bots(shape.files) if path != taken]
    used = mentioned(main, others)
    if not (used or _MAY_GET_A_HOOK.search(main)):
        with suppress(UnusableSubmission):  # and the loader will say that the hook is missing
            return _search(files) or replace(shape, taken=taken)
    rivals = [path for path in others if path not in used and not is_test(path)]
    rivals += [p for p in files if suffix(p) == ".ipynb" and b"def arena_bots" in files[p].data]
    why = "it is not a notebook" if shape.target else "it is called bot.py"
    choice = "" if POINTER_MARK in main else explain(taken, rivals, why)
    return replace(shape, taken=taken, choice=choice)


def _search(files: Files) -> Shape | None:
    if is_a_class(files):
        raise UnusableSubmission(_WHOLE_CLASS)
    found = find_bot(files)
    if found is None:
        return None
    if list(found.files) == ["bot.py"]:
        shape = _single_file(PurePosixPath(found.taken).stem + ".py", found.files["bot.py"])
    else:
        shape = _plugin_folder(found.files)
    return replace(shape, taken=found.taken, choice=found.choice)


def _paths_in_zip(path: Path) -> list[str]:
    with suppress(UnusableSubmission), damage_explained(), zipfile.ZipFile(path) as archive:
        return [name for name, _ in members_of(archive)]
    return []


def _stray(name: str) -> UnusableSubmission:
    if suffix(name) == ".ipynb":
        return UnusableSubmission(
            f"{quoted(name)} is a notebook with no hook. Add a cell with {_HOOK}."
        )
    if suffix(name) in ARCHIVES:
        return UnusableSubmission(
            f"{quoted(name)} is an archive that Arena does not open. Send a .zip."
        )
    if ".py." in name.lower():
        return UnusableSubmission(f"{quoted(name)} does not end in .py. Rename it.")
    return UnusableSubmission(
        f"{quoted(name)} is not a plugin. "
        "Send a .py file, a notebook, or a folder or zip with bot.py or bot.yaml in it."
    )


def _module_name(stem: str) -> str:
    def is_safe(char: str) -> bool:  # one that this Python does not know, a later one may
        return (
            char.isprintable() or unicodedata.category(char) == "Cn"
        ) and char not in '\\<>:"|?*'

    return "".join(c if is_safe(c) else "_" for c in unicodedata.normalize("NFC", stem))[:60]


def _single_file(name: str, file: File) -> Shape:
    target = _module_name(name[: -len(".py")]) + ".py"
    return Shape("file", {target: File(file.data)}, target)


def _as_laid_out(files: Files, *, may_hold_zip: bool = False) -> Shape:
    """Wrapping folders come off one at a time, with any paperwork that lies beside them."""
    while not any(name.lower() in MAIN_FILES for name in files):
        code = sorted(name for name in files if suffix(name) == ".py")
        mains = [name for name in files if PurePosixPath(name).name.lower() in MAIN_FILES]
        tops = {name.split("/")[0] for name in code + mains or files}
        tops = {top for top in tops if not (top in files and junk.is_paperwork(top))}
        if len(code) == 1 and "/" not in code[0]:
            return _lone_module(code[0], files)
        if len(tops) != 1:
            raise _no_main_file(files, code)
        (top,) = tops
        if top not in files:
            files = inside(files, top)
        elif may_hold_zip and suffix(top) == ".zip":
            files, may_hold_zip = read_zip(files[top].data), False
        else:
            raise _no_main_file(files, code)
    return _plugin_folder(files)


def _lone_module(name: str, files: Files) -> Shape:
    code = files[name].data
    for other in files:
        if other != name and other.split("/")[0].encode(errors="replace") in code:
            raise _NoMainFile(
                f"It has no bot.py, and {quoted(name)} would be entered without {quoted(other)}. "
                f"Rename {quoted(name)} to bot.py."
            )
    return _single_file(name, files[name])


def _no_main_file(files: Files, code: list[str]) -> UnusableSubmission:
    if not files:
        return UnusableSubmission("It is empty. Put a bot.py in it.")
    notebooks = [name for name in files if suffix(name) == ".ipynb"]
    if not code and (notebooks or len(files) == 1):
        return _NoMainFile(*_stray(min(notebooks or files)).args)
    return _NoMainFile(
        f"It has no bot.py or bot.yaml at its top, and no hook in {some(code or sorted(files))}. "
        f"Add {_HOOK} to the bot's file, or a bot.yaml for another language."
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
    command = with_slashes(command, files)
    return Shape("program", startable(files, command), command=command, games=games)
