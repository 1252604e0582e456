"""The referee's handle on a Python bot, which answers many matches in one message."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from arena.hosting import wire
from arena.hosting.handle import JUNK, Host
from arena.hosting.protocols import Launcher
from arena.hosting.seat import Seat
from arena.hosting.watch import HostLost
from arena.match.limits import out_of_memory, out_of_time

# CPU seconds allowed for handling messages, which the bot is not charged for. They are generous,
# since some systems count CPU time in steps of 16 ms.
_FOR_A_REQUEST, _FOR_A_VIEW = 0.025, 0.0001
_FIRST_MOVE = 2  # the exchange after loading
_COMPILING = re.compile(rb'File "[^"]*(numba|llvmlite|jax|_dynamo|_inductor|importlib)[/\\.]')
WARM_UP = "If it compiles or loads something on first use, warm that up at import"

Reply = TypeVar("Reply")


class PythonHost(Host):
    """The referee's handle on a Python bot's process, which answers many matches in one message."""

    def __init__(self, launcher: Launcher, spec: wire.Spec, log: Callable[[bytes], None]) -> None:
        super().__init__(launcher, spec, log)
        self._dropped: list[int] = []

    def load(self) -> None:
        self._begin()
        self.ready, _ = self._call(None, wire.Ready, ())
        self.startup_seconds = self._cpu

    def drop(self, seat: Seat) -> None:
        self._dropped.append(seat.seed)

    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        return self._ask(seats, [seat.match.state.view() for seat in seats], [])

    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        return self._ask(seats, [], [seat.match.result for seat in seats])

    def _ask(
        self, seats: Sequence[Seat], views: list[Any], places: list[tuple[int, ...]]
    ) -> wire.Answer:
        events = [seat.match.news(seat.number) for seat in seats] if self.ready.observes else []
        request = wire.Request([seat.seed for seat in seats], views, places, events, self._dropped)
        self._dropped = []
        answer, used = self._call(request, wire.Answer, seats)
        count, times = len(seats), answer.seconds
        if len(answer.moves) != count or len(times) != count or (answer.listens and events):
            self._give_up(HostLost("crash", JUNK, sure=False), count, stuck=False)
        for forfeit in answer.forfeits.values():
            forfeit.detail = self._as_handed_in(forfeit.detail)
            forfeit.traceback = self._as_handed_in(forfeit.traceback)
        if self._exchange == _FIRST_MOVE:
            self.warm_up_seconds += max(times)
        if answer.listens:
            self.ready.observes = self.ready.finishes = True
        # CPU time that the host used but did not report, beyond the allowance for messages, is
        # split among its matches.
        hidden = used - sum(times) - _FOR_A_REQUEST - _FOR_A_VIEW * count
        if hidden > 0:
            answer.seconds = [each + hidden / count for each in times]
        return answer

    def _call(
        self, request: object, kind: type[Reply], seats: Sequence[Seat]
    ) -> tuple[Reply, float]:
        """Send a request, and return the reply of type `kind` and the CPU time that it took.

        A request of None tells the process to load the bot. Any other type of reply raises
        HostLost.
        """
        self._exchange += 1
        data = wire.framed(self._exchange, request)
        try:
            reply, used = self._converse(data, self._take_message, seats, request is None)
        except HostLost as loss:
            self._give_up(loss, len(seats), stuck=loss.kind == "timeout")
        if type(reply) is not kind or self._buffer:
            self._give_up(self._loss_from(reply, bool(seats)), len(seats), stuck=False)
        return reply, used

    def _advice(self, loss: HostLost) -> str:
        limits = self.spec.limits
        slow_move = loss.detail.startswith(out_of_time(limits, True))
        if slow_move and (self._exchange == _FIRST_MOVE or _COMPILING.search(self._tail)):
            return f" {WARM_UP}, which may take {limits.startup_seconds:g} s."
        return ""

    def _loss_from(self, reply: object, playing: bool) -> HostLost:
        """Return the exception for a bot's process that gives up or sends an unexpected reply."""
        # During play, giving up costs a process and so must be a strike, which "error" is not.
        if not isinstance(reply, wire.GaveUp) or (playing and reply.kind == "error"):
            return HostLost("crash", JUNK, sure=False)
        if reply.kind == "crowded":
            return HostLost("memory", reply.detail, sure=False, public=reply.public)
        if reply.kind == "memory":
            detail = out_of_memory(self.spec.limits)
            return HostLost("memory", detail, sure=False, traceback=reply.traceback)
        return HostLost(reply.kind, reply.detail, traceback=reply.traceback, public=reply.public)
