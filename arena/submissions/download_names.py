"""How Moodle, Canvas and GitHub Classroom name what is in a class's download."""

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
    site: str
    name: str
    number: str
    """Canvas's number for the student. Moodle's is for the student and the assignment together."""
    file: str | None
    """Its own name. Empty for a folder of files, and None for text that was typed in."""
    late: bool = False
    order: int = 0


def read_upload(name: str) -> DownloadName | None:
    moodle, found = _MOODLE.fullmatch(name), _CANVAS.fullmatch(name)
    # The site's part comes first. The rest is the student's, and may look like anything.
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
    """Most must be, since one of a bot's own files may look like Canvas's by chance."""
    own = [name for name in names if read_upload(name) or not junk.is_paperwork(name)]
    return any(map(_MOODLE.fullmatch, own)) or 2 * len([*filter(read_upload, own)]) > len(own)


def assignment_prefix(names: Collection[str]) -> str:
    """The 'hw-1-' that Classroom puts before each account, if most of these names have one."""
    prefixes = Counter(name[: dash.end()] for name in names for dash in re.finditer("-(?=.)", name))
    least = max(1, len(names) / 2, 0.8 * max(prefixes.values(), default=0))
    shared = (prefix for prefix, count in prefixes.items() if count > least)
    return max(shared, key=len, default="")


def is_a_class(paths: Iterable[str]) -> bool:
    """Whether these files are several students' work."""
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
