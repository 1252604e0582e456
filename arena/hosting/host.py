"""The main loop inside a Python bot's process: confine it, load the plugin, answer requests."""

import faulthandler
import functools
import io
import mmap
import operator
import os
import sys
from collections.abc import Callable, MutableSequence
from pathlib import Path
from typing import Any, cast

import msgspec

from arena.games.registry import find_game
from arena.games.values import Faulted
from arena.hosting import audit, wire
from arena.hosting.paths import import_path, library_folders
from arena.hosting.player import RequestHandler
from arena.match.limits import out_of_memory
from arena.plugins.generators import Switch
from arena.plugins.loader import LoadError, check_params, load_bots
from arena.plugins.tracebacks import MOST_DETAIL

MARKER_BYTES = 8
"""The size of the marker: a shared integer that tells the referee which match a host is playing."""


class Channel:
    """The end of the connection to the referee that is inside a bot's process."""

    def __init__(self, reading: int, writing: int) -> None:
        self._read = io.BufferedReader(io.FileIO(reading, "r", closefd=False), 1 << 16).read
        self._write = io.FileIO(writing, "w", closefd=False).write
        self._exchange = 0

    def receive(self) -> bytes:
        """Wait for the referee's next message and return its body. Exit if the referee has gone."""
        header = self._read(wire.HEADER.size)
        if len(header) < wire.HEADER.size:
            os._exit(0)  # the referee has gone
        _, self._exchange, length = wire.HEADER.unpack(header)
        return self._read(length)

    def send(self, message: object) -> None:
        data = wire.framed(self._exchange, message)
        while data:
            data = data[self._write(data) :]


@functools.cache
def request_decoder(game_name: str) -> Callable[[bytes], wire.Request[Any, Any]]:
    """Return a function that decodes the referee's requests, with this game's views and events."""
    game = find_game(game_name)
    events = functools.reduce(operator.or_, (Faulted, *game.event_types))
    return msgspec.msgpack.Decoder(cast(Any, wire.Request)[game.view_type, events]).decode


def serve(channel: Channel, marker_file: int, prepare: Callable[[wire.Spec], None]) -> None:
    """Load the bot that the referee names, and answer the referee's requests until either ends.

    `prepare` applies this system's limits and sandbox, before any of the bot's code runs.
    `marker_file` is shared memory in which the host shows which match it is playing.
    """
    spec = wire.decode_spec(channel.receive())
    folder = Path(spec.folder)
    try:
        marker = cast(
            MutableSequence[int], memoryview(mmap.mmap(marker_file, MARKER_BYTES)).cast("q")
        )
        _set_up_interpreter(folder)
        log = sys.stdout
        prepare(spec)
    except Exception as error:
        channel.send(wire.Started(f"{type(error).__name__}: {error}"))
        return
    channel.send(wire.Started())
    channel.receive()

    def send(message: object) -> None:
        """Flush the bot's output and then send `message`, since the process may be ended next."""
        try:  # noqa: SIM105 (`suppress` would cost as much as a move)
            log.flush()
        except (OSError, ValueError):  # the bot has closed it
            pass
        channel.send(message)

    if spec.audit:
        audit.watch(folder)
    switch = Switch(released=spec.released_generators, lazy=True)
    with switch.installed():
        try:
            bots = load_bots(spec.plugin, folder)
            kind = bots.get(spec.game or "")
            if kind:
                check_params(kind, spec.params)
        except LoadError as error:
            reason = str(error).encode(errors="replace").decode()[:MOST_DETAIL]
            send(wire.GaveUp("error", reason, public=error.public))
            return
        except MemoryError:
            send(wire.GaveUp("memory", out_of_memory(spec.limits)))
            return
        if spec.game is None or kind is None:
            send(wire.Ready(list(bots)))
            channel.receive()
            return

        player = RequestHandler(
            kind, spec.params, find_game(spec.game), spec.limits, folder, switch, marker
        )
        decode = request_decoder(spec.game)
        send(wire.Ready(list(bots), player.observes, player.finishes))
        while True:
            request = channel.receive()
            marker[0] = wire.BETWEEN_MOVES
            reply = player.answer(decode(request))
            if type(reply) is wire.Answer:
                marker[0] = wire.BETWEEN_MOVES
            send(reply)


def _set_up_interpreter(folder: Path) -> None:
    """Set up the import path, working folder and output streams that the bot will see."""
    library_folders()  # cache the result before the import path and working folder change
    sys.path[:] = import_path()
    sys.argv[:] = ["bot"]
    sys.dont_write_bytecode = True
    os.chdir(folder)
    os.environ["HOME"] = str(folder)
    log = io.BufferedWriter(io.FileIO(2, "w", closefd=False))
    sys.stdout = sys.stderr = io.TextIOWrapper(
        log, "utf-8", "backslashreplace", line_buffering=True
    )
    faulthandler.enable(2, all_threads=False)
