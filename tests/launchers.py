"""Two quicker ways for tests to start a bot. tests/conftest.py chooses between them.

Both stand behind the `Launcher` protocol, so the executor, the referee and the messages on the wire
are always the real ones. Worker processes and subprocess commands use neither.
"""

import contextlib
import io
import os
import sys
from pathlib import Path
from typing import ClassVar

from arena.games.registry import find_game
from arena.hosting import wire
from arena.hosting.host import request_decoder
from arena.hosting.player import RequestHandler
from arena.hosting.protocols import ProcessUsage
from arena.plugins.generators import Switch
from arena.plugins.loader import LoadError, check_params, load_bots

NOT_BOTS = (sys.prefix, sys.base_prefix, str(Path(__file__).parent.parent / "arena"))


class NoProcesses:
    """A launcher that runs Python bots inside the test's own process.

    There is no sandbox, nothing stops a bot that hangs, and the global random generators are not
    seeded for each match. A bot may raise, print, and crash by calling `os._exit`.
    """

    def launch(self, spec, log):
        assert spec.plugin.kind != "program", "a program needs a real host"
        return PretendProcess(spec, log)

    def capacity(self):
        return 2000

    def close(self):
        pass


class PretendProcess:
    """Answers each message at once, as `arena.hosting.host.serve` does in a real host."""

    def __init__(self, spec, log):
        self._spec, self._log = spec, log
        self._handler = self._exit_status = None
        self._marker = [wire.BETWEEN_MOVES]
        self._reply = b""

    def send(self, data):
        _, exchange, _ = wire.HEADER.unpack_from(data)
        with self._as_the_bot():
            if self._handler:
                request = request_decoder(self._spec.game)(data[wire.HEADER.size :])
                reply = self._handler.answer(request)
            else:
                reply = self._load() if exchange else wire.Started()
        self._reply = wire.framed(exchange, reply) if self._exit_status is None else b""

    def _load(self):
        spec, folder = self._spec, Path(self._spec.folder)
        try:
            with forgetting_bots():
                bots = load_bots(spec.plugin, folder)
            if not (kind := bots.get(spec.game)):
                return wire.Ready(list(bots))
            check_params(kind, spec.params)
        except LoadError as error:
            return wire.GaveUp("error", str(error), public=error.public)
        game = find_game(spec.game)
        self._handler = handler = RequestHandler(
            kind, spec.params, game, spec.limits, folder, Switch(), self._marker
        )
        return wire.Ready(list(bots), handler.observes, handler.finishes)

    @contextlib.contextmanager
    def _as_the_bot(self):
        before = sys.stdout, sys.stderr, os._exit
        sys.stdout = sys.stderr = printed = io.StringIO()
        os._exit = self._exit
        try:
            yield
        finally:
            sys.stdout, sys.stderr, os._exit = before
        if text := printed.getvalue():
            self._log(text.encode(errors="backslashreplace"))

    def _exit(self, status):
        self._exit_status = status
        raise MemoryError  # the one error at which the handler leaves its other matches unplayed

    def receive(self, seconds):
        reply, self._reply = self._reply, b""
        return reply

    def marker(self):
        return self._marker[0]

    def cpu(self):
        return 0.0

    def usage(self):
        return ProcessUsage(memory=20 << 20, threads=1, runnable=False)

    def stop(self):
        return self._exit_status or 0

    def pause(self):
        pass

    dump_stack = release = pause


@contextlib.contextmanager
def forgetting_bots():
    """Undo the import of any bot's modules, so that two bots can each have their own `helper`."""
    path, known = sys.path[:], set(sys.modules)
    try:
        yield
    finally:
        sys.path[:] = path
        for name in set(sys.modules) - known:
            file = getattr(sys.modules[name], "__file__", None)
            if file and not file.startswith(NOT_BOTS):
                del sys.modules[name]


if sys.platform == "linux":
    from arena.hosting.linux.launcher import ForkLauncher

    class SharedTemplates(ForkLauncher):
        """Starts real, confined hosts, from templates that stay up from one test to the next.

        A template takes longer to start than most tests take to play.
        """

        templates: ClassVar[dict] = {}

        def __init__(self):
            super().__init__()
            self._templates, self._launched = self.templates, []

        def launch(self, spec, log):
            self._launched.append(super().launch(spec, log))
            return self._launched[-1]

        def close(self):
            while self._launched:
                process = self._launched.pop()
                if process._folder in process._template.folders:  # it has not been stopped
                    process._template.ask(process._pid, [])
                    process._template.folders.remove(process._folder)

else:
    from arena.hosting.portable import SpawnLauncher as SharedTemplates  # noqa: F401
