"""The bot under the debugger: Python in this process, and any other language in a host."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from arena.errors import ArenaError, UsageError
from arena.games import Action, Event, Game
from arena.hosting.handle import Host
from arena.hosting.limits import Limits
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.watch import HostLost, Ticket
from arena.kit.local import LocalSeat
from arena.kit.replay.seats import Code
from arena.league.protection import choose_confinement
from arena.plugins.entrant import Entrant
from arena.plugins.generators import Switch
from arena.plugins.loader import LoadError, check_params, load_bots
from arena.plugins.moves import NotAMove
from arena.text import listing, printable


class Player(Protocol):
    """`events` are all the match's so far, private ones included."""

    def act(self, view: Any, events: Sequence[Event]) -> Action: ...

    def finish(self, places: tuple[int, ...], events: Sequence[Event]) -> None: ...


@contextlib.contextmanager
def open_player(
    code: Code,
    params: Mapping[str, Any],
    game: Game,
    seed: int,
    limits: Limits,
    say: Callable[[str], None],
) -> Iterator[Player]:
    if code.plugin.kind == "program":
        _check_game(code.plugin.games, game)
        say("It is a program, so it runs in a process of its own, under the league's limits.")
        conditions = Conditions(limits, choose_confinement("auto", say))
        with HostPool(code.store) as pool:
            try:
                host = pool.host(Entrant.of("", code.plugin, params, ""), game.name, conditions, 0)
            except HostLost as loss:
                raise ArenaError(loss.detail) from None
            yield _Hosted(host, pool, game, seed)
        return

    say("It runs in this process, unconfined and with no limits: debug only code that you trust.")
    switch = Switch()
    sys.dont_write_bytecode = True  # a frozen copy must stay exactly as it was
    with contextlib.chdir(code.folder), switch.installed():
        try:
            kinds = load_bots(code.plugin, code.folder)
        except LoadError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            raise LoadError(f"It does not load. {error}") from None
        _check_game(list(kinds), game)
        check_params(kinds[game.name], params)
        yield LocalSeat(kinds[game.name], params, game, seed, switch, limits.match_seconds)


def _check_game(games: Sequence[str], game: Game) -> None:
    if game.name not in games:
        raise UsageError(f"That bot plays {listing(games)}, and this match is of {game.name}.")


class _Hosted:
    def __init__(self, host: Host, pool: HostPool, game: Game, seed: int) -> None:
        self._host, self._pool, self._game = host, pool, game
        self._ticket = Ticket(seed)
        self._told = 0

    def act(self, view: Any, events: Sequence[Event]) -> Action:
        return self._game.actions[self._ask([view], [], events)]

    def finish(self, places: tuple[int, ...], events: Sequence[Event]) -> None:
        self._ask([], [places], events)

    def _ask(self, views: list[Any], places: list[tuple[int, ...]], events: Sequence[Event]) -> int:
        news = [event for event in events[self._told :] if not event.private]
        self._told = len(events)
        try:
            answer = self._host.ask([self._ticket], views, places, [news])
        finally:
            for output in self._pool.take_output().values():
                print(printable(output.decode(errors="replace").rstrip("\r\n"), lines=True))
        self._ticket.seconds += answer.seconds[0]
        if answer.slips:
            raise NotAMove(answer.slips[0].detail)
        return answer.moves[0]
