"""Who handed in each upload of a course site's download. Each site has one small reader."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from typing import NamedTuple

import msgspec
import yaml

from arena.classroom.items import Item
from arena.classroom.people import Person, keys_of
from arena.errors import UsageError
from arena.files.decoding import decode
from arena.submissions.download_names import GRADESCOPE_INDEX, DownloadName, read_upload
from arena.submissions.files import UnusableSubmission
from arena.text import printable


class Upload(NamedTuple):
    """One file or folder of a download, with what its site says about it."""

    item: Item
    parts: DownloadName
    owner: str
    """A value that is equal for all the uploads of one student or group."""
    authors: tuple[Person, ...]
    """The people that the site names. Most sites name a group just as if it were a person."""
    team: str = ""
    """The group's name, if the site gives it beside its authors'."""


_Named = Sequence[tuple[Item, DownloadName]]
_Reader = Callable[[_Named, Collection[str]], Iterator[Upload]]


def uploads_among(items: Sequence[Item], accounts: Collection[str]) -> list[Upload]:
    """Return those of a download's items that are uploads. `accounts` are the known usernames."""
    by_site: dict[str, list[tuple[Item, DownloadName]]] = defaultdict(list)
    for item in items:
        if item.name == GRADESCOPE_INDEX:
            return list(_gradescope(item, items))
        if parts := read_upload(item.name):
            by_site[parts.site].append((item, parts))
    return [each for site, named in by_site.items() for each in _READERS[site](named, accounts)]


def person_in(parts: DownloadName) -> Person:
    """Return the person whose name and number stand in an upload's name."""
    return Person(printable(parts.name), keys_of([parts.site], parts.number))


def _by_name_and_number(named: _Named, accounts: Collection[str]) -> Iterator[Upload]:
    """Read Moodle's or Canvas's uploads, whose names say all that those sites tell."""
    for item, parts in named:
        yield Upload(item, parts, f"{parts.name}/{parts.number}", (person_in(parts),))


def _blackboard(named: _Named, accounts: Collection[str]) -> Iterator[Upload]:
    """Read Blackboard's uploads. Each attempt has a receipt, which gives the student's name."""
    receipts = {parts.name: item for item, parts in named if parts.file is None}
    starts = {parts.name for _, parts in named}
    title = commonprefix([*starts]).rpartition("_")[0]  # noqa: RUF071 these are no paths
    people = {}
    for start in starts:
        # Both the title and the username may have a _ in them, so trust a username that is known.
        name, username = _receipt(receipts[start]) if start in receipts else ("", "")
        endings = (start[each.end() :] for each in re.finditer("_", start))
        known = (each for each in endings if each == username or each.casefold() in accounts)
        username = next(known, start.removeprefix(f"{title}_"))
        people[start] = Person(printable(name or username), keys_of(["account"], username))
    for item, parts in named:
        yield Upload(item, parts, parts.name, (people[parts.name],))


def _receipt(item: Item) -> tuple[str, str]:
    """Return the name and the username in a receipt's first line, 'Name: Ann Lee (alee)'."""
    with suppress(UnusableSubmission, UnicodeError, ValueError):
        (file,) = item.read().values()
        first = decode(file.data).text.partition("\n")[0][:500].strip()
        if found := re.fullmatch(r"[^:]+: *(.+) \((.+)\)", first):
            return " ".join(reversed(found[1].split(", ", 1))), found[2]
    return "", ""


def _brightspace(named: _Named, accounts: Collection[str]) -> Iterator[Upload]:
    """Read Brightspace's uploads. A username or a group's name may stand before the student's."""
    for item, parts in named:
        if parts.time is None:
            raise UsageError(
                printable(
                    f"Arena cannot read the date in {item.name!r}, and so cannot tell which "
                    "attempt is the last. Set Brightspace's language to English, and download "
                    "again."
                )
            )
        before, _, name = printable(parts.name).rpartition(" - ")
        if before and before.casefold() not in accounts:
            yield Upload(item, parts, parts.number, (Person(name),), team=before)
        else:
            keys = keys_of(["brightspace"], parts.number) | keys_of(["label"], before)
            yield Upload(item, parts, parts.number, (Person(name, keys),))


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter] = []
    created_at: str = ""


def _gradescope(index: Item, items: Sequence[Item]) -> Iterator[Upload]:
    """Read Gradescope's uploads, whose folders are only numbered. Its index has the rest."""
    try:
        (file,) = index.read().values()
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # which leaves ids as text
        listed = msgspec.convert(yaml.load(file.data, loader), dict[str, _Submission])
        times = {
            name: datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", each.created_at))
            for name, each in listed.items()
            if each.created_at
        }
    except (UnusableSubmission, ValueError, yaml.YAMLError) as error:
        why = " ".join(str(error).split())[:200]
        said = f"{GRADESCOPE_INDEX} is unreadable ({why}). Export the submissions again."
        raise UsageError(printable(said)) from None
    for item in items:
        if (submission := listed.get(item.name)) and submission.submitters:
            authors = tuple(
                Person(
                    printable(each.name),
                    keys_of(["id", "label"], each.sid) | keys_of(["mail"], each.email),
                )
                for each in submission.submitters
            )
            parts = DownloadName("gradescope", "", "", "", time=times.get(item.name))
            yield Upload(item, parts, item.name, authors)


_READERS: dict[str, _Reader] = {
    "moodle": _by_name_and_number,
    "canvas": _by_name_and_number,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
}
