"""Which bot a submission's files hold, and how to lay those files out for the loader.

`shape_of` and `shape_of_files` take a submission as it stands if it is already a plugin. Otherwise
they search its files, notebooks and zips for the bot, and make that file bot.py. A bot for another
game becomes a plugin of its own, in a subfolder. No code is run.
"""

import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from arena.files.executables import HEADER_BYTES, compiled_for, start_of
from arena.files.names import folder_name
from arena.house import starters
from arena.plugins.entrant import REST_WITHHELD
from arena.plugins.languages import BY_SUFFIX, HAND_IN_SOURCE
from arena.submissions import junk, source_code
from arena.submissions.choosing import (
    choose,
    explain_choice,
    for_other_games,
    games_of,
    is_a_program,
    is_test,
    is_unchanged_starter,
    mentioned,
    possible_bots,
    python_in,
    who_plays,
    without_rivals,
)
from arena.submissions.download_names import is_a_class
from arena.submissions.files import (
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    digest,
    inside,
    quoted,
    some,
    stem,
    suffix,
)
from arena.submissions.folders import is_folder, read_file, read_folder
from arena.submissions.notebooks import is_a_notebook, left_out_of, read_notebook
from arena.submissions.requirements import unmet_requirements
from arena.submissions.zips import damage_explained, members_of, read_zip
from arena.text import listing, shorten

MAIN_FILES = {"bot.py": "bot.py", "bot.yaml": "bot.yaml", "bot.yml": "bot.yaml"}
"""The lower-case file names that make a folder a plugin, each with its name once frozen."""
ENTRY_SUFFIXES = (".py", "", ".zip", ".ipynb", *BY_SUFFIX)
"""The endings that an entry's path can have, the likeliest first. A folder has none."""
REASON_FILE = "why-it-is-excluded.txt"
"""The only file in the entry that `arena import` writes for unusable work. It holds the reason."""
ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
"""The suffixes of archive formats that Arena recognises but does not open."""
POINTER_MARK = b"\n# Added by Arena, to lead to the file that defines the hook."
"""The comment that marks a bot.py which Arena generated to import the real bot's file."""
_POINTER = """
import importlib, pathlib, sys
sys.path.append(str(pathlib.Path(__file__).parent / {folder!a}))
arena_bots = importlib.import_module({module!a}).arena_bots
"""

_MOST_BOTS = 50
_MOST_OPENED = 20
"""The most notebooks, and the most zips, that are unpacked from one submission."""

_MAY_GET_A_HOOK = re.compile(rb"arena_bots|import\s*\*|\b(exec|globals|vars|setattr|modules)\b")
"""Matches code that could provide `arena_bots` in any way, even by `import *` or `exec`."""
_NAMES_A_GAME = re.compile(rb"""(?m)^from arena\b.*|\bgame[ \t]*=[ \t]*["']\w+["']""")
"""Matches where a bot names its game, which is no reference to a folder called after that game."""

_HOOK_EXAMPLE = "`@hookimpl` and `def arena_bots(): return [YourBot]`"
_WRITE_THE_GAME = "To enter a file for each game, give each class its game as text in quotes."
_UNREADABLE = "A notebook or zip in it is unreadable."
_WHOLE_CLASS = (
    "It is a whole class's download. To make an entry for each student, "
    "move it out of the bots' folder and run: arena import PATH"
)


