"""Recognising files that are not bots: what editors and tools leave behind, and paperwork."""

import fnmatch
import re


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns.split())), re.IGNORECASE)


_JUNK = _any_of("""
    __MACOSX .DS_Store ._* Thumbs.db desktop.ini *:Zone.Identifier
    __pycache__ *.pyc .ipynb_checkpoints .*_cache .hypothesis .tox .venv *.egg-info
    *~ ~$* .*.sw? #*# .#* *.bak *.orig .idea .vscode
    .git .gitignore .gitattributes .gitkeep .hg .svn .arena-import
""")
_PAPERWORK = _any_of("""
    .* readme licen[cs]e copying notice makefile __init__.py conftest.py node_modules
    readme.* *.md *.rst *.txt *.html *.csv *.json *.toml *.yaml *.yml *.ini *.cfg *.lock *.log
""")
_MISNAMED = _any_of("*.py.* *.ipynb.* readme.py readme.zip")

FOLDER_MARKERS = ("pyvenv.cfg", "conda-meta", "matches.sqlite")
"""File names that mark their folder as a virtual environment or a league's results."""


def is_junk(name: str) -> bool:
    """Return whether a name is a tool's leftover, such as .DS_Store, to be ignored everywhere."""
    return _JUNK.match(name) is not None or name == "Icon\r"


def is_paperwork(name: str) -> bool:
    """Return whether a name is that of a README, licence, data file or the like, and not a bot.

    Paperwork is ignored beside plugins, but kept inside a plugin, where it may be the bot's data.
    """
    return _PAPERWORK.match(name) is not None and (name[0] == "." or not _MISNAMED.match(name))
