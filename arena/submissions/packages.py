"""Installed bots: `arena.bots` entry points, listed and copied without being imported."""

import importlib.util
import re
from collections.abc import Set
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from arena.submissions.files import FileCollector, UnusableSubmission, quoted
from arena.submissions.folders import read_file, read_folder
from arena.submissions.layout import Shape

ENTRY_POINT_GROUP = "arena.bots"


@dataclass(frozen=True, order=True)
class Installed:
    """A bot that an installed distribution offers through an `arena.bots` entry point."""

    name: str
    distribution: str
    version: str
    target: str
    """What the entry point refers to, as `module` or `module:attribute`."""

    @property
    def full_name(self) -> str:
        return f"{self.distribution}/{self.name}"


def installed_bots() -> list[Installed]:
    """Return the bots of all installed distributions, sorted, without importing any."""
    return sorted(
        {
            Installed(
                entry.name,
                str(entry.dist.name) if entry.dist else "unknown",
                str(entry.dist.version) if entry.dist else "",
                re.sub(r"\s|\[.*", "", entry.value),
            )
            for entry in entry_points(group=ENTRY_POINT_GROUP)
        }
    )


def shape_of_package(bot: Installed, private: Set[Path]) -> Shape:
    """Read an installed bot's whole top-level package or module, and return its files to copy."""
    top = re.split("[.:]", bot.target)[0]
    if not re.fullmatch(r"\w+(\.\w+)*(:\w+(\.\w+)*)?", bot.target) or top == "arena":
        raise UnusableSubmission(
            f"Its entry point is {quoted(bot.target)}. Point it at the bot's own module."
        )
    try:
        spec = importlib.util.find_spec(top)  # imports nothing, since the name has no dot
    except (ImportError, ValueError):
        spec = None
    collector = FileCollector()
    if spec and spec.submodule_search_locations:
        # An editable namespace package also lists a placeholder that is not a folder.
        for folder in filter(Path.is_dir, map(Path, spec.submodule_search_locations)):
            for name, file in read_folder(folder, private).items():
                if f"{top}/{name}" not in collector.files:
                    collector.add(f"{top}/{name}", file)
    elif spec and spec.has_location and spec.origin:
        name = top + "".join(Path(spec.origin).suffixes)
        collector.add(name, read_file(Path(spec.origin), name))
    if not collector.files:
        raise UnusableSubmission(
            f"Its module {quoted(top)} is not among the installed files. "
            f"Mend the entry point, and install {bot.distribution} again."
        )
    return Shape("package", collector.files, bot.target)
