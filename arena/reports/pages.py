"""Filling a template into one page that holds all it needs and may fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from arena.reports import bot_wording, figures, names, wording
from arena.text import counted, listing, printable


def _shown(value: object) -> object:
    return printable(value, lines=True) if type(value) is str else value


@cache
def environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.reports"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, wording=wording, counted=counted, listing=listing)
    environment.globals.update(bot_wording=bot_wording, names=names)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _assets(assets: Sequence[str]) -> str:
    folder = files("arena.reports") / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in assets)


def render_page(
    template: str, styles: Sequence[str], scripts: Sequence[str], **context: object
) -> str:
    """The page's policy lets only these scripts run, as a second line behind the escaping."""
    script = _assets(scripts)
    return (
        environment()
        .get_template(template)
        .render(
            style=Markup(_assets(styles)),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **context,
        )
    )
