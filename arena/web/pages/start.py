"""What a newcomer reads first: the start page, the rules, and the starter kit."""

import io
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

from flask import Blueprint, abort, render_template, send_file
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.contest.records.uploads import BYTES_A_DAY
from arena.games.registry import find_game
from arena.hosting.paths import import_path
from arena.submissions.files import MOST_BYTES
from arena.web.pages.access import site, site_address
from arena.web.starter_kit import starter_kit

routes = Blueprint("start", __name__)
_PACKAGE = Path(__file__).parents[2]
# An installed package has its own copy of docs/rules.md. A clone has only the original.
_RULES = _PACKAGE / "web" / "rules.md", _PACKAGE.parent / "docs" / "rules.md"


@cache
def _libraries() -> list[str]:
    found = metadata.distributions(path=list(import_path()))
    return sorted({f"{each.name} {each.version}" for each in found}, key=str.casefold)


@cache
def _rules_of(title: str) -> Markup | None:
    """Return the section of docs/rules.md on the game with this title, as HTML, or None."""
    text = next((path.read_text("utf-8") for path in _RULES if path.is_file()), "")
    section = text.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    markdown = MarkdownIt("js-default").disable(["link", "image"])
    return Markup(markdown.render(section)) if section else None


@routes.get("/")
def page() -> ResponseReturnValue:
    return render_template(
        "start.html",
        game=find_game,
        rules_of=_rules_of,
        libraries=_libraries(),
        python=platform.python_version(),
        most_mb=MOST_BYTES >> 20,
        allowance_mb=BYTES_A_DAY >> 20,
        own_bots=site().contest.own_bots,
    )


@routes.get("/starter.zip")
def kit() -> ResponseReturnValue:
    """Send the starter kit as a zip."""
    league = site().league
    if league.starter and not league.starter.path.exists():
        abort(404, "The starter that the config names is missing. Tell the organiser.")
    packed = io.BytesIO(starter_kit(league, site_address()))
    return send_file(packed, as_attachment=True, download_name=f"{league.name}-starter.zip")
