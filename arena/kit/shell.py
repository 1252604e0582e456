"""Text for the person at the terminal."""

import os
import shlex
import subprocess

from arena.text import printable


def show(text: str) -> None:
    """On standard output, at once. It may hold other people's words."""
    print(printable(text, lines=True), flush=True)


def command_line(*words: object) -> str:
    """Quoted, to be pasted."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)
