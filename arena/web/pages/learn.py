"""The manual's pages for contestants, so that a browser is all that they need."""

import re
from functools import cache
from itertools import pairwise

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from arena.web.manual import PAGES, file_of

routes = Blueprint("learn", __name__, url_prefix="/learn")
_CHIPS = {
    "first-bot": "Tutorial",
    "rules": "Rules",
    "bots": "Bot reference",
    "languages": "Other languages",
    "tutorial": "On your own machine",
}
_LINK = re.compile(r"(?:(?P<page>[\w-]+)\.md)?(?P<anchor>#.*)?")


@routes.get("/")
@routes.get("/<name>")
def page(name: str = "") -> ResponseReturnValue:
    if not name:
        return redirect(url_for("learn.page", name=PAGES[0]))
    title, html = _page(name) if file_of(name) else abort(404)
    return render_template("learn.html", name=name, title=title, html=html, chips=_CHIPS)


@cache
def _page(name: str) -> tuple[str, Markup]:
    text = _text_of(name)
    return text.partition("\n")[0].lstrip("# "), _rendered(text, name, "")


@cache
def rules_of(title: str) -> Markup | None:
    """Return the section of the rules on the game with this title, for the start page, or None."""
    section = _text_of("rules").partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    return _rendered(section, "rules", "learn/") if section else None


def _text_of(name: str) -> str:
    return path.read_text("utf-8") if (path := file_of(name)) else ""


def _rendered(text: str, name: str, folder: str) -> Markup:
    """Render Markdown from the page `name`. `folder` leads from where it is shown to the manual."""
    markdown = MarkdownIt("js-default")
    tokens = markdown.parse(text)
    for token, following in pairwise(tokens):
        if token.type == "heading_open" and not folder:  # the anchors that GitHub gives
            words = re.sub(r"[^\w -]", "", following.content.lower())
            token.attrSet("id", words.replace(" ", "-"))
        following.children = following.children and _with_links(following.children, name, folder)
    html = markdown.renderer.render(tokens, markdown.options, {})
    scrolls = '<div class="scrolls" tabindex="0" role="group" aria-label="Table">'
    return Markup(
        html.replace("<table>", f"{scrolls}<table>").replace("</table>", "</table></div>")
    )


def _with_links(inline: list[Token], name: str, folder: str) -> list[Token]:
    """Point a paragraph's links at the site. A link to anything that it lacks becomes text."""
    kept, is_text = [], False
    for token in inline:
        if token.type == "link_open":
            found = _LINK.fullmatch(str(token.attrGet("href")))
            is_text = not found or (found["page"] or name) not in PAGES
            if found:
                token.attrSet("href", f"{folder}{found['page'] or name}{found['anchor'] or ''}")
        if token.type != "image" and not (is_text and token.type in ("link_open", "link_close")):
            kept.append(token)
    return kept