@dataclass(frozen=True)
class Shape:
    """A submission's files laid out for loading, and its kind: file, folder, package or program."""

    kind: Literal["file", "folder", "package", "program"]
    files: Files
    target: str = ""
    """The file name of a single-file bot, or the entry point of a package."""
    command: tuple[str, ...] = ()
    """The command that starts a program, from its bot.yaml."""
    games: tuple[str, ...] = ()
    """The games that a program plays, from its bot.yaml."""
    build: tuple[str, ...] = ()
    """The command that builds a program, if it needs one."""
    taken: str = ""
    """The path of the file that was taken as the bot, as the contestant named it."""
    choice: str = ""
    """A sentence that says why `taken` was chosen, if other files could have been the bot."""
    remark: str = ""
    """A note for the author, on requirements that are not installed and notebook code left out.

    It quotes their files, so only they and the organiser may see it.
    """
    others: tuple["Shape", ...] = ()
    """The submission's bots for other games. If it has any, each bot's `games` are filled in."""

    @classmethod
    def of(cls, program: source_code.Program) -> "Shape":
        files, games, command, build = program
        return cls("program", files, command=command, games=games, build=build)

    @property
    def subfolder(self) -> str:
        """The folder that this bot gets among its entry's files, if it is one of the `others`."""
        return f"arena-{folder_name(self.games[0])}"

    def all_files(self) -> Files:
        """Return the files of the whole entry. Raise UnusableSubmission if they are too many."""
        if not self.others:
            return self.files
        collector, folders = FileCollector(), tuple(f"{x.subfolder}/" for x in self.others)
        for path, file in self.files.items():
            if not path.startswith(folders):
                collector.add(path, file)
        for other in self.others:
            for path, file in other.files.items():
                collector.add(f"{other.subfolder}/{path}", file)
        return collector.files

    def likeness(self) -> str:
        """Return a digest that copies of one submission share.

        It ignores line endings, and the file name of a single-file bot.
        """
        files = {"bot.py": self.files[self.target]} if self.kind == "file" else self.files
        unified = {name: File(file.data.replace(b"\r\n", b"\n")) for name, file in files.items()}
        own = digest(unified) + (self.target if self.kind == "package" else "")
        return own + "".join(other.likeness() for other in self.others)


class _NoMainFile(UnusableSubmission):
    """The submission is not laid out as a plugin, though a search may still find a bot in it."""


def shape_of(path: Path, private: Set[Path], handed_in_as: str = "") -> Shape:
    """Read the submission at `path`, find its bot, and return its files laid out for loading.

    `path` is a folder, zip, notebook or source file. Paths in `private` are left out of a folder.
    Messages call a single file `handed_in_as`, if that is given. Raises UnusableSubmission if there
    is no usable bot.
    """
    if is_folder(path):
        return shape_of_files(read_folder(path, private), may_hold_zip=True)
    if suffix(path.name) == ".zip":
        try:
            return shape_of_files(read_zip(read_file(path, path.name).data))
        except UnusableSubmission:
            # A whole class's download may have failed on its size, so look at its names alone.
            if path.is_file() and is_a_class(_paths_in_zip(path)):
                raise UnusableSubmission(_WHOLE_CLASS) from None
            raise
    start, ending = start_of(path, HEADER_BYTES) if path.is_file() else b"", suffix(path.name)
    if is_a_notebook(start):  # whatever it is called
        ending = ".ipynb"
    given = handed_in_as or path.name
    if ending not in (".py", ".ipynb", *BY_SUFFIX):
        raise _not_a_plugin(given, start)
    file = read_file(path, given)
    if ending == ".py":
        return replace(_single_file(path.name, file), taken=given)
    if ending in BY_SUFFIX:
        return shape_of_files({_module_name(path.stem) + ending: file})
    shape = shape_of_files({(name := _module_name(stem(given)) + ending): file})
    if (shape.kind, shape.taken) != ("file", name):
        return shape
    own = _single_file(f"{stem(path.name)}.py", shape.files[shape.target])
    return replace(shape, files=own.files, target=own.target)  # a new name makes no new version


def _paths_in_zip(path: Path) -> list[str]:
    """Return the paths of a zip's files without unpacking them, or [] if the zip is damaged."""
    with suppress(UnusableSubmission), damage_explained(), zipfile.ZipFile(path) as archive:
        return [name for name, _ in members_of(archive)]
    return []


def shape_of_files(files: Files, *, may_hold_zip: bool = False) -> Shape:
    """Find the bot in a submission's files and lay them out for loading.

    Files that can already be loaded are taken as they stand. Otherwise, or if the main file clearly
    has no `arena_bots` hook, they are searched for the bot. With `may_hold_zip`, a lone zip is
    unwrapped as a folder would be. Raises UnusableSubmission if there is no usable bot.
    """
    unpack = cache(partial(_open, files))  # converting notebooks is slow, so do it at most once
    shape = _shape_of_files(files, unpack, may_hold_zip)
    shape = replace(shape, choice=shape.choice or _explain_starter(shape, files))
    with suppress(UnusableSubmission):  # the search fails on a bot that holds many notebooks
        shape = _with_other_games(shape, unpack())
    remarks = [each.remark for each in (shape, *shape.others)]
    if shape.kind != "program":  # even one in Python runs on whichever Python is on the PATH
        remarks.append(unmet_requirements({**shape.files, **files}))
    return replace(shape, remark=" ".join(filter(None, remarks)))


