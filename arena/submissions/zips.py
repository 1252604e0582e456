"""Reading files from a zip, and packing them into one, without touching the disk."""

import io
import posixpath
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from arena.submissions import junk
from arena.submissions.files import (
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    check_entries,
    check_path,
    check_room,
    quoted,
)
from arena.submissions.folders import link_out
from arena.text import shorten

_UTF8_FLAG = 0x800
_ENCRYPTED_FLAG = 0x1
_UNICODE_PATH = 0x7075
_DIRECTORY_RECORD = b"PK\x01\x02"
_AGAIN = "Zip the bot's folder again"

Members = list[tuple[str, zipfile.ZipInfo]]
"""A zip's files, each as (normalised relative path, zipfile's record of it)."""


def write_zip(files: Files) -> bytes:
    """Return a zip of the files. It has no dates, so the same files always give the same zip."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, file in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if file.executable else 0o100644) << 16
            archive.writestr(member, file.data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def read_zip(data: bytes) -> Files:
    """Unpack a zip in memory, leaving out junk.

    Raise UnusableSubmission if it is bad or too big.
    """
    check_entries(data.count(_DIRECTORY_RECORD))  # before zipfile makes an object of each
    with damage_explained(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return read_members(archive, members_of(archive))


@contextmanager
def damage_explained() -> Iterator[None]:
    """Turn any error from reading a zip into an UnusableSubmission that asks for a new zip."""
    try:
        yield
    except UnusableSubmission:
        raise
    except Exception as error:  # zipfile and its codecs raise many types for damaged data
        said = shorten(str(error), 80) or "it ends early"
        raise UnusableSubmission(
            f"It is not a readable zip ({said}). {_AGAIN}.", f"It is not a readable zip. {_AGAIN}."
        ) from None


def _spellings(member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Yield the byte strings that may be a zip member's name in UTF-8, the most reliable first.

    The Unicode path field is parsed here because zipfile reads it only from Python 3.12.
    """
    raw = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
    # The field has a checksum of the plain name, which differs if the file was renamed since.
    current = struct.pack("<BL", 1, zlib.crc32(raw))
    at = 0
    while at + 4 <= len(member.extra):
        kind, size = struct.unpack_from("<HH", member.extra, at)
        field = member.extra[at + 4 : at + 4 + size]
        if kind == _UNICODE_PATH and field.startswith(current) and field != current:
            yield field.removeprefix(current)
        at += 4 + size
    yield raw  # macOS writes UTF-8 without saying so


def _name(member: zipfile.ZipInfo) -> str:
    for spelling in _spellings(member):
        with suppress(UnicodeError):
            return spelling.decode("utf-8")
    return member.orig_filename


def _path(member: zipfile.ZipInfo) -> str:
    name = _name(member).partition("\0")[0]
    return "/".join(part for part in name.replace("\\", "/").split("/") if part != ".")


def members_of(archive: zipfile.ZipFile) -> Members:
    """List a zip's files with their normalised paths, without reading their contents."""
    members = [(_path(member), member) for member in archive.infolist()]
    return [(path, member) for path, member in members if path and not path.endswith("/")]


def _wanted(members: Members) -> Members:
    """Return the members that are not junk or in a tool's folder, refusing any unsafe path."""
    tool_folders = set()
    for path, _ in members:
        parts = path.split("/")
        if ".." in parts or not any(map(junk.is_junk, parts)):
            check_path(path)
            marked = (i for i, part in enumerate(parts) if i and part in junk.FOLDER_MARKERS)
            tool_folders |= {"/".join(parts[:i]) for i in marked}
    return [
        (path, member)
        for path, member in members
        if not any(map(junk.is_junk, parts := path.split("/")))
        and tool_folders.isdisjoint("/".join(parts[:i]) for i in range(1, len(parts)))
    ]


def read_members(archive: zipfile.ZipFile, members: Members) -> Files:
    """Read these members of a zip into memory, leaving out junk. A link becomes a copy."""
    members = _wanted(members)
    check_room(sum(member.file_size for _, member in members))
    collector = FileCollector()
    links = {}
    for path, member in members:
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise UnusableSubmission(f"The zip has a password. {_AGAIN} without one.")
        # zipfile puts no bound on what one read of bzip2 or LZMA data expands to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnusableSubmission(
                f"The zip has an unusual compression method. {_AGAIN} with Deflate."
            )
        mode = member.external_attr >> 16
        if stat.S_IFMT(mode) not in (0, stat.S_IFREG, stat.S_IFLNK):
            raise UnusableSubmission(
                f"{quoted(path)} is a pipe, socket or device, not a file. Remove it."
            )
        with archive.open(member) as stream:  # in pieces, since one read would hold it twice
            shutil.copyfileobj(stream, unpacked := io.BytesIO())
        data = unpacked.getvalue()
        if stat.S_ISLNK(mode):
            links[path] = data.decode("utf-8", "replace")
        else:
            collector.add(path, File(data, bool(mode & stat.S_IXUSR)))
    for path, link in links.items():
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
        if target.split("/")[0] in ("", ".."):
            raise link_out(path)
        if target not in collector.files:
            raise UnusableSubmission(
                f"The link {quoted(path)} leads to no file in the zip. Send a copy instead."
            )
        collector.add(path, collector.files[target])
    return collector.files
