"""Making a program that was packed on Windows fit to start."""

import codecs
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from arena.submissions.files import File, Files, encoded, suffix

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_BINARIES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\2")
_STARTED = re.compile(
    rb"""(?m)(?:^|&&|;)[ \t]*(?:exec +)?((?:source|\.|\w*sh) +)?((?:"[^"\n]*"|\S)+)"""
)


def _is_shell(path: str, data: bytes) -> bool:
    return suffix(path) == ".sh" or re.match(rb"#![^\n]*\b(ba|da|z|k)?sh\b", data) is not None


def with_slashes(command: Sequence[str], files: Files) -> tuple[str, ...]:
    """The command, with / in each word that is the path of one of its files."""
    words = ((word, word.replace("\\", "/")) for word in command)
    return tuple(path if posixpath.normpath(path) in files else word for word, path in words)


def _mended(data: bytes, *, shell: bool, by_itself: bool) -> bytes:
    """As it was, unless it could not start so. A bot that plays then keeps its fingerprint."""
    plain = data.removeprefix(codecs.BOM_UTF8)
    if data.startswith(_BINARIES) or not (shell or plain.startswith(b"#!")):
        return data
    lines = plain.split(b"\n")
    if (by_itself and lines[0].endswith(b"\r")) or (shell and any(map(_ends_badly, lines))):
        plain = plain.replace(b"\r\n", b"\n")
    return b"#!/bin/sh\n" + plain if by_itself and not plain.startswith(b"#!") else plain


def _ends_badly(line: bytes) -> bool:
    return line.endswith(b"\r") and not (line.startswith(b"#") or line.endswith(b'"$@"\r'))


def startable(given: Files, command: Sequence[str]) -> Files:
    """With lost execute bits back, and LF in each script that the system or a shell must read."""
    files = dict(given)
    own = command[0].removeprefix("./") if "/" in command[0] else None
    words = map(posixpath.normpath, command[1:] if command[0] in _SHELLS else ())
    script = next((path for path in words if path in files), None)
    unreached = defaultdict(list)
    for path in files.keys() - {own, script}:
        unreached[encoded(posixpath.basename(path))].append(path)
    started = [(path, path == own) for path in (own, script) if path]
    for path, by_itself in started:
        data = files[path].data
        shell = path == script or _is_shell(path, data.removeprefix(codecs.BOM_UTF8))
        files[path] = files[path]._replace(data=_mended(data, shell=shell, by_itself=by_itself))
        for reader, word in _STARTED.findall(data) if shell else ():
            found = unreached.pop(word.strip(b"\"'").rpartition(b"/")[2], ())
            started += [(each, not reader) for each in found]
    return {
        path: File(data, executable or path == own or data.startswith((b"#!", *_BINARIES)))
        for path, (data, executable) in files.items()
    }
