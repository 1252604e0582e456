"""Give each match its own copy of the global generators of `random` and `numpy.random`.

Matches interleave in one process. With one shared generator, a bot that calls `random.choice` would
play differently at each batch size.

A match's generators start from its seed. If the bot seeded a generator at import, that one starts
instead from the state in which the import left it. numpy's generator is a PCG64, which is quick to
seed, until the bot seeds it or gets or sets its state. From then on it is an MT19937, as it would
be outside Arena.
"""

import importlib.machinery
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

_Random = random.Random
_NUMPY_STATE_FUNCTIONS = ("seed", "get_state", "set_state", "set_bit_generator")


class Generators:
    """The `random` and `numpy.random` generators of one bot in one match.

    Seeding is slow compared with a move, so each generator is created on first use.
    """

    __slots__ = ("numpy", "numpy_state", "python", "seed")

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.python: random.Random | None = None
        self.numpy: Any = None
        """numpy's bit generator for this match."""
        self.numpy_state: dict[str, Any] | None = None
        """numpy's full state as of the last move, or None until the bot seeds, gets or sets it.

        The bit generator alone is not enough, as numpy keeps a spare normal deviate outside it.
        """


class _Seeding:
    """Tracks whether a bot, while it was imported, seeded one of the global generators."""

    def __init__(self) -> None:
        self.chosen = False
        self._unchosen: set[bytes] = set()

    def note(self, name: str, argument: object, result: object) -> None:
        """Record a call to the generator's function `name`, which seeds it or gets or sets state.

        Saving the state and restoring it, as libraries do, does not count as seeding.
        """
        if name == "seed":
            self.chosen = argument is not None
        elif name.startswith("set"):
            self.chosen = pickle.dumps(argument) not in self._unchosen
        elif not self.chosen:
            self._unchosen.add(pickle.dumps(result))


class _Tripwire:
    """A stand-in for numpy's global bit generator, which finds out when that is first used.

    Libraries such as scipy draw from the global generator without calling `numpy.random`'s
    functions. But every draw first takes the generator's lock, so this object is that lock too.
    `trip` must install the real generator, and return it.
    """

    def __init__(self, numpy: Any, trip: Callable[[], Any]) -> None:
        spare = numpy.PCG64(0)
        vars(self).update(_trip=lambda: spare, _spare=spare, capsule=spare.capsule, lock=self)
        numpy.set_bit_generator(self)  # which may take the lock, so `trip` is set only afterwards
        del self.capsule, self.lock
        vars(self)["_trip"] = trip

    def __enter__(self) -> None:
        self._trip()

    def __exit__(self, *_: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._trip(), name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._trip(), name, value)

    def __reduce_ex__(self, protocol: object) -> Any:
        return self._trip().__reduce_ex__(protocol)


@cache
def _own_functions(module: ModuleType) -> Any:
    """Return a snapshot of the module's functions from before any `Switch` replaced them.

    The cache matters because a bot that calls `play_match` installs one switch within another.
    """
    return SimpleNamespace(**vars(module))