def _shape_of_files(files: Files, unpack: Callable[[], "_Opened"], may_hold_zip: bool) -> Shape:
    """Find a submission's main bot. `unpack` gives its files opened, if they must be searched."""
    if list(files) == [REASON_FILE]:
        raise UnusableSubmission(
            shorten(files[REASON_FILE].data.decode(errors="replace").strip(), 600),
            f"No usable bot was handed in. {REST_WITHHELD}",
        )
    try:
        shape = _shape_as_given(files, may_hold_zip=may_hold_zip)
    except _NoMainFile:
        if found := _shape_by_search(files, unpack):
            return found
        if not python_in(files) and (why := source_code.why_no_entry(files)):
            raise UnusableSubmission(why) from None
        raise
    if shape.kind == "program":
        return replace(shape, taken="bot.yaml")
    taken = shape.target or "bot.py"
    main = shape.files[taken].data
    others = [path for path in possible_bots(shape.files) if path != taken]
    used = mentioned(main, others)
    programs = [path for path in possible_bots(files) if is_a_program(path)]
    has_no_hook = not (used or _MAY_GET_A_HOOK.search(main))
    if has_no_hook or (programs and starters.is_unchanged(main)):
        with suppress(UnusableSubmission):  # the loader will then report the missing hook
            return _shape_by_search(files, unpack) or replace(shape, taken=taken)
    rivals = [path for path in others if path not in used and not is_test(path)]
    rivals += [p for p in files if suffix(p) == ".ipynb" and b"def arena_bots" in files[p].data]
    why = "it is not a notebook" if shape.target else "it is called bot.py"
    if shape.target and programs:
        rivals, why = rivals + programs, "it is the only Python file"
    choice = "" if POINTER_MARK in main else explain_choice(taken, rivals, why)
    return replace(shape, taken=taken, choice=choice)


# 1. Take a submission that is already laid out as a plugin


def _shape_as_given(files: Files, *, may_hold_zip: bool = False) -> Shape:
    """Return a submission ready to load if its main file is obvious, or raise _NoMainFile.

    The main file is a bot.py, a bot.yaml or the only .py file. Wrapping folders are removed one at
    a time, along with any READMEs and the like beside them.
    """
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
    """Return the only .py file as a single-file bot, unless its code names another file."""
    code = files[name].data
    for other in files:
        if other != name and other.split("/")[0].encode(errors="replace") in code:
            raise _NoMainFile(
                f"It has no bot.py, and {quoted(name)} would be entered without {quoted(other)}. "
                f"Rename {quoted(name)} to bot.py."
            )
    return _single_file(name, files[name])


def _single_file(name: str, file: File) -> Shape:
    target = _module_name(name[: -len(".py")]) + ".py"
    return Shape("file", {target: File(file.data)}, target)


def _module_name(stem: str) -> str:
    """Return a file's stem with unsafe characters replaced by _, cut to 60 characters."""

    def is_safe(char: str) -> bool:
        # An unassigned character (Cn) is kept, since a later Python may find it printable.
        return (
            char.isprintable() or unicodedata.category(char) == "Cn"
        ) and char not in '\\<>:"|?*'

    return "".join(c if is_safe(c) else "_" for c in unicodedata.normalize("NFC", stem))[:60]


def _plugin_folder(given: Files) -> Shape:
    """Return a submission with a bot.py or bot.yaml at the top, as a Python bot or a program."""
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
    return Shape.of(programs.read_manifest(files))


def _no_main_file(files: Files, code: list[str]) -> UnusableSubmission:
    """Return the error for files with no bot.py or bot.yaml. `code` lists their .py files."""
    if not files:
        return UnusableSubmission("It is empty. Put a bot.py in it.")
    notebooks = [name for name in files if suffix(name) == ".ipynb"]
    if not code and (notebooks or len(files) == 1):
        name = min(notebooks or files)
        return _NoMainFile(*_not_a_plugin(name, files[name].data).args)
    return _NoMainFile(
        f"It has no bot.py or bot.yaml at its top, and no hook in {some(code or sorted(files))}. "
        f"Add {_HOOK_EXAMPLE} to the bot's file, or a bot.yaml for another language."
    )


