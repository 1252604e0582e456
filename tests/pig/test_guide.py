"""The code in docs/games.md is Pig's own, so it is code that runs."""

import re
from pathlib import Path

HERE = Path(__file__).parent


def test_the_guide_quotes_the_package():
    guide = (HERE.parents[1] / "docs" / "games.md").read_text(encoding="utf-8")
    files = [HERE / "pyproject.toml", *HERE.glob("arena_pig/*.py")]
    package = "".join(file.read_text(encoding="utf-8") for file in files)
    blocks = re.findall(r"```(?:python|toml)\n(.*?)```", guide, re.DOTALL)
    assert blocks
    assert [block for block in blocks if block not in package] == []
