"""Inside a host: one instance of the bot for each match in flight, and the timing of its moves."""

import copy
from collections.abc import Mapping, MutableSequence
from itertools import repeat
from pathlib import Path
from time import perf_counter_ns, process_time_ns
from typing import Any

from arena.games import Game
from arena.hosting.limits import Limits, out_of_time
from arena.hosting.wire import NO_MOVE, Answer, GaveUp, Request, Slip
from arena.plugins.bot import Bot, make_bot
from arena.plugins.generators import Generators, Switch
from arena.plugins.moves import MoveCodes, NotAMove
from arena.plugins.tracebacks import explain

# Reading the CPU clock costs as much as a trivial move. Below this, wall time is as good.
_QUICK_NANOSECONDS = 100_000


class _Sitting:
    __slots__ = ("bot", "generators", "left")
    bot: Bot

    def __init__(self, seed: int, left: int) -> None:
        self.generators = Generators(seed)
        self.left = left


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

    def answer(self, request: Request[Any, Any]) -> Answer | GaveUp:
        sittings, switch, marker = self._sittings, self._switch, self._marker
        for seed in request.dropped:
            sittings.pop(seed, None)
        known_code = self._codes.by_identity.get
        move_limit, match_limit = self._limits.nanoseconds()
        ending = not request.views
        moves: list[int] = []
        times: list[int] = []
        slips: dict[int, Slip] = {}
        asked = zip(
            request.seeds,
            request.views or request.places,
            request.events or repeat(()),
            strict=False,
        )
        cpu, clock = process_time_ns(), perf_counter_ns()
        for index, (seed, shown, events) in enumerate(asked):
            marker[0] = index
            sitting = sittings.get(seed)
            new = sitting is None
            if sitting is None:
                sitting = sittings[seed] = _Sitting(seed, match_limit)
            switch.current = sitting.generators
            code: int | None = NO_MOVE
            try:
                if switch.numpy is not None:
                    switch.follow()
                if new:
                    params = copy.deepcopy(self._params) if self._nested_params else self._params
                    sitting.bot = make_bot(self._kind, params, seed, self._limits.match_seconds)
                bot = sitting.bot
                bot.seconds_left = sitting.left / 1e9
                for event in events:
                    bot.observe(event)
                if ending:
                    bot.finish(shown)
                    del sittings[seed]
                else:
                    move = bot.act(shown)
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

            now = perf_counter_ns()
            used = now - clock
            clock = now
            if used > _QUICK_NANOSECONDS:
                before, cpu = cpu, process_time_ns()
                used = max(cpu - before, 0)
            else:
                cpu += used
            sitting.left -= used
            if used > move_limit or sitting.left < 0:
                return GaveUp("timeout", out_of_time(self._limits, used > move_limit))
            moves.append(NO_MOVE if code is None else code)
            times.append(used)
        return Answer(moves, times, slips)