def _not_a_plugin(name: str, data: bytes) -> UnusableSubmission:
    """Return the error for a single file that cannot be a bot, with advice for its file type."""
    if suffix(name) == ".ipynb":
        return UnusableSubmission(
            f"{quoted(name)} is a notebook with no hook. Add a cell with {_HOOK_EXAMPLE}."
        )
    if suffix(name) in ARCHIVES:
        return UnusableSubmission(
            f"{quoted(name)} is an archive that Arena does not open. Send a .zip."
        )
    if compiled_for(data) or suffix(name) in (".exe", ".class", ".jar"):
        return UnusableSubmission(f"{quoted(name)} is a compiled program. {HAND_IN_SOURCE}")
    if ".py." in name.lower():
        return UnusableSubmission(f"{quoted(name)} does not end in .py. Rename it.")
    return UnusableSubmission(
        f"{quoted(name)} is not a plugin. "
        "Send a .py file, a notebook, or a folder or zip with bot.py or bot.yaml in it. "
        f"A single source file may also end in {listing(BY_SUFFIX, 'or')}."
    )


# 2. Otherwise search its files for the bot


class _Opened(NamedTuple):
    """A submission's files with its notebooks converted, and if need be its zips unpacked."""

    files: Files
    """The submission's files, in which each notebook holds the Python code made from it."""
    bots: list[str]
    """The paths of those of the `files` that could be a bot."""
    originals: Files
    """The submission's files with each notebook as its author saved it, to list what is not run."""
    failure: UnusableSubmission | None
    """The error from the first notebook or zip that could not be read."""


def _open(given: Files) -> _Opened:
    """Convert a submission's notebooks, and unpack its zips if there is no bot outside them."""
    files, failure = _unpack_all(given, ".ipynb")
    if not (bots := possible_bots(files)):
        given, damage = _unpack_all(given, ".zip")
        files, failure = _unpack_all(given, ".ipynb")
        bots, failure = possible_bots(files), failure or damage
    if len(bots) > _MOST_BOTS:
        raise UnusableSubmission(
            f"More than {_MOST_BOTS} of its files could be the bot. Send just one."
        )
    return _Opened(files, bots, given, failure)


def _shape_by_search(given: Files, unpack: Callable[[], _Opened]) -> Shape | None:
    """Search a submission's files for a bot, and return it laid out for loading, or None."""
    if is_a_class(given):
        raise UnusableSubmission(_WHOLE_CLASS)
    opened = unpack()
    if not opened.bots:
        if opened.failure:
            raise opened.failure
        return None
    shape = _best_of(opened.bots, opened)
    if not opened.failure:
        return shape
    # The error itself is left out, since a league's notes are public.
    took = shape.choice or f"Took {quoted(shape.taken)}."
    return replace(shape, choice=f"{took} {_UNREADABLE}")


def _best_of(paths: list[str], opened: _Opened) -> Shape:
    """Choose one of these possible bots, and return it laid out for loading."""
    taken, choice = choose(paths, opened.files)
    files: Files
    if is_a_program(taken):
        files = inside(opened.files, posixpath.dirname(taken))
    else:
        files = _lay_out(without_rivals(opened.files, taken), taken)
        # Another bot's bot.yaml must not be left at the top, where it would be run instead.
        manifests = [path for path in possible_bots(files) if path.lower() in MAIN_FILES]
        files = {p: f for p, f in files.items() if p == "bot.py" or p not in manifests}
    if suffix(taken) in BY_SUFFIX:
        shape = Shape.of(source_code.program_from(files, posixpath.basename(taken)))
    elif list(files) == ["bot.py"]:
        shape = _single_file(stem(taken) + ".py", files["bot.py"])
    else:
        shape = _plugin_folder(files)
    notebook = opened.originals.get(taken) if suffix(taken) == ".ipynb" else None
    remark = left_out_of(taken, notebook.data) if notebook else ""
    return replace(shape, taken=taken, choice=choice, remark=remark)


