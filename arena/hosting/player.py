"""Inside a host: one instance of the bot for each match in flight, and the timing of its moves."""

import copy
from collections.abc import Mapping, MutableSequence
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from arena.games import Game
from arena.hosting.limits import Limits, out_of_time
from arena.hosting.wire import NO_MOVE, Answer, GaveUp, Request, Slip
from arena.plugins.bot import Bot, make_bot
from arena.plugins.generators import Generators, Switch
from arena.plugins.moves import MoveCodes, NotAMove
from arena.plugins.tracebacks import explain

# Reading the CPU clock costs as much as a trivial move. Below this, wall time is as good.
_QUICK_SECONDS = 1e-4


class _Sitting(Generators):
    """One match: its bot, the seconds that it has left, and its global generators."""

    __slots__ = ("bot", "left")
    bot: Bot | None
    left: float


class Player:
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
        self._kind, self._params, self._folder = kind, params, folder
        self._limits = limits
        self._codes = MoveCodes(game)
        self._switch = switch
        self._marker = marker
        self._sittings: dict[int, _Sitting] = {}
        self._nested_params = any(isinstance(value, list | dict) for value in params.values())

    def _seat(self, seed: int) -> _Sitting:
        sitting = self._sittings[seed] = _Sitting(seed)
        sitting.bot, sitting.left = None, self._limits.match_seconds
        return sitting

    def answer(self, request: Request[Any, Any]) -> Answer | GaveUp:
        sittings, switch, marker = self._sittings, self._switch, self._marker
        for seed in request.dropped:
            sittings.pop(seed, None)
        known_code = self._codes.by_identity.get
        move_limit = self._limits.move_seconds
        ending = not request.views
        moves: list[int] = []
        times: list[float] = []
        slips: dict[int, Slip] = {}
        shown, events = request.views or request.places, request.events
        cpu, clock = process_time(), perf_counter()
        for index, seed in enumerate(request.seeds):
            marker[0] = index
            sitting = switch.current = sittings.get(seed) or self._seat(seed)
            code: int | None = NO_MOVE
            try:
                if switch.numpy is not None:
                    switch.follow()
                bot = sitting.bot
                if bot is None:
                    params = copy.deepcopy(self._params) if self._nested_params else self._params
                    bot = sitting.bot = make_bot(self._kind, params, seed, sitting.left)
                bot.seconds_left = sitting.left
                if events:
                    for event in events[index]:
                        bot.observe(event)
                if ending:
                    bot.finish(shown[index])
                    del sittings[seed]
                else:
                    move = bot.act(shown[index])
                    code = known_code(id(move))
                    if code is None:
                        code = self._codes.code(move)
            except NotAMove as error:
                slips[index] = Slip("illegal", str(error).encode(errors="replace").decode())
            except MemoryError as error:
                sittings.clear()
                return GaveUp("memory", *explain(error, self._folder))
            except BaseException as error:
                slips[index] = Slip("error", *explain(error, self._folder))

            now = perf_counter()
            used = now - clock
            clock = now
            if used > _QUICK_SECONDS:
                before, cpu = cpu, process_time()
                used = max(cpu - before, 0.0)
            else:
                cpu += used
            sitting.left -= used
            if used > move_limit or sitting.left < 0.0:
                return GaveUp("timeout", out_of_time(self._limits, used > move_limit))
            moves.append(NO_MOVE if code is None else code)
            times.append(used)
        return Answer(moves, times, slips)
