"""The `arena` command. Each module in `commands` is one thin command, and imports its work late."""

import importlib
import io
import os
import pkgutil
import signal
import sys
import warnings
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from arena._version import __version__
from arena.cli import commands
from arena.errors import ArenaError
from arena.text import printable

INTERRUPTED = 130


class _PlainSwitches:
    """Keeps the help from showing a type beside a switch, as if it took a value."""

    def get_params(self, ctx: Any) -> list[Any]:
        params: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = ""
        return params


class _Command(_PlainSwitches, TyperCommand):
    pass


class _Group(_PlainSwitches, TyperGroup):
    pass


def _show_version(asked: bool) -> None:
    if asked:
        print(f"arena {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Bot competitions for dice games. To begin: arena init my-league"""


def make_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command(found.name, cls=_Command, rich_help_panel=module.AUDIENCE)(module.command)
    return app


def tell(message: object) -> None:
    """Progress, warnings and errors go to standard error, and may hold other people's text."""
    print(printable(str(message), lines=True), file=sys.stderr, flush=True)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # end as cleanly as on Ctrl-C
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin on the bots' cores
    warnings.showwarning = lambda message, *_, **__: tell(message)
    try:
        make_app()(prog_name="arena")
    except ArenaError as error:
        tell(error)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:  # as in `arena export DIR | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        tell(f"Cannot use {error.filename}: {error.strerror}." if error.filename else error)
        sys.exit(1)