def _with_other_games(shape: Shape, opened: _Opened) -> Shape:
    """Return a submission's bot together with its best bot for each game that the first lacks."""
    files, paths = opened.files, opened.bots
    # A submission that was taken as it stands has lost the folders that wrapped it.
    own = shape.files.get(shape.target or shape.taken)
    alike = [path for path in paths if path == shape.taken or files[path] == own]
    main = min(alike, key=lambda path: (path != shape.taken, len(path)), default=None)
    if main is None:
        return shape
    if not (groups := list(for_other_games(files, main))):
        is_unclear = shape.choice and len({bool(games_of(files, path)) for path in paths}) > 1
        return replace(shape, choice=f"{shape.choice} {_WRITE_THE_GAME}") if is_unclear else shape
    others, said = list[Shape](), []
    for group in groups:
        try:
            other = _best_of(group, opened)
            other = replace(other, games=tuple(sorted(games_of(files, other.taken))))
            replace(shape, others=(*others, other)).all_files()
        except UnusableSubmission as reason:
            said.append(f"Left out {quoted(choose(group, files)[0])}: {reason.public}")
        else:
            others.append(other)
            said.append(who_plays(other.taken, group, files))
    rest = [path for path in paths if all(path not in group for group in groups)]
    said = [who_plays(main, rest, files), *said, *[_UNREADABLE] * bool(opened.failure)]
    games = tuple(sorted(games_of(files, main)))
    return replace(shape, games=games, others=tuple(others), choice=" ".join(said))


def _unpack_all(files: Files, kind: str) -> tuple[Files, UnusableSubmission | None]:
    """Replace each notebook or each zip, as the suffix `kind` says, with the files it holds.

    Return the resulting files, and the error from the first notebook or zip that could not be read,
    if any.
    """
    collector, failure = FileCollector(), None
    packed = sorted(path for path in files if suffix(path) == kind)
    if len(packed) > _MOST_OPENED:
        raise UnusableSubmission(
            f"It has more than {_MOST_OPENED} {kind} files. Send only what the bot needs."
        )
    for path in sorted(files.keys() - packed):
        collector.add(path, files[path])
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
            if place not in collector.files:
                collector.add(place, file)
    return collector.files, failure


def _explain_starter(shape: Shape, given: Files) -> str:
    """Return a note for a submission whose bot is an unchanged starter, though it has other code.

    The note says how to make that code the bot. Any other submission gets "".
    """
    is_program = shape.kind == "program"
    main = "bot.yaml" if is_program else shape.target or "bot.py"
    has_other_code = "bot.py" in shape.files if is_program else source_code.sources_among(given)
    if not (has_other_code and is_unchanged_starter(main, shape.files)):
        return ""
    if is_program:
        return "Took 'bot.yaml', which builds an unchanged starter. Delete it to enter 'bot.py'."
    cure = source_code.why_no_entry(given)
    return f"Took {quoted(shape.taken)}, which is an unchanged starter. {cure}"


# 3. Lay out the bot that the search found


def _lay_out(given: Files, taken: str) -> Files:
    """Return the files arranged as a plugin folder, whose bot.py runs the file `taken`.

    That file is renamed to bot.py where possible. If it is in a subfolder, or other code imports it
    or an existing bot.py by name, it stays where it is and bot.py gets code that imports its hook.
    """
    root = _bot_root(given, taken)
    files = inside(given, root)
    path = PurePosixPath(taken).relative_to(root)
    main = files.pop(str(path))
    path = path.with_name(stem(taken) + suffix(taken))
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


def _bot_root(files: Files, taken: str) -> str:
    """Return which folder of a submission to use as the root for the bot in the file `taken`.

    This is the file's own folder, or a higher one if that folder is a package or its code refers to
    files higher up.
    """
    root = folder = posixpath.dirname(taken)
    code = _NAMES_A_GAME.sub(b"", python_in(inside(files, root)))
    while folder and "." not in (own := posixpath.basename(folder)):
        is_package = folder == root and f"{folder}/__init__.py" in files
        folder = posixpath.dirname(folder)
        beside = {path.partition("/")[0] for path in inside(files, folder)}
        beside -= {path.partition("/")[0] for path in inside(files, root)}
        if is_package or mentioned(code, (beside | {own}) - {"arena"}):
            root = folder
    return root
