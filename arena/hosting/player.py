"""Answering the referee's requests inside a bot's process, and timing each move."""

from collections.abc import Mapping, MutableSequence
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from arena.games import Game
from arena.hosting.crowding import CrowdingMonitor
from arena.hosting.wire import ASK_AGAIN, NO_MOVE, Answer, Forfeit, GaveUp, Request
from arena.match.limits import Limits, out_of_time
from arena.plugins.bot import Bot
from arena.plugins.driver import Driver, SeatedBot
from arena.plugins.generators import Switch
from arena.plugins.moves import NotAMove
from arena.plugins.tracebacks import explain

# Reading the CPU clock costs as much as a trivial move. For quicker moves, wall time is used.
_QUICK_SECONDS = 1e-4
_COARSE_TICK = 1 / 64  # the step of Windows' CPU clock
_SECONDS_TO_CROWD = 5e-4  # too short for a bot to open half of the files that it is allowed
_CROWDED = GaveUp("crowded", "It kept too many files open, or too many threads running.")


class RequestHandler:
    """Runs a bot inside its process to answer the referee's requests, each for many matches.

    To save time, a bot with neither `observe` nor `finish` is sent no events and no results. A bot
    can gain either method while it runs, so the handler checks for that and says so in its answer.
    """

    def __init__(
        self,
        kind: type[Bot],
        params: Mapping[str, Any],
        game: Game,
        limits: Limits,
        folder: Path,
        switch: Switch,
        marker: MutableSequence[int],
    ) -> None:
        self._kind, self._limits, self._folder, self._marker = kind, limits, folder, marker
        self._driver = Driver(kind, params, game, switch)
        self._seated_bots: dict[int, SeatedBot] = {}
        self._crowding = CrowdingMonitor(limits)
        self._seconds_unwatched = 0.0
        self._has_run_short = False
        coarse = any(process_time() == process_time() for _ in range(3))
        self._clock_error = 2 * _COARSE_TICK if coarse else 0.0
        self._methods = kind.observe, kind.finish
        self.observes = kind.observe is not Bot.observe
        self.finishes = self.observes or kind.finish is not Bot.finish

    def answer(self, request: Request[Any, Any]) -> Answer | GaveUp:
        """Call the bot for each match in the request, and return its moves, times and forfeits.

        Return GaveUp instead if the bot runs out of time or memory, or if its matches together keep
        too many files or threads.
        """
        marker, seated_bots, driver = self._marker, self._seated_bots, self._driver
        for seed in request.dropped:
            self._forget(seed)
        # Give up before files or threads run out: a bot might catch the error and play differently.
        if not seated_bots and not self._has_run_short and self._crowding.is_high():
            return _CROWDED
        move_limit, match_limit = self._limits.move_seconds, self._limits.match_seconds
        views, events = request.views, request.events
        without_news = views and not events
        moves: list[int] = []
        seconds: list[float] = []
        answer = Answer(moves, seconds, {})
        cpu = process_time()
        began = clock = perf_counter()
        for index, seed in enumerate(request.seeds):
            marker[0] = index
            if (seated := seated_bots.get(seed)) is None:
                seated = seated_bots[seed] = SeatedBot(seed, match_limit)
            code = NO_MOVE
            try:
                if without_news and seated.bot is not None:
                    code = driver.move_again(seated, views[index])
                elif not views:
                    bot = driver.wake(seated, events[index] if events else ())
                    bot.finish(request.places[index])
                elif events:
                    code = driver.act(driver.wake(seated, events[index]), views[index])
                elif self._has_begun_to_listen(driver.wake(seated, ())):
                    code, answer.listens = ASK_AGAIN, True
                else:
                    code = driver.move_again(seated, views[index])
            except NotAMove as error:
                detail = str(error).encode(errors="replace").decode()
                answer.forfeits[index] = Forfeit("illegal", detail, "", self._is_doubtful(error))
            except MemoryError as error:
                seated.bot = None
                seated_bots.clear()
                return GaveUp("memory", *explain(error, self._folder))
            except BaseException as error:
                doubtful = self._is_doubtful(error)
                answer.forfeits[index] = Forfeit("error", *explain(error, self._folder), doubtful)

            now = perf_counter()
            used = now - clock
            clock = now
            if used > _QUICK_SECONDS:
                # A coarse CPU clock jumps by whole ticks. Spread each tick over the moves, so that
                # no move is charged more than its wall time.
                uncharged = process_time() - cpu
                used = max(min(uncharged, used), uncharged - self._clock_error, 0.0)
            cpu += used
            seated.seconds_left -= used
            if used > move_limit or seated.seconds_left < 0.0:
                return GaveUp("timeout", out_of_time(self._limits, used > move_limit))
            moves.append(code)
            seconds.append(used)
        for seed in () if views else request.seeds:
            self._forget(seed)
        self._seconds_unwatched += clock - began
        if self._seconds_unwatched > _SECONDS_TO_CROWD:
            self._seconds_unwatched = 0.0
            if len(seated_bots) > 1 and self._crowding.is_high():
                return _CROWDED
        if not events and (driver.needs_events or self._class_has_changed()):
            answer.listens = True
        return answer

    def _is_doubtful(self, error: BaseException) -> bool:
        """Return whether other matches in this process may have caused `error`.

        After one such error the handler stops giving up ahead of a request for lack of files or
        threads: the referee decides when to replace the process.
        """
        doubtful = self._crowding.may_explain(error)
        self._has_run_short |= doubtful
        return doubtful

    def _forget(self, seed: int) -> None:
        if seated := self._seated_bots.pop(seed, None):
            seated.bot = None  # free the bot now: the generator switch may still refer to its seat

    def _has_begun_to_listen(self, bot: Bot) -> bool:
        """Return whether the bot may have gained an `observe` or a `finish` since it was loaded."""
        changed = type(bot) is not self._kind or self._class_has_changed()
        return changed or "observe" in bot.__dict__

    def _class_has_changed(self) -> bool:
        return (self._kind.observe, self._kind.finish) != self._methods
