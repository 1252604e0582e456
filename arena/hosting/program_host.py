"""The referee's handle on a bot in another language, which reads and writes lines of JSON."""

import itertools
import os
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from arena.games import IllegalMove
from arena.games.registry import find_game
from arena.hosting import crashes, wire
from arena.hosting.handle import Host
from arena.hosting.json_cache import cached_json, json_fields
from arena.hosting.missing import not_installed
from arena.hosting.protocols import Launcher
from arena.hosting.runtimes import JAVAS_ECHO, find_runtime, foreign_system
from arena.hosting.seat import Seat
from arena.hosting.sharing import SharingRecord
from arena.hosting.watch import TICK, HostLost
from arena.match.limits import out_of_memory, out_of_time
from arena.plugins.languages import HAND_IN_SOURCE
from arena.plugins.moves import MoveCodes, NotAMove
from arena.text import shorten

_BATCH = 32
_QUICK_SECONDS = 5e-4  # a batch would save a slower move less than a tenth of its time
_QUICK_MOVES_TO_BATCH = 8
_LONGEST_LINE = 1 << 20
_LONGEST_KNOWN_LINE, _MOST_KNOWN_LINES = 100, 1000


def _runtime(spec: wire.Spec) -> str:
    """Return the absolute path of the program that a bot's command runs, or raise HostLost."""
    name = spec.plugin.command[0]
    path, own = Path(spec.folder, name), name.startswith("./")
    if not own and (installed := find_runtime(name)):
        return installed
    if system := foreign_system(path):
        said = f"Its program was compiled for {system}, and cannot run here. {HAND_IN_SOURCE}"
        raise HostLost("error", said)
    if own and (found := shutil.which(path) or shutil.which(f"{path}.exe")):
        return str(Path(found).absolute())
    if own:
        missing = "Its bot.yaml runs {}, which is missing or not executable."
        raise HostLost("error", missing.format(name), public=missing.format("a file"))
    if os.path.isfile(path):  # noqa: PTH113, since this one never raises
        said = "Its bot.yaml names its own {} without ./ in front. Add that."
        raise HostLost("error", said.format(f"file {name!r}"), public=said.format("file"))
    raise not_installed(name)


