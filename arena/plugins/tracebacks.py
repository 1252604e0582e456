"""Explain a bot's exception to its author, pointing at the bot's code and not at Arena's."""

import builtins
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from arena.plugins.entrant import REST_WITHHELD, Plugin
from arena.text import shorten

MOST_DETAIL = 600
MOST_TRACEBACK = 3000
_MOST_FRAMES = 8
_MOST_CAUSES = 30
_ARGUMENTS = {"act": "view", "observe": "event", "finish": "places"}
_SIGNATURE = re.compile(rf"\.({'|'.join(_ARGUMENTS)})\(\) (?:takes|missing) \d")
_MODULE = re.compile(r"(?:module|from) '(\w+)'")
# A library that the organiser has not installed concerns everyone, so its name is shown. A name
# with more than letters may be the entry's own module, and is not.
_MISSING_LIBRARY = re.compile(r": No module named '[a-z]{2,16}'")
_NOT_UTF_8 = re.compile(r"'utf-?8' codec can't decode|Non-UTF-8 code|missing encoding declaration")

_CELL_HEADING = re.compile(rb"# Cell (\d{1,9})\n")
"""Matches the comment that `submissions.notebooks` puts above the code of each cell."""
_MAGIC = re.compile(r"\s*(?:[\w, ]+=\s*)?(%%?\w+|!\w+)")
_OF_A_NOTEBOOK = re.compile(
    r"name '(get_ipython|display)' is not defined|module named '(IPython|ipywidgets|google)\b"
    r"|(IProgress) not found"
)
_NOTEBOOK_ONLY = "`{}` works only in a notebook, and a bot plays outside one. Remove that line."

_CURES: dict[type[BaseException], str] = {
    EOFError: "A bot has no keyboard to read: remove the call to input().",
    SystemExit: "A bot must not exit: return a move instead.",
    ModuleNotFoundError: (
        "Use only installed libraries, or submit a folder with that module beside bot.py."
    ),
    SyntaxError: "Correct that line.",
}
_CURES_BY_MESSAGE = {
    "Too many open files": "A bot may have 256 files open: close them, or load them at import.",
    "File too large": "A bot's temporary folder holds 64 MB: write less.",
    "can't start new thread": "Each thread's stack counts against memory: start fewer, in a pool.",
    "readonly database": (
        "A bot's own folder is read-only. Save the database with journal_mode=DELETE to read it, "
        "or copy it under tempfile.gettempdir() to change it."
    ),
}

REFUSED = "A confined bot cannot"
"""The opening words of every hint about a call that the sandbox refused."""
_PROCESS = re.compile(r"subprocess|multiprocessing|\bos\.(fork|exec|spawn|posix_spawn)")
_NETWORK = re.compile(r"\bsocket\b")


def causes(error: BaseException) -> Iterator[BaseException]:
    """Yield the error, and then the exceptions that it wraps or was chained to, each once."""
    found = [error]
    for each in found:
        yield each
        group = each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        for inner in (each.__cause__, each.__context__, *group, *each.args):
            is_new = len(found) < _MOST_CAUSES and all(inner is not seen for seen in found)
            if is_new and isinstance(inner, BaseException):
                found.append(inner)


def message_of(error: BaseException) -> str:
    """Return `str(error)`, or "" if the exception's own `__str__` fails."""
    try:
        return str(error)
    except BaseException:  # a bot can define an exception whose __str__ raises
        return ""


def own_frames(error: BaseException, folder: Path) -> list[traceback.FrameSummary]:
    """Return the error's innermost traceback frames in `folder`, with paths relative to it."""
    prefix = f"{folder}{os.sep}"
    own = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(prefix)
    ]
    frames = []
    for code, line in own[-_MOST_FRAMES:]:
        source = traceback.FrameSummary(code.co_filename, line, code.co_name).line or ""
        name = code.co_filename.removeprefix(prefix)
        frames.append(traceback.FrameSummary(name, line, code.co_name, line=shorten(source, 200)))
    return frames


