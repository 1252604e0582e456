"""The README's bot and commands work, and every link in the docs leads somewhere."""

import re
import shlex

import pytest

from tests.kit.docs import blocks
from tests.support import ROOT, arena

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
def test_its_bot_plays_and_its_commands_run(tmp_path):
    ((_, source),) = blocks("../README.md", "python")
    folder = tmp_path
    for line in blocks("../README.md", "sh")[1][1].replace(" && ", "\n").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            folder = folder.joinpath(*arguments)
            (folder / "bots" / "sceptic.py").write_text(source, encoding="utf-8")
        else:
            arena(*arguments, cwd=folder, input="q\n")
    rows = (folder / "results" / "league" / "rankings.csv").read_text(encoding="utf-8")
    assert re.search(r"(?m)^perudo-2p,\d,sceptic,.*,0$", rows)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), (path, anchor)


def test_it_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
