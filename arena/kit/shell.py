"""Printing text safely to the terminal, and quoting commands for the user to paste."""

import os
import shlex
import subprocess

from arena.text import printable


def show(text: str) -> None:
    """Print text to standard output at once, made safe for a terminal since it may quote a bot."""
    print(printable(text, lines=True), flush=True)


def command_line(*words: object) -> str:
    """Join the words into a command, quoted so that it can be pasted into this system's shell."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)
