"""Recognising the file names in a class's download from a course site or GitHub Classroom."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from arena.config.times import MONTHS
from arena.submissions import junk
from arena.submissions.files import LONGEST_PATH

GRADESCOPE_INDEX = "submission_metadata.yml"
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)
_CANVAS = re.compile(
    r"(?:(?!LATE_|anon_)(?P<name>[^\sA-Z.]+?)_)??(?P<late>LATE_|late_)?"
    r"(?P<number>\d+|anon_[0-9A-Za-z]{5})_"
    r"(?:(?P<upload>\d{3,18})_(?!assignsubmission_)(?P<file>.+)|(?:text|link)\.html)"
)
_BLACKBOARD = re.compile(  # the word is "attempt" in the teacher's language
    r"(?P<name>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\b\d{4}\b[^-]*?\d[^-]*?)"
    r"(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_TIME = re.compile(
    r"(?i)(?:(?P<first>\d\d?) )?(?P<month>[a-z]{3})[a-z]*\.?(?: (?P<day>\d\d?))?,? (?P<year>\d{4})"
    r",? (?P<hour>\d\d?)\D?(?P<minute>\d\d)\s?(?P<half>[ap]m)?"
)
_VERSION = re.compile(r"(?i)v?[\d._-]+|old|new|final|copy|backup")


class DownloadName(NamedTuple):
    """The parts of the name that a course site gives an upload in a class's download."""

    site: str
    name: str
    """The student or group, as the site writes it. Blackboard puts the assignment's title first."""
    number: str
    """The site's number for the student or group. Moodle gives a new one for each assignment."""
    file: str | None
    """The file's original name. It is "" for a folder of files, and None for a site's text."""
    late: bool = False
    order: int = 0
    """Canvas's number for the upload, which is higher for later uploads."""
    time: datetime | None = None
    """When the upload was handed in, with no time zone. None if the name has no readable time."""


def _moodle(found: re.Match[str]) -> DownloadName:
    file = found["file"] if found["kind"] == "file" else None
    return DownloadName("moodle", found["name"], found["number"] or "", file)


def _canvas(found: re.Match[str]) -> DownloadName:
    late, order = bool(found["late"]), int(found["upload"] or 0)
    return DownloadName("canvas", found["name"] or "", found["number"], found["file"], late, order)


def _blackboard(found: re.Match[str]) -> DownloadName:
    upload = DownloadName("blackboard", found["name"], "", found["file"])
    with suppress(ValueError):
        return upload._replace(time=datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S"))
    return upload


def _brightspace(found: re.Match[str]) -> DownloadName:
    upload = DownloadName("brightspace", found["name"], found["number"], found["file"] or "")
    if not (at := _BRIGHTSPACE_TIME.fullmatch(found["time"])):
        return upload
    hour, day = int(at["hour"]), int(at["day"] or at["first"] or 0)
    if at["half"]:
        hour = hour % 12 + 12 * (at["half"].lower() == "pm")
    with suppress(ValueError):
        month = MONTHS.index(at["month"].lower()) + 1
        return upload._replace(time=datetime(int(at["year"]), month, day, hour, int(at["minute"])))
    return upload


_READERS = {
    _MOODLE: _moodle,
    _CANVAS: _canvas,
    _BLACKBOARD: _blackboard,
    _BRIGHTSPACE: _brightspace,
}


def read_upload(name: str) -> DownloadName | None:
    """Split the name that a course site gave an upload into its parts, or return None.

    If several sites fit, the one whose part of the name ends first is trusted. The rest is the
    student's own file name, which may look like anything.
    """
    patterns = _READERS if len(name) <= LONGEST_PATH else ()  # a huge name could take very long
    fitting = (found for pattern in patterns if (found := pattern.fullmatch(name)))
    found = max(fitting, key=lambda found: len(found["file"] or ""), default=None)
    return found and _READERS[found.re](found)


def are_uploads(names: Collection[str]) -> bool:
    """Return whether a folder with these names in it is a course site's download.

    One Moodle name is enough, and so is Gradescope's index. For the other sites most names must
    fit, since one of a bot's own files may fit by chance.
    """
    own = [name for name in names if read_upload(name) or not junk.is_paperwork(name)]
    most_fit = 2 * len([*filter(read_upload, own)]) > len(own)
    return most_fit or GRADESCOPE_INDEX in names or any(map(_MOODLE.fullmatch, own))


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
        if GRADESCOPE_INDEX in tops or (len(uploads) > 1 and are_uploads(tops)):
            return True
        folders = {path.partition("/")[0] for path in rests if "/" in path}
        if len(folders) > 1:
            prefix = assignment_prefix(folders)
            accounts = [name.removeprefix(prefix) for name in folders if name.startswith(prefix)]
            return bool(prefix) and sum(not _VERSION.fullmatch(name) for name in accounts) > 2
        rests = [path.partition("/")[2] for path in rests if "/" in path]
    return False
