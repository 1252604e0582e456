"""The `arena` command line: its entry point, and how errors become exit statuses.

Each module in `commands` is one thin command. A command imports the code that does its work only
when it runs, so that `arena` starts quickly.
"""

import atexit
import gc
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
"""The exit status after Ctrl-C: 128 plus the number of SIGINT, as shells report it."""


class _PlainSwitches:
    """A mixin that stops --help from showing a type beside a flag, as if the flag took a value."""

    def get_params(self, ctx: Any) -> list[Any]:
        params: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = ""
        return params


class _Command(_PlainSwitches, TyperCommand):
    """A subcommand whose --help shows no type beside its flags."""


class _Group(_PlainSwitches, TyperGroup):
    """The top-level `arena` command, whose --help shows no type beside its flags."""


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
    """Run bot competitions for dice games. To begin: arena init my-league"""


def make_app() -> typer.Typer:
    """Build the Typer app, with one subcommand for each module in `commands`."""
    app = typer.Typer(
        cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command(found.name, cls=_Command, rich_help_panel=module.AUDIENCE)(module.command)
    return app


def tell(message: object) -> None:
    """Print progress, a warning or an error to standard error.

    The message may quote a bot or a contestant, so it is first made safe for a terminal.
    """
    print(printable(str(message), lines=True), file=sys.stderr, flush=True)


def main() -> None:
    """Run the `arena` command, and turn an expected error into a message and an exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # end as cleanly as on Ctrl-C
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin on the bots' cores
    # The libraries' objects live as long as the command, so scanning them for garbage is wasted.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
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
