"""Explaining why a build failed, to the entry's author or to the organiser."""

import re
from itertools import takewhile

from arena.hosting.build_job import BuildLimits, Job, Limit, Outcome
from arena.hosting.missing import MissingRuntime
from arena.hosting.watch import HostLost
from arena.plugins.languages import Language
from arena.text import shorten

_PUBLIC = "It does not build."
_LINES_SHOWN = 12
_ERROR = re.compile(r"(?i)error(\[\w+\])?: |undefined (reference|symbol)|\*\*\* |not found|cannot ")
_REMARK = re.compile(r"\b(warning|note): ")
_PLACE = re.compile(r"(?<![^\s(])(?:\./)?([^\s:/()][^\s:()]{0,200}\.\w+):\d+")
"""Matches a relative path with a line number. The toolchain's own files have absolute paths."""
_PLACE_IN_THE_TOOLCHAIN = re.compile(r"^/\S+:\d+: ")
_HINTS = {
    r"(?i)offline|no matching package|as a dependency|resolve host|network is unreachable": (
        "A build has no network, so it can use no package that is not in the entry."
    ),
    r"(?i)permission denied|operation not permitted": (
        "A build can read only the entry's own files and the toolchain, and cannot make links."
    ),
}


class BuildFailed(HostLost):
    """An entry's source does not build, and its author is the one who can mend that."""

    def __init__(self, why: str, output: str = "", public: str = _PUBLIC) -> None:
        super().__init__("error", f"{_PUBLIC} {why}", public=public)
        self.why = why
        self.output = output
        """All that the build printed."""
        self.excerpt = "\n".join(_from_first_error(output)[:_LINES_SHOWN])


def failure_of(job: Job, outcome: Outcome) -> BuildFailed:
    """Return the error for a build that failed or exceeded a limit."""
    if outcome.exceeded:
        return over_the_limit(outcome.exceeded, job.limits, outcome.output)
    why = _first_error(outcome.output) or f"Its build ended with status {outcome.status}."
    hints = (hint for sign, hint in _HINTS.items() if job.confined and re.search(sign, why))
    if hint := next(hints, ""):
        why = f"{why.rstrip('.')}. {hint}"
    return BuildFailed(why, outcome.output)


def broken_toolchain(language: Language, failure: BuildFailed) -> MissingRuntime:
    """Return the error for a toolchain that cannot build even a correct program."""
    said = (
        f"This machine's {language.tools[0]} cannot build even a correct {language.title} program."
    )
    return MissingRuntime(f"{said} Install {language.install}.", failure.why)


def over_the_limit(limit: Limit, limits: BuildLimits, output: str = "") -> BuildFailed:
    """Return the error for a build that exceeded one of its limits."""
    what = {
        "time": f"took more than {limits.seconds:g} s (`build_seconds`)",
        "memory": f"used more than {limits.memory_mb:,} MB of memory",
        "processes": f"ran more than {limits.processes} processes and threads at once",
        "disk": (
            f"kept more than {limits.disk_mb} MB or {limits.files:,} files, or nested its folders "
            "too deeply"
        ),
        "output": f"printed more than {limits.output_mb} MB",
    }
    why = f"Its build {what[limit]}."
    # Endless errors are the usual cause of too much output, and the first one is the cure.
    first = _first_error(output) if limit == "output" else ""
    return BuildFailed(f"{why} {first}".strip(), output, f"{_PUBLIC} {why}")


def _lines(output: str) -> list[str]:
    return [shorten(line.rstrip(), 300) for line in output.split("\n") if line.strip()]


def _position_of_error(lines: list[str]) -> int:
    """Return the index of the first line that reports an error, or else of the last line."""
    found = (
        at for at, line in enumerate(lines) if _ERROR.search(line) and not _REMARK.search(line)
    )
    return next(found, len(lines) - 1)


def _from_first_error(output: str) -> list[str]:
    """Return the output's lines from a little before its first error, which is the one to mend."""
    lines = _lines(output)
    return lines[max(_position_of_error(lines) - 3, 0) :]


def _first_error(output: str) -> str:
    """Return the first error in a build's output as one line, with its place in the entry."""
    if not (lines := _lines(output)):
        return ""
    at = _position_of_error(lines)
    error = lines[at].strip()
    # Rust gives the place on the next line. Node, and a C++ template, give it on an earlier one.
    earlier = takewhile(lambda line: not _REMARK.search(line), reversed(lines[:at]))
    place = next(filter(None, map(_PLACE.search, [*lines[at : at + 2], *earlier])), None)
    if place is None or place[0] in error:
        return error
    return f"{place[0]}: {_PLACE_IN_THE_TOOLCHAIN.sub('', error)}"