class Switch:
    """Routes the global functions of `random` and `numpy.random` to one match's generators.

    Set `current` to that match's `Generators`, and then call `follow` if `uses_numpy` is true.
    """

    def __init__(self, *, released: bool = False, lazy: bool = False) -> None:
        """Set up the routing of global random functions to each match's own generators.

        `released` selects Arena 0.1's behaviour, to repeat its matches. In that mode seeding at
        import is ignored, and numpy always keeps its PCG64.

        `lazy` leaves `uses_numpy` false until the bot first uses numpy's generator, which saves
        time. It is only for a switch that is installed before the bot is imported.
        """
        self._released, self._lazy = released, lazy and not released
        self.uses_numpy = False
        self.current = self._at_import = self._in_numpy = Generators(0)
        self._numpy: Any = None
        """numpy.random's original functions, or None until that module has been imported."""
        self._python_seeding, self._numpy_seeding = _Seeding(), _Seeding()
        self._undo = ExitStack()

    def follow(self) -> None:
        """Point `numpy.random` at the current match's generator, saving the last match's state."""
        numpy, last, current = self._numpy, self._in_numpy, self.current
        if last.numpy_state:
            if last is current:
                return
            last.numpy_state = numpy.get_state(legacy=False)
        self._in_numpy = current
        if current.numpy is None:
            self._start_numpy(current)
        numpy.set_bit_generator(current.numpy)
        if current.numpy_state and current.numpy_state["has_gauss"]:
            numpy.set_state(current.numpy_state)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Patch the global functions of `random` and `numpy.random` within a `with` block."""
        with self._undo:
            for name in random.__all__:
                if isinstance(getattr(getattr(random, name), "__self__", None), _Random):
                    self._replace(random, name, self._routed(name))
            if numpy_random := sys.modules.get("numpy.random"):
                self._take_over(numpy_random)
            sys.meta_path.insert(0, self)
            self._undo.callback(sys.meta_path.remove, self)
            yield

    def _replace(self, module: ModuleType, name: str, function: Callable[..., Any]) -> None:
        function.__name__ = function.__qualname__ = name  # so that it can be pickled
        function.__module__ = module.__name__
        self._undo.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, function)

    def _noted(self, name: str, call: Callable[..., Any], seeding: _Seeding) -> Callable[..., Any]:
        """Wrap a random generator's function, to detect whether the bot seeds it while imported."""

        def noted(*args: Any, **kwargs: Any) -> Any:
            result = call(*args, **kwargs)
            if self.current is self._at_import:
                seeding.note(name, next(iter((*args, *kwargs.values())), None), result)
            return result

        return noted

    def _routed(self, name: str) -> Callable[..., Any]:
        """Return a replacement for `random.<name>` that uses the current match's generator."""
        method = getattr(_Random, name)

        def routed(*args: Any, **kwargs: Any) -> Any:
            return method(self.current.python or self._start_python(), *args, **kwargs)

        handles_state = name in ("seed", "getstate", "setstate")
        if handles_state and not self._released:
            return self._noted(name, routed, self._python_seeding)
        return routed

    def _start_python(self) -> random.Random:
        current = self.current
        current.python = _Random(current.seed + (1 << 64))  # offset, to differ from `Bot.rng`
        if self._python_seeding.chosen and self._at_import.python:
            current.python.setstate(self._at_import.python.getstate())
        return current.python

    def _start_numpy(self, generators: Generators) -> None:
        if self._numpy_seeding.chosen:
            generators.numpy = type(self._at_import.numpy)(0)
            generators.numpy.state = generators.numpy_state = self._at_import.numpy_state
        else:
            generators.numpy = self._numpy.PCG64(generators.seed)

    def _take_over(self, module: ModuleType) -> None:
        """Patch `numpy.random` so that it uses the current match's generator."""
        self._numpy = numpy = _own_functions(module)
        self._undo.callback(numpy.set_bit_generator, numpy.get_bit_generator())
        for name in () if self._released else _NUMPY_STATE_FUNCTIONS:
            function = self._noted(name, self._as_plain_numpy(name), self._numpy_seeding)
            self._replace(module.mtrand, name, function)
            self._replace(module, name, function)
        if self._lazy:
            _Tripwire(numpy, self._use_numpy)
        else:
            self.uses_numpy = True
            self.follow()

    def _use_numpy(self) -> Any:
        """Make sure that numpy follows the current match, and return that match's bit generator."""
        if not self.uses_numpy:
            self.uses_numpy = True
            self.follow()
        return self.current.numpy

    def _as_plain_numpy(self, name: str) -> Callable[..., Any]:
        """Wrap a `numpy.random` function that seeds, gets or sets state, to act as outside Arena.

        The wrapper first switches the match to numpy's usual generator, MT19937.
        """
        numpy, function = self._numpy, getattr(self._numpy, name)

        def plain(*args: Any, **kwargs: Any) -> Any:
            self._use_numpy()
            current = self.current
            if not current.numpy_state:
                numpy.set_bit_generator(numpy.MT19937(numpy.get_bit_generator().random_raw()))
                current.numpy_state = numpy.get_state(legacy=False)
            try:
                return function(*args, **kwargs)
            finally:
                current.numpy = numpy.get_bit_generator()

        return plain

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        """Act as an import hook that patches `numpy.random` as soon as it is imported.

        A bot may first import that module in the middle of a move.
        """
        spec = (
            importlib.machinery.PathFinder.find_spec(name, path) if name == "numpy.random" else None
        )
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_take_over(module: ModuleType) -> None:
            execute(module)
            self._take_over(module)

        vars(spec.loader)["exec_module"] = execute_and_take_over
        return spec
