"""The fenced blocks of a docs page."""

import re

from tests.support import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language=r"\w+"):
    """Each as (language, text)."""
    return re.findall(rf"^```({language})\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
