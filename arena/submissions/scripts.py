"""Making a program that was packed on Windows fit to start."""

import codecs
import posixpath
import re
from collections.abc import Sequence

from arena.submissions.files import File, Files, encoded, suffix

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_RUNNABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\2")
_STARTED = re.compile(
    rb"""(?m)(?:^|&&|;)[ \t]*(?:(?:exec|source|\.|\w*sh) +)*((?:"[^"\n]*"|\S)+)"""
)


def _is_shell(path: str, data: bytes) -> bool:
    return suffix(path) == ".sh" or re.match(rb"#![^\n]*\b(ba|da|z|k)?sh\b", data) is not None


def with_slashes(command: Sequence[str], files: Files) -> tuple[str, ...]:
    """The command, with / in each word that is the path of one of its files."""
    words = ((word, word.replace("\\", "/")) for word in command)
    return tuple(path if posixpath.normpath(path) in files else word for word, path in words)


def startable(given: Files, command: Sequence[str]) -> Files:
    """With lost execute bits back, and LF in each script that the system or a shell must read.

    A file that is only given to an interpreter keeps its bytes, and so the bot its fingerprint.
    """
    files = dict(given)
    read_by_shell = command[0] in _SHELLS
    words = command[1:] if read_by_shell else command[:1] if "/" in command[0] else ()
    paths = map(posixpath.normpath, words)
    started = [path for path in paths if path in files][:1]
    for path in started:
        data = files[path].data.removeprefix(codecs.BOM_UTF8)
        first = path == started[0]
        shell = _is_shell(path, data) or (first and read_by_shell)
        if shell or re.match(rb"#![^\n]*\r\n", data):
            data = data.replace(b"\r\n", b"\n")
        if shell and first and not read_by_shell and not data.startswith(_RUNNABLE):
            data = b"#!/bin/sh\n" + data
        if shell or data.startswith(b"#!"):
            files[path] = files[path]._replace(data=data)
        if shell:
            ends = {word.strip(b"\"'").rpartition(b"/")[2] for word in _STARTED.findall(data)}
            more = (name for name in files if encoded(posixpath.basename(name)) in ends)
            started += [name for name in more if name not in started]
    own = command[0].removeprefix("./") if "/" in command[0] else None
    return {
        path: File(data, executable or path == own or data.startswith(_RUNNABLE))
        for path, (data, executable) in files.items()
    }
