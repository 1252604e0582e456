"""The referee's handle on a Python bot, which answers many matches in one message."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from arena.hosting import wire
from arena.hosting.handle import JUNK, Host
from arena.hosting.limits import out_of_memory
from arena.hosting.process import Launcher
from arena.hosting.watch import HostLost, Ticket

# Generous costs of the wire, in seconds. Some systems count CPU time in steps of 16 ms.
_FOR_A_REQUEST, _FOR_A_VIEW = 0.025, 0.0001

Reply = TypeVar("Reply")


class PythonHost(Host):
    def __init__(self, launcher: Launcher, spec: wire.Spec, log: Callable[[bytes], None]) -> None:
        super().__init__(launcher, spec, log)
        self._dropped: list[int] = []

    def load(self) -> None:
        self._begin()
        self.ready, _ = self._call(None, wire.Ready, ())

    def drop(self, ticket: Ticket) -> None:
        self._dropped.append(ticket.seed)

    def ask(
        self,
        tickets: Sequence[Ticket],
        views: list[Any],
        places: list[tuple[int, ...]],
        events: list[list[Any]],
    ) -> wire.Answer:
        request = wire.Request([t.seed for t in tickets], views, places, events, self._dropped)
        self._dropped = []
        answer, used = self._call(request, wire.Answer, tickets)
        count, times = len(tickets), answer.seconds
        if len(answer.moves) != count or len(times) != count:
            self._give_up(HostLost("crash", JUNK, sure=False), count, stuck=False)
        # What the host did not own up to, beyond the cost of the wire, is shared by its matches.
        hidden = used - sum(times) - _FOR_A_REQUEST - _FOR_A_VIEW * count
        if hidden > 0:
            answer.seconds = [each + hidden / count for each in times]
        return answer

    def _call(
        self, request: object, kind: type[Reply], tickets: Sequence[Ticket]
    ) -> tuple[Reply, float]:
        self._exchange += 1
        data = wire.framed(self._exchange, request)
        try:
            reply, used = self._converse(data, self._take_message, tickets, request is None)
        except HostLost as loss:
            self._give_up(loss, len(tickets), stuck=loss.kind == "timeout")
        if type(reply) is not kind or self._buffer:
            self._give_up(self._loss_from(reply, bool(tickets)), len(tickets), stuck=False)
        return reply, used

    def _loss_from(self, reply: object, playing: bool) -> HostLost:
        # Once it plays, giving up is always a strike: it costs a process.
        if not isinstance(reply, wire.GaveUp) or (playing and reply.kind == "error"):
            return HostLost("crash", JUNK, sure=False)
        memory = reply.kind == "memory"
        detail = out_of_memory(self.spec.limits) if memory else reply.detail
        return HostLost(reply.kind, detail, sure=not memory, traceback=reply.traceback)
