"""The referee's handle on a bot in another language, which reads and writes lines of JSON."""

import itertools
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from arena.games.registry import find_game
from arena.games.values import plain
from arena.hosting import wire
from arena.hosting.handle import Host
from arena.hosting.protocols import Launcher
from arena.hosting.runtimes import find_runtime
from arena.hosting.seat import Seat
from arena.hosting.watch import HostLost, MissingRuntime
from arena.match.limits import out_of_memory, out_of_time
from arena.plugins.moves import MoveCodes, NotAMove
from arena.text import shorten

_LONGEST_LINE = 1 << 20
_JAVAS_ECHO = re.compile(rb"Picked up JAVA_TOOL_OPTIONS: .*\n")
_HEAP_IS_FULL = re.compile(r"OutOfMemory(Error|Exception)|heap out of memory")
_CANNOT_FORK = re.compile(r"(?i)can(not|'t) fork|fork: (operation not permitted|permission denied)")
_USE_EXEC = (
    " A bot cannot start a second process. In a start script, run nothing but the program, "
    "and put `exec` before it, as in `exec node bot.js`."
)


def _runtime(spec: wire.Spec) -> str:
    """Return the absolute path of the program that a bot's command runs, or raise HostLost."""
    name = spec.plugin.command[0]
    own = name.startswith("./")
    if found := shutil.which(Path(spec.folder, name)) if own else find_runtime(name):
        return str(Path(found).absolute())
    if own:
        missing = "Its bot.yaml runs {}, which is missing or not executable."
        raise HostLost("error", missing.format(name), public=missing.format("a file"))
    missing = "Its bot.yaml needs {0}, which is not installed. Put {0} on the PATH."
    public = missing.format(f"'{name}'" if re.fullmatch("[a-z]{1,12}3?", name) else "a program")
    raise MissingRuntime("error", missing.format(f"'{name}'"), public=public)


