"""The errors for a compiler or runtime that a bot needs, and that this machine lacks."""

import re

from arena.hosting.runtimes import find_runtime
from arena.hosting.watch import HostLost
from arena.plugins.languages import LANGUAGES, language_built_by
from arena.text import shorten

_HOW_TO_NAME_A_PROGRAM = (
    "Put ./ before a program of your own. Write an installed one in lower case, and without .exe."
)
_TOOLS = ("make", "cmake", *(tool for language in LANGUAGES for tool in language.tools))


class MissingRuntime(HostLost):
    """This machine has no working compiler or runtime for a bot. The bot is not to blame."""

    def __init__(self, needs: str, failure: str = "", public: str = "") -> None:
        detail = f"{needs} The failure was: {failure}" if failure else needs
        super().__init__("error", detail, public=public or needs)
        self.needs = needs
        """What is missing and what to install, for the bot's author and the organiser."""


def not_installed(name: str) -> HostLost:
    """Return the error for a program that a bot needs, and that is not on the PATH.

    It is a MissingRuntime, unless the name is plainly its author's mistake, as `bot.exe` is.
    """
    shown = f"'{shorten(name, 80)}'"
    if re.search(r"\.[A-Za-z]+$", name) or find_runtime(name.lower()):
        return _mistyped(shown, _HOW_TO_NAME_A_PROGRAM)
    # Only swapped or doubled letters count. A looser match would take Haskell's ghc for gcc.
    alike = [tool for tool in _TOOLS if set(tool) == set(name)]
    if alike and name not in alike:
        return _mistyped(shown, f"Did you mean '{alike[0]}'?")
    language = language_built_by(name)
    cure = f"Install {language.install}." if language else "Unless that is a typo, install it."
    missing = f"It needs {{}}, which is not installed on this machine. {cure}"
    is_common = language or re.fullmatch("[a-z]{1,12}3?", name)
    public = missing.format(shown if is_common else "a program")
    return MissingRuntime(missing.format(shown), public=public)


def _mistyped(shown: str, cure: str) -> HostLost:
    """Return the error for a program's name that the author mistyped. The name stays private."""
    said = f"Its bot.yaml runs {{}}, which is not a program here. {cure}"
    return HostLost("error", said.format(shown), public=said.format("something"))
