"""Running the bot being debugged: a Python bot in this process, a bot.yaml program in another."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from arena.errors import ArenaError, UsageError
from arena.games import Game
from arena.hosting import wire
from arena.hosting.handle import Host
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.seat import Seat
from arena.hosting.watch import HostLost
from arena.kit.local import LocalSeat
from arena.kit.replay.seats import BotLocation
from arena.league.protection import choose_confinement
from arena.match import Limits, Match
from arena.plugins.driver import Driver
from arena.plugins.entrant import Entrant
from arena.plugins.generators import Switch
from arena.plugins.loader import LoadError, check_params, folder_of, load_bots
from arena.plugins.moves import NotAMove
from arena.text import listing, printable


class DebuggedBot(Protocol):
    """The bot being debugged, in one seat. Each call shows it the match as it now stands."""

    def act(self) -> int: ...

    def finish(self) -> None: ...


@contextlib.contextmanager
def open_player(
    code: BotLocation,
    params: Mapping[str, Any],
    match: Match,
    seat: int,
    limits: Limits,
    say: Callable[[str], None],
) -> Iterator[DebuggedBot]:
    """Load the bot for one seat of the match, and yield it ready to be asked for moves.

    A Python bot runs in this process with no sandbox, so that breakpoints work. A bot.yaml program
    runs in a host, under `limits`.
    """
    game = match.game
    if (other := code.plugin.for_game(game.name)) is not code.plugin:
        code = replace(code, plugin=other, folder=folder_of(other, code.store))
    if code.plugin.kind == "program":
        _check_game(code.plugin.games, game)
        say("It is a program, so it runs in a process of its own, under the league's limits.")
        conditions = Conditions(limits, choose_confinement("auto", say))
        with HostPool(code.store) as pool:
            try:
                host = pool.host(Entrant.of("", code.plugin, params, ""), game.name, conditions, 0)
            except HostLost as loss:
                raise ArenaError(loss.detail) from None
            yield _Hosted(host, pool, Seat(match, seat))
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
        driver = Driver(kinds[game.name], params, game, switch)
        yield LocalSeat(driver, match, seat, limits.match_seconds)


def _check_game(games: Sequence[str], game: Game) -> None:
    if game.name not in games:
        raise UsageError(f"That bot plays {listing(games)}, and this match is of {game.name}.")


class _Hosted:
    """A bot.yaml program being debugged in a subprocess. Its output is printed after each call."""

    def __init__(self, host: Host, pool: HostPool, seat: Seat) -> None:
        self._host, self._pool, self._seat = host, pool, seat

    def act(self) -> int:
        return self._ask(self._host.act)

    def finish(self) -> None:
        self._ask(self._host.finish)

    def _ask(self, question: Callable[[list[Seat]], wire.Answer]) -> int:
        try:
            answer = question([self._seat])
        finally:
            for output in self._pool.take_output().values():
                print(printable(output.decode(errors="replace").rstrip("\r\n"), lines=True))
        self._seat.seconds += answer.seconds[0]
        if answer.forfeits:
            raise NotAMove(answer.forfeits[0].detail)
        return answer.moves[0]
