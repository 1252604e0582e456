"""Reading an entry's requirements.txt, to say which of its lines this machine does not meet.

Arena installs nothing for a bot, since installing a package would run a stranger's code.
"""

import re

from arena.hosting.libraries import installed_versions
from arena.submissions.files import Files
from arena.text import listing, printable, shorten

_MOST_BYTES = 64 << 10
_MOST_NAMED = 12


def unmet_requirements(files: Files) -> str:
    """Return a sentence on the lines of requirements.txt that are not installed, or ""."""
    paths = (path for path in files if path.rpartition("/")[2].lower() == "requirements.txt")
    if (path := min(paths, key=len, default=None)) is None:
        return ""
    from arena.files.decoding import decode  # slow to import

    try:
        text = decode(files[path].data[:_MOST_BYTES]).text
    except UnicodeError:
        return "Its requirements.txt is damaged, so Arena cannot tell what is installed."
    # Leave out comments, and options such as --hash and --index-url.
    lines = (re.sub(r"(^|\s)(#|--|-[ifc] ).*|\\$", "", line).strip() for line in text.split("\n"))
    unmet = [said for line in lines if line and (said := _if_unmet(line))]
    if not unmet:
        return ""
    if len(unmet) > _MOST_NAMED:
        unmet[_MOST_NAMED:] = [f"{len(unmet) - _MOST_NAMED} more"]
    return printable(
        f"These lines of its requirements.txt are not installed here: {listing(unmet)}. Arena "
        "installs nothing for a bot, so do without them or ask the organiser to install them."
    )


def _if_unmet(line: str) -> str:
    """Return a line as a message shows it if that requirement is not met, and otherwise ""."""
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    shown = f"'{shorten(line, 60)}'"
    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return ""
        version = installed_versions().get(canonicalize_name(wanted.name))
        if version is None:
            return shown
        is_met = wanted.specifier.contains(version, prereleases=True)
    except (ValueError, KeyError, RecursionError):
        return shown  # it is a path or an address, which only pip can follow
    return "" if is_met else f"{shown} (version {version} is)"
