"""Reading the output of a bot's program that has crashed, for the error and for its likely cure."""

import re
from pathlib import Path

from arena.hosting.wire import Spec
from arena.plugins.languages import HAND_IN_SOURCE

_HEAP_IS_FULL = re.compile(r"OutOfMemory(Error|Exception)|heap out of memory")
_CANNOT_FORK = re.compile(r"(?i)can(not|'t) fork|fork: (operation not permitted|permission denied)")
_USE_EXEC = (
    "A bot cannot start a second process. In a start script, run nothing but the program, "
    "and put `exec` before it, as in `exec node bot.js`."
)
_BUILD_TOOLS = ("cargo", "make", "cmake", "gcc", "g++", "rustc", "javac", "mvn", "gradle")
_ADVICE = {
    r"Exec format error|cannot execute binary|`GLIBC\S* not found|UnsupportedClassVersion": (
        f"It was compiled for another machine. {HAND_IN_SOURCE}"
    ),
    r"Could not find or load main class": (
        "Its `command` must name the class together with any package, as in `java dice.Bot`."
    ),
    r"with SIG(SEGV|BUS)": "Look for an index out of range, a bad pointer or endless recursion.",
}
# Java and Rust give the error first, and then lines that are of less use.
_JAVA_ERROR = re.compile(r'Exception in thread "[^"\n]*" (.*)(?:\n\s+at \S+/.*)*(?:\n\s+(at .*))?')
_RUST_PANIC = re.compile(r"(panicked at .*)(?:\n(?!note:)(.*))?")


def heap_was_full(output: str) -> bool:
    """Return whether a program's runtime says that it ran out of memory."""
    return _HEAP_IS_FULL.search(output) is not None


def advice(spec: Spec, how_it_ended: str, output: str) -> str:
    """Return what to do about a crash, with a space in front, or "" if its cause is not known."""
    if (tool := Path(spec.plugin.command[0]).name) in _BUILD_TOOLS:
        return f" Run {tool} in `build`, and have `command` start the program that it makes."
    if spec.confined and _CANNOT_FORK.search(output):
        return f" {_USE_EXEC}"
    signs = f"{how_it_ended}\n{output}"
    return next((f" {cure}" for sign, cure in _ADVICE.items() if re.search(sign, signs)), "")


def error_in(output: str) -> str:
    """Return the error at the end of a program's output as one line, or else its last line."""
    if found := _JAVA_ERROR.findall(output) or _RUST_PANIC.findall(output):
        return " ".join(filter(None, found[-1]))
    lines = [line.strip() for line in output.splitlines()]
    return next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
