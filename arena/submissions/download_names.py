"""Recognising the file names in a class's download from Moodle, Canvas or GitHub Classroom."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from arena.submissions import junk

_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)
_CANVAS = re.compile(
    r"(?:(?!LATE_|anon_)(?P<name>[^\sA-Z.]+?)_)??(?P<late>LATE_|late_)?"
    r"(?P<number>\d+|anon_[0-9A-Za-z]{5})_"
    r"(?:(?P<upload>\d{3,18})_(?P<file>.+)|(?:text|link)\.html)"
)
_VERSION = re.compile(r"(?i)v?[\d._-]+|old|new|final|copy|backup")


class DownloadName(NamedTuple):
    """The parts of the name that Moodle or Canvas gives an upload in a class's download."""

    site: str
    name: str
    """The student's name, as the site writes it."""
    number: str
    """The site's number for the student. Moodle gives a new one for each assignment."""
    file: str | None
    """The file's original name. It is "" for a folder of files, and None for typed-in text."""
    late: bool = False
    order: int = 0
    """Canvas's number for the upload, which is higher for later uploads."""


def read_upload(name: str) -> DownloadName | None:
    """Parse a file or folder name from a Moodle or Canvas download. Return None for any other."""
    moodle, found = _MOODLE.fullmatch(name), _CANVAS.fullmatch(name)
    # If both patterns fit, trust the one whose marker comes first: the rest is the student's own
    # file name, which may look like anything.
    if moodle and not (found and 0 < found.start("file") <= moodle.start("kind")):
        file = moodle["file"] if moodle["kind"] == "file" else None
        return DownloadName("moodle", moodle["name"], moodle["number"] or "", file)
    if found:
        late, order = bool(found["late"]), int(found["upload"] or 0)
        return DownloadName(
            "canvas", found["name"] or "", found["number"], found["file"], late, order
        )
    return None


def are_uploads(names: Collection[str]) -> bool:
    """Return whether a folder with these names in it is a Moodle or Canvas download.

    One Moodle name is enough. For Canvas most names must fit, since one of a bot's own files may
    fit by chance.
    """
    own = [name for name in names if read_upload(name) or not junk.is_paperwork(name)]
    return any(map(_MOODLE.fullmatch, own)) or 2 * len([*filter(read_upload, own)]) > len(own)


def assignment_prefix(names: Collection[str]) -> str:
    """Return the prefix that most of these names share, such as 'hw-1-', or "" if none.

    GitHub Classroom puts such a prefix before each student's account name.
    """
    prefixes = Counter(name[: dash.end()] for name in names for dash in re.finditer("-(?=.)", name))
    least = max(1, len(names) / 2, 0.8 * max(prefixes.values(), default=0))
    shared = (prefix for prefix, count in prefixes.items() if count > least)
    return max(shared, key=len, default="")


def is_a_class(paths: Iterable[str]) -> bool:
    """Return whether these file paths look like a download of several students' work."""
    rests = [path for path in paths if not any(map(junk.is_junk, path.split("/")))]
    while rests:
        tops = {path.partition("/")[0] for path in rests}
        uploads = {upload[:3] for upload in map(read_upload, tops) if upload}
        if len(uploads) > 1 and are_uploads(tops):
            return True
        folders = {path.partition("/")[0] for path in rests if "/" in path}
        if len(folders) > 1:
            prefix = assignment_prefix(folders)
            accounts = [name.removeprefix(prefix) for name in folders if name.startswith(prefix)]
            return bool(prefix) and sum(not _VERSION.fullmatch(name) for name in accounts) > 2
        rests = [path.partition("/")[2] for path in rests if "/" in path]
    return False
