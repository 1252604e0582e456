"""The pages of the manual that a site shows its contestants, and where their text is."""

from pathlib import Path

PAGES = (
    *("first-bot", "rules", "bots", "languages", "tutorial"),
    *("submissions", "check-and-compare", "api", "lab", "experts", "glossary"),
)
"""The names of the files in docs/. pyproject.toml must put each of them into the wheel."""
_IN_A_WHEEL = Path(__file__).parent


def file_of(page: str) -> Path | None:
    """Return a page's file. An installed package has its own copy, and a clone has the original."""
    places = _IN_A_WHEEL / f"{page}.md", _IN_A_WHEEL.parents[1] / "docs" / f"{page}.md"
    return next(filter(Path.is_file, places), None) if page in PAGES else None
