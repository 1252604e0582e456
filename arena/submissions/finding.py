"""Finding the bot among what was handed in, when it is not laid out as a plugin."""

import posixpath
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.submissions.choosing import choose, is_manifest, mentioned, possible_bots
from arena.submissions.files import (
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    inside,
    quoted,
    suffix,
)
from arena.submissions.notebooks import read_notebook
from arena.submissions.zips import read_zip

_MOST_BOTS = 50
_MOST_OPENED = 20
"""Notebooks, and zips, in one submission."""
POINTER_MARK = b"\n# Added by Arena, to lead to the file that defines the hook."
_POINTER = """
import importlib, pathlib, sys
sys.path.append(str(pathlib.Path(__file__).parent / {folder!a}))
arena_bots = importlib.import_module({module!a}).arena_bots
"""


class Found(NamedTuple):
    files: Files
    """With a bot.py or bot.yaml at the top."""
    taken: str
    choice: str


def find_bot(given: Files) -> Found | None:
    files, failure = _opened(given, ".ipynb")
    if not possible_bots(files):
        unzipped, damage = _opened(given, ".zip")
        files, failure = _opened(unzipped, ".ipynb")
        failure = failure or damage
    paths = possible_bots(files)
    if not paths:
        if failure:
            raise failure
        return None
    if len(paths) > _MOST_BOTS:
        raise UnusableSubmission(
            f"More than {_MOST_BOTS} of its files could be the bot. Send just one."
        )
    taken, choice = choose(paths, files)
    if failure:  # which is not spelt out, since a league's notes are for all to read
        choice = f"{choice or f'Took {quoted(taken)}.'} A notebook or zip in it is unreadable."
    if is_manifest(taken):
        return Found(inside(files, posixpath.dirname(taken)), taken, choice)
    return Found(_laid_out(without_rivals(files, taken), taken), taken, choice)


def _opened(files: Files, kind: str) -> tuple[Files, UnusableSubmission | None]:
    """With each notebook, or each zip, replaced by what it holds. Also why one could not be."""
    basket, failure = FileCollector(), None
    packed = sorted(path for path in files if suffix(path) == kind)
    if len(packed) > _MOST_OPENED:
        raise UnusableSubmission(
            f"It has more than {_MOST_OPENED} {kind} files. Send only what the bot needs."
        )
    for path in sorted(files.keys() - packed):
        basket.add(path, files[path])
    for path in packed:
        folder, name = posixpath.split(path)
        data = files[path].data
        try:
            held = read_zip(data) if kind == ".zip" else read_notebook(name, data)
        except UnusableSubmission as reason:
            failure = failure or reason
            continue
        for inner, file in held.items():
            place = posixpath.join(path if kind == ".zip" else folder, inner)
            if place not in basket.files:
                basket.add(place, file)
    return basket.files, failure


def python_in(files: Files) -> bytes:
    return b"\n".join(f.data for path, f in files.items() if suffix(path) in (".py", ".ipynb"))


def without_rivals(files: Files, taken: str) -> Files:
    """Less the other bots, unless the code uses them."""
    rivals = {path for path in possible_bots(files) if path != taken and not is_manifest(path)}
    rivals -= {path for path in rivals if path.endswith("__init__.py")}
    modules = {path for path in rivals if suffix(path) == ".py"}
    kept = added = {path: file for path, file in files.items() if path not in rivals}
    while added := {p: files[p] for p in mentioned(python_in(added), modules - kept.keys())}:
        kept |= added
    return kept


def _root(files: Files, taken: str) -> str:
    """The folder of the bot's file, or a higher one if its code reaches that far."""
    root = folder = posixpath.dirname(taken)
    code = python_in(inside(files, root))
    while folder and "." not in (own := posixpath.basename(folder)):
        is_package = folder == root and f"{folder}/__init__.py" in files
        folder = posixpath.dirname(folder)
        beside = {path.partition("/")[0] for path in inside(files, folder)}
        beside -= {path.partition("/")[0] for path in inside(files, root)}
        if is_package or mentioned(code, (beside | {own}) - {"arena"}):
            root = folder
    return root


def _laid_out(given: Files, taken: str) -> Files:
    """The bot's file becomes bot.py, or if other code knows it by its name, bot.py points to it."""
    root = _root(given, taken)
    files = inside(given, root)
    path = PurePosixPath(taken).relative_to(root)
    main = files.pop(str(path))
    others = python_in(files)
    old = {name: files.pop(name) for name in list(files) if name.lower() == "bot.py"}
    helper = old.get("bot.py") if mentioned(main.data + b"\n" + others, ["bot.py"]) else None
    known = path.stem != "bot" and mentioned(others, [path.name])
    if not (helper or known or path.parent.name):
        return files | {"bot.py": main}
    if path.name.lower() == "bot.ipynb" or not re.fullmatch(r"[^.]+", path.stem):
        path = path.with_stem("main_bot")
    module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    pointer = POINTER_MARK + _POINTER.format(folder=str(path.parent), module=module).encode()
    start = File((helper.data if helper else b"") + pointer)
    return files | {str(path.with_suffix(".py")): main, "bot.py": start}