class ProgramHost(Host):
    """The referee's handle on a bot that is a separate program, and speaks in lines of JSON.

    A program is timed from outside, so it is asked for one move at a time. While its moves are so
    quick that this would take longer than the moves do, it is sent a batch of requests at once.
    A batch never causes a fault: if anything goes wrong in one, the process is ended, and from then
    on the bot is asked for one move at a time.
    """

    def __init__(
        self,
        launcher: Launcher,
        spec: wire.Spec,
        log: Callable[[bytes], None],
        sharing: SharingRecord,
    ) -> None:
        command = (_runtime(spec), *spec.plugin.command[1:])
        plugin = msgspec.structs.replace(spec.plugin, command=command)
        super().__init__(launcher, msgspec.structs.replace(spec, plugin=plugin), log)
        self._sharing = sharing
        self._numbers: dict[int, int] = {}
        self._count = itertools.count(1)
        self._closing = b""
        """Lines that tell the program of ended matches, and have yet to be sent."""
        self._answers: list[bytes] = []
        """The lines of JSON that the program has written since it was last asked for moves."""
        self._known_codes: dict[bytes, int] = {}
        """The move code of each answer that has been parsed before."""
        self._answered = False
        self._quick_moves = 0
        """How many moves in a row the program has made quickly."""
        self._told_of_an_end = False
        """Whether the program has been told of a match's end since its last answer."""
        self._stray = b""
        """The last line on standard output during this move that was not a JSON answer."""

    def load(self) -> None:
        self.ready = wire.Ready(list(self.spec.plugin.games), observes=True, finishes=True)
        if self.spec.game is not None:
            self._game = find_game(self.spec.game)
            self._codes = MoveCodes(self._game)
            self._begin()

    def drop(self, seat: Seat) -> None:
        if seat.seed in self._numbers:
            self._close(seat, events=[], over=True)

    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        for seat in seats:
            news = cached_json(seat.match.news(seat.number))
            self._close(seat, events=news, over=True, places=seat.match.result)
        self._process.send(self._closing)
        self._closing = b""
        # Some programs go wrong if one read brings them both these lines and the next request.
        deadline = time.monotonic() + TICK
        while not self._process.usage().has_read and time.monotonic() < deadline:
            time.sleep(1e-4)
        return wire.Answer([wire.NO_MOVE] * len(seats), [0] * len(seats), {})

    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        answer = wire.Answer([], [], {})
        while (done := len(answer.moves)) < len(seats):
            may_batch = len(seats) - done > 1 and self._may_batch()
            try:
                if may_batch:
                    self._ask_batch(seats[done : done + _BATCH], answer)
                else:
                    self._ask_one(seats[done], answer)
            except HostLost as loss:
                loss.index = done
                if may_batch:
                    self._sharing.takes_batches = loss.sure = False
                    self._sharing.failed_batches += 1
                self._explain(loss)
                self._give_up(loss, len(seats), stuck=False)
        return answer

    def _may_batch(self) -> bool:
        """Return whether the program is quick enough for a batch, and is not known to misread one.

        A program with several threads, as Node, Java and Go have, gets none. It may work on
        requests side by side, and an answer does not say which request it is for.
        """
        if self._sharing.takes_batches is False or self._quick_moves < _QUICK_MOVES_TO_BATCH:
            return False
        if self._sharing.takes_batches is None and self._process.usage().threads > 1:
            self._sharing.takes_batches = False
            return False
        return True

    def _ask_one(self, seat: Seat, answer: wire.Answer) -> None:
        """Ask the program for one move, and add the move or a forfeit to `answer`."""
        view = seat.match.view()
        answer.seconds += self._request([seat], [view])
        try:
            answer.moves.append(self._code(self._answers[0], view))
        except NotAMove as error:
            answer.forfeits[len(answer.moves)] = wire.Forfeit("illegal", str(error))
            answer.moves.append(wire.NO_MOVE)

    def _ask_batch(self, seats: Sequence[Seat], answer: wire.Answer) -> None:
        """Ask the program for several moves at once, and add them to `answer`.

        An illegal move raises HostLost, since it may be the answer to another request. A bot's
        first batch is a single request, which tests whether the program can take more.
        """
        testing = self._sharing.takes_batches is None
        seats = seats[:1] if testing else seats
        views = [seat.match.view() for seat in seats]
        answer.seconds += self._request(seats, views, testing=testing)
        try:
            for seat, view, line in zip(seats, views, self._answers, strict=True):
                answer.moves.append(code := self._code(line, view))
                if (move := self._game.actions[code]) not in view.legal_actions:
                    seat.match.state.copy().apply(move)  # a game may allow moves it does not list
        except (NotAMove, IllegalMove) as error:
            raise HostLost("crash", str(error)) from None

    def _request(
        self, seats: Sequence[Seat], views: Sequence[Any], *, testing: bool = False
    ) -> list[float]:
        """Send a request for each seat, wait for `_answers`, and return each move's CPU time.

        With `testing`, the final line break is held back for a moment. A program that answers
        without it takes each read for a whole request, and would misread a batch.
        """
        limits = self.spec.limits
        data = self._closing + b"".join(map(self._request_line, seats, views))
        data, held_back = (data[:-1], b"\n") if testing else (data, b"")
        # A program does not say when it is ready, so its first answer counts as start-up time.
        starting, self._answered = not self._answered, True
        self._closing, self._stray, self._answers = b"", b"", []
        began = time.monotonic()

        def take() -> list[bytes] | None:
            nonlocal held_back
            self._read_answers()
            if len(self._answers) >= len(seats):
                return self._answers
            if held_back and time.monotonic() - began > TICK:
                self._process.send(held_back)
                held_back = b""
            return None

        _, used = self._converse(data, take, seats, starting)
        self._told_of_an_end = False
        if testing:
            self._sharing.takes_batches = not held_back
        if len(self._answers) > len(seats):
            twice = 'It answered twice. Write one line for each view, and none for "over".'
            raise HostLost("crash", twice, sure=False)
        if starting:
            return [0.0]
        if used > limits.move_seconds:
            raise HostLost("timeout", out_of_time(limits, True))
        # Waiting counts too: a program that waits for a timer may answer a batch out of order.
        each = max(used, time.monotonic() - began) / len(seats)
        quick = testing or each < min(_QUICK_SECONDS, limits.move_seconds / _BATCH / 4)
        self._quick_moves = self._quick_moves + len(seats) if quick else 0
        # The watchdog has seen which move any long wait was for. The moves share the rest.
        seen = self._watch.cpu if self._watch else {}
        share = (used - sum(seen.values())) / len(seats)
        return [share + seen.get(index, 0.0) for index in range(len(seats))]

    def _marker(self) -> int:
        return len(self._answers)

    def _logged(self, output: bytes) -> None:
        super()._logged(JAVAS_ECHO.sub(b"", output))

    def _explain(self, loss: HostLost) -> None:
        """Add to the error `loss` what a bot program's output says about its timeout or crash."""
        output = self._tail.decode(errors="replace").strip().replace(f"{self.spec.folder}/", "")
        if loss.kind == "timeout":
            loss.detail += self._why_unanswered()
        elif loss.kind == "crash" and crashes.heap_was_full(output):
            loss.kind, loss.sure = "memory", False
            loss.detail = f"{out_of_memory(self.spec.limits)} Its runtime's heap was full."
        elif loss.kind == "crash":
            if loss.sure and self._told_of_an_end:
                loss.detail += ' Note that a line with "over" has no "view".'
            loss.detail += crashes.advice(self.spec, loss.detail, output)
            if output:
                loss.traceback = output[-1500:]
                loss.detail += f" Its output ended: {shorten(crashes.error_in(output), 200)}"

    def _why_unanswered(self) -> str:
        if written := (self._stray or self._buffer).decode(errors="replace").strip():
            return (
                f" It wrote {shorten(written, 80)!r}, which is not one whole line of JSON. "
                "Print any notes to standard error, and flush each answer with its line break."
            )
        return " If it did answer, it must flush its output."

    def _request_line(self, seat: Seat, view: Any) -> bytes:
        news = cached_json(seat.match.news(seat.number))
        left = self.spec.limits.match_seconds - seat.seconds
        return self._line(seat, events=news, view=json_fields(view), seconds_left=left)

    def _close(self, seat: Seat, **fields: object) -> None:
        """Queue the line that tells the program that a seat's match is over."""
        self._closing += self._line(seat, **fields)
        self._told_of_an_end = True
        del self._numbers[seat.seed]

    def _line(self, seat: Seat, **more: object) -> bytes:
        if seat.seed not in self._numbers:
            self._numbers[seat.seed] = next(self._count)
        fields = {
            "match": self._numbers[seat.seed],
            "game": self.spec.game,
            "seed": seat.seed,
            "params": self.spec.params,
        }
        return msgspec.json.encode(fields | more) + b"\n"

    def _read_answers(self) -> None:
        """Move the buffer's whole lines to `_answers` if they are JSON objects, or else the log."""
        *lines, self._buffer = self._buffer.split(b"\n")
        for line in lines:
            if line in self._known_codes or _json_object(line) is not None:
                self._answers.append(line)
            else:
                self._logged(line + b"\n")
                self._stray = line.strip() or self._stray
        if len(self._buffer) > _LONGEST_LINE:
            self._logged(self._buffer)
            self._buffer = b"\0"  # so that the rest of this line is not taken for an answer

    def _code(self, line: bytes, view: Any) -> int:
        """Return the code of the move in one of `_answers`, or raise NotAMove."""
        if (code := self._known_codes.get(line)) is None:
            code = self._codes.code_of_json(_json_object(line) or {}, view)
            if len(line) <= _LONGEST_KNOWN_LINE and len(self._known_codes) < _MOST_KNOWN_LINES:
                self._known_codes[line] = code
        return code


def _json_object(line: bytes) -> dict[str, Any] | None:
    line = line.removeprefix(b"\xef\xbb\xbf").strip()
    try:
        return dict(msgspec.json.decode(line)) if line.startswith(b"{") else None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