def explain(error: BaseException, folder: Path) -> tuple[str, str]:
    """Return a one-line summary of a bot's error, and a traceback of the bot's own frames.

    The summary says what was raised and where, and how to fix it if the mistake is a common one.
    """
    frames = own_frames(error, folder)
    message = message_of(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message = str(error.msg)
        source = shorten(error.text or "", 200)
        frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>", line=source))

    kind = type(error).__name__
    where = f" in {frames[-1].filename}, line {frames[-1].lineno}" if frames else ""
    said = f": {shorten(message, 300)}" if message else ""
    detail = f"{kind}{where}{said}"
    if cure := _cure(error, message, folder):
        detail = f"{detail.rstrip('.')}. {cure}"
    lines = "".join([*traceback.format_list(frames), kind, said])
    return _tidy(detail, folder)[:MOST_DETAIL], _tidy(lines, folder)[-MOST_TRACEBACK:]


def as_handed_in(text: str, plugin: Plugin, folder: Path) -> str:
    """Make the places in a message about a Python bot those that its author knows.

    Arena may have renamed the bot's main file, or made it from a notebook. "bot.py, line 9" then
    becomes "mine.py, line 9" or "mine.ipynb, cell 2". `folder` holds the plugin's frozen copy.
    """
    main = plugin.target or "bot.py"
    if plugin.kind not in ("file", "folder") or main not in text:
        return text
    cells, name = _cell_of_each_line(folder / main), plugin.handed_in_as or main
    if cells and ".ipynb" not in name.lower():  # an earlier `arena import` kept no name
        name = "the notebook"

    def place(found: re.Match[str]) -> str:
        line = int(found["line"])
        where = f"cell {cells[line - 1]}" if 0 < line <= len(cells) else f"line {line}"
        return f"{name}{found['quote']}, {where}"

    pattern = rf'(?<![\w/.-]){re.escape(main)}(?P<quote>"?), line (?P<line>\d{{1,9}})'
    return re.sub(pattern, place, text)


@lru_cache(maxsize=64)
def _cell_of_each_line(path: Path) -> list[int]:
    """Return the cell of each line in a file that was made from a notebook, or else []."""
    cells: list[int] = []
    with suppress(OSError), path.open("rb") as lines:
        for line in lines:
            if not (heading := _CELL_HEADING.fullmatch(line)) and not cells:
                break
            cells.append(int(heading[1]) if heading else cells[-1])
    return cells


def public_summary(summary: str) -> str:
    """Turn the summary of a bot's exception into a sentence that is safe for shared reports.

    `summary` is the line that `explain` returns. The sentence leaves out the message and the place,
    and names the exception only if it is built in, since any other name comes from the bot's code.
    """
    name = re.split(r"\W", summary)[0]
    if not is_built_in_exception(name):
        name = "an exception"
    elif name == "ModuleNotFoundError" and (library := _MISSING_LIBRARY.search(summary)):
        name += library[0]
    return f"Its code raised {name}. {REST_WITHHELD}"


def is_built_in_exception(name: str) -> bool:
    """Return whether this is the name of one of Python's own exceptions, such as KeyError."""
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, BaseException)


def _cure(error: BaseException, message: str, folder: Path) -> str | None:
    """Return a hint on how to fix a common mistake, or None if the error is not recognised."""
    if "null bytes" in message and "source code" in message:
        return "Save the file as plain text in UTF-8: it is in UTF-16, or is not text."
    if isinstance(error, SyntaxError | UnicodeDecodeError) and _NOT_UTF_8.search(message):
        what = "the file" if isinstance(error, SyntaxError) else "the file that it reads"
        return f"Save {what} as UTF-8: it is in another encoding, such as Latin-1."
    if isinstance(error, SyntaxError) and (found := _MAGIC.match(error.text or "")):
        return _NOTEBOOK_ONLY.format(found[1])
    if found := _OF_A_NOTEBOOK.search(message):
        names = {"google": "google.colab", "IProgress": "tqdm.notebook"}
        return _NOTEBOOK_ONLY.format(names.get(name := found[found.lastindex or 0], name))
    if isinstance(error, TypeError) and (found := _SIGNATURE.search(message)):
        return f"Define it as `def {found[1]}(self, {_ARGUMENTS[found[1]]}):`."
    if isinstance(error, AttributeError | ImportError) and (found := _MODULE.search(message)):
        name = found[1]
        if name in sys.stdlib_module_names and (folder / f"{name}.py").exists():
            return f"If you meant Python's own {name}, rename your {name}.py, which hides it."
    if cure := next((cure for kind, cure in _CURES.items() if isinstance(error, kind)), None):
        return cure
    if cure := next((cure for said, cure in _CURES_BY_MESSAGE.items() if said in message), None):
        return cure
    return next(filter(None, map(_refusal, causes(error))), None)


def _refusal(error: BaseException) -> str | None:
    """Return what the sandbox refused and what to do instead, or None for any other error."""
    if not isinstance(error, PermissionError) and type(error).__name__ != "gaierror":
        return None
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    line = (frames[-1].line or "") if frames else ""
    places = " ".join([*("/".join(Path(frame.filename).parts[-2:]) for frame in frames), line])
    if _PROCESS.search(places):
        return f"{REFUSED} start a process: do the work in its own, or in threads."
    if _NETWORK.search(places):
        return f"{REFUSED} use the network: hand in what it needs, beside bot.py."
    if path := getattr(error, "filename", None):
        return (
            f"{REFUSED} use {shorten(str(path), 80)} so: read from its own folder, "
            "and write under tempfile.gettempdir()."
        )
    call = f"the system call behind `{shorten(line, 80)}`" if line else "that system call"
    return f"{REFUSED} make {call}: do without it."


def _tidy(text: str, folder: Path) -> str:
    """Remove the bot's folder from the paths in `text`, and escape what UTF-8 cannot encode."""
    return text.replace(f"{folder}{os.sep}", "").encode(errors="backslashreplace").decode()