class ProgramHost(Host):
    """The referee's handle on a bot that is a separate program, and speaks in lines of JSON.

    It asks for one move at a time, so that the CPU time measured from outside belongs to that move.
    """

    def __init__(self, launcher: Launcher, spec: wire.Spec, log: Callable[[bytes], None]) -> None:
        command = (_runtime(spec), *spec.plugin.command[1:])
        plugin = msgspec.structs.replace(spec.plugin, command=command)
        super().__init__(launcher, msgspec.structs.replace(spec, plugin=plugin), log)
        self._numbers: dict[int, int] = {}
        self._count = itertools.count(1)
        self._closing = b""
        """Lines that tell the program of ended matches, and have yet to be sent."""
        self._answered = False
        self._told_of_an_end = False
        """Whether the program has been told of a match's end since its last answer."""
        self._stray = b""
        """The last line on standard output during this move that was not a JSON answer."""

    def load(self) -> None:
        self.ready = wire.Ready(list(self.spec.plugin.games), observes=True, finishes=True)
        if self.spec.game is not None:
            self._codes = MoveCodes(find_game(self.spec.game))
            self._begin()

    def drop(self, seat: Seat) -> None:
        if seat.seed in self._numbers:
            self._closing += self._line(seat, events=[], over=True)
            del self._numbers[seat.seed]

    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        for seat in seats:
            news = plain(seat.match.news(seat.number))
            self._closing += self._line(seat, events=news, over=True, places=seat.match.result)
            del self._numbers[seat.seed]
        self._process.send(self._closing)
        self._closing = b""
        return wire.Answer([wire.NO_MOVE] * len(seats), [0] * len(seats), {})

    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        answer = wire.Answer([], [], {})
        for index, seat in enumerate(seats):
            try:
                move, used = self._move(seat)
            except HostLost as loss:
                loss.index = index
                self._explain(loss)
                self._give_up(loss, len(seats), stuck=False)
            answer.seconds.append(used)
            try:
                answer.moves.append(self._codes.code_of_json(move, seat.match.view()))
            except NotAMove as error:
                answer.moves.append(wire.NO_MOVE)
                answer.forfeits[index] = wire.Forfeit("illegal", str(error))
        return answer

    def _logged(self, output: bytes) -> None:
        super()._logged(_JAVAS_ECHO.sub(b"", output))

    def _explain(self, loss: HostLost) -> None:
        """Add to the error `loss` what a bot program's output says about its timeout or crash."""
        output = self._tail.decode(errors="replace").strip()
        if loss.kind == "timeout":
            loss.detail += self._why_unanswered()
        elif loss.kind == "crash" and _HEAP_IS_FULL.search(output):
            loss.kind, loss.sure = "memory", False
            loss.detail = f"{out_of_memory(self.spec.limits)} Its runtime's heap was full."
        elif loss.kind == "crash":
            if loss.sure and self._told_of_an_end:
                loss.detail += ' Note that a line with "over" has no "view".'
            if self.spec.confined and _CANNOT_FORK.search(output):
                loss.detail += _USE_EXEC
            if output:
                loss.traceback = output[-1500:].replace(f"{self.spec.folder}/", "")
                loss.detail += f" Its output ended: {shorten(_error_line(loss.traceback), 200)}"

    def _why_unanswered(self) -> str:
        if written := (self._stray or self._buffer).decode(errors="replace").strip():
            return f" It wrote {shorten(written, 80)!r}, which is not one whole line of JSON."
        return " If it did answer, it must flush its output."

    def _move(self, seat: Seat) -> tuple[dict[str, Any], float]:
        """Ask the program for one move, and return its JSON answer and the CPU time to charge."""
        limits = self.spec.limits
        left = limits.match_seconds - seat.seconds
        news, view = plain(seat.match.news(seat.number)), plain(seat.match.view())
        line = self._line(seat, events=news, view=view, seconds_left=left)
        line, self._closing = self._closing + line, b""
        # A program does not say when it is ready, so its first answer counts as start-up time.
        starting, self._answered, self._stray = not self._answered, True, b""
        move, used = self._converse(line, self._take_object, [seat], starting)
        self._told_of_an_end = False
        if self._take_object() is not None:
            twice = 'It answered twice. Write one line for each view, and none for "over".'
            raise HostLost("crash", twice, sure=False)
        if not starting and used > limits.move_seconds:
            raise HostLost("timeout", out_of_time(limits, True))
        return move, 0 if starting else used

    def _line(self, seat: Seat, **more: object) -> bytes:
        self._told_of_an_end |= "over" in more
        if seat.seed not in self._numbers:
            self._numbers[seat.seed] = next(self._count)
        fields = {
            "match": self._numbers[seat.seed],
            "game": self.spec.game,
            "seed": seat.seed,
            "params": self.spec.params,
        }
        return msgspec.json.encode(fields | more) + b"\n"

    def _take_object(self) -> dict[str, Any] | None:
        """Take the next JSON object from the buffer, or return None. Other lines go to the log."""
        lines = self._buffer.split(b"\n")
        for number, line in enumerate(lines[:-1]):
            if (move := _json_object(line)) is not None:
                self._buffer = b"\n".join(lines[number + 1 :])
                return move
            self._logged(line + b"\n")
            self._stray = line.strip() or self._stray
        self._buffer = lines[-1]
        if len(self._buffer) > _LONGEST_LINE:
            self._logged(self._buffer)
            self._buffer = b"\0"  # so that the rest of this line is not taken for an answer
        return None


def _json_object(line: bytes) -> dict[str, Any] | None:
    line = line.removeprefix(b"\xef\xbb\xbf").strip()
    try:
        return dict(msgspec.json.decode(line)) if line.startswith(b"{") else None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _error_line(output: str) -> str:
    """Return the last line of `output` that mentions an error, or else its last line."""
    lines = [line.strip() for line in output.splitlines()]
    return next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
