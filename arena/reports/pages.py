"""Rendering a template into a self-contained HTML page that is not allowed to fetch anything."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from arena.reports import bot_wording, figures, names, wording
from arena.text import counted, listing, printable


def _printable_value(value: object) -> object:
    """Make control characters harmless in each plain string that a template prints."""
    return printable(value, lines=True) if type(value) is str else value


@cache
def environment() -> jinja2.Environment:
    """Return the Jinja environment of the report templates, with escaping and shared helpers."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.reports"),
        autoescape=True,
        finalize=_printable_value,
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
    """Render a template into one HTML page, with the named style sheets and scripts inlined.

    The page's content security policy lets only these scripts run, in case escaping ever fails.
    """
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
