"""Rendering a template into a self-contained HTML page that is not allowed to fetch anything."""

import base64
import contextlib
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
import platformdirs
from markupsafe import Markup, escape

from arena.errors import ArenaError
from arena.reports import bot_wording, cup_wording, figures, names, wording
from arena.text import counted, listing, printable


def _printable_value(value: object) -> object:
    """Make control characters harmless in each plain string that a template prints."""
    return printable(value, lines=True) if type(value) is str else value


def _with_code(message: str) -> Markup:
    """Escape a message for a page, and show what it has between backticks as code."""
    escaped = escape(printable(message, lines=True))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escaped)))


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Jinja's cache of compiled templates, in the user's folder for caches.

    Compiling takes far longer than rendering a small report. If the cache fails, only time is lost.
    """

    def __init__(self) -> None:
        # Jinja notices a changed template, but not a change to itself or to the options below.
        stamps = (Path(file).stat().st_mtime_ns for file in (__file__, jinja2.__file__))
        folder = platformdirs.user_cache_dir("dice-arena", appauthor=False, ensure_exists=True)
        super().__init__(folder, "template-{}-{}-%s.cache".format(*stamps))

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with contextlib.suppress(Exception):  # a damaged pickle can raise almost anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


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
    with contextlib.suppress(OSError, RuntimeError):  # the home folder is read-only or unknown
        environment.bytecode_cache = _CompiledTemplates()
    environment.globals.update(figures=figures, wording=wording, counted=counted, listing=listing)
    environment.globals.update(bot_wording=bot_wording, cup_wording=cup_wording, names=names)
    environment.filters["with_code"] = _with_code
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


def remove_if_ours(path: Path, generator: str) -> None:
    """Delete an old page, but only if it has the `generator` tag that shows Arena wrote it."""
    try:
        if path.is_file() and generator.encode() in path.read_bytes()[:2000]:
            path.unlink()
    except OSError as error:
        raise ArenaError(f"Cannot remove the old page {path}: {error.strerror}.") from None
