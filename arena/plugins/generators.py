"""Giving each match its own copy of the global generators of `random` and `numpy.random`.

Matches interleave in one process. With one shared generator, a bot that calls `random.choice`
would play differently at each batch size.

A match's generators start from its seed, or from where the bot's import left them if that seeded
them. numpy's is a PCG64, which is quick to seed, until the bot seeds it or handles its state.
From then on it is the MT19937 of plain Python.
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
    """One match's generators. Seeding is slow beside a move, so each is made on first use."""

    __slots__ = ("numpy", "numpy_state", "python", "seed")

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.python: random.Random | None = None
        self.numpy: Any = None
        """The bit generator."""
        self.numpy_state: dict[str, Any] | None = None
        """None until the bot handles it. Then all of it, as of this match's last move: numpy
        keeps a spare normal deviate outside the bit generator."""


class _Seeding:
    """Follows whether the bot's import has left one global generator at a state of its choice."""

    def __init__(self) -> None:
        self.chosen = False
        self._unchosen: set[bytes] = set()

    def note(self, name: str, argument: object, result: object) -> None:
        """To save the state and put it back, as libraries do, is not to choose it."""
        if name == "seed":
            self.chosen = argument is not None
        elif name.startswith("set"):
            self.chosen = pickle.dumps(argument) not in self._unchosen
        elif not self.chosen:
            self._unchosen.add(pickle.dumps(result))


@cache
def _own_functions(module: ModuleType) -> Any:
    """As first seen: a bot that calls `play_match` installs one switch within another."""
    return SimpleNamespace(**vars(module))


class Switch:
    """Routes the global functions to `current`. After changing it, call `follow` if `numpy`."""

    def __init__(self, *, released: bool = False) -> None:
        """With `released`, seeding at import is lost and numpy keeps PCG64, as in Arena 0.1."""
        self._released = released
        self.current = self._at_import = self._in_numpy = Generators(0)
        self.numpy: Any = None
        """numpy.random's own functions, once it has been imported."""
        self._python_seeding, self._numpy_seeding = _Seeding(), _Seeding()
        self._undo = ExitStack()

    def follow(self) -> None:
        """Hand numpy the current match's generator."""
        numpy, last, current = self.numpy, self._in_numpy, self.current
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
        def noted(*args: Any, **kwargs: Any) -> Any:
            result = call(*args, **kwargs)
            if self.current is self._at_import:
                seeding.note(name, next(iter((*args, *kwargs.values())), None), result)
            return result

        return noted

    def _routed(self, name: str) -> Callable[..., Any]:
        method = getattr(_Random, name)

        def routed(*args: Any, **kwargs: Any) -> Any:
            return method(self.current.python or self._start_python(), *args, **kwargs)

        handles_state = name in ("seed", "getstate", "setstate")
        if handles_state and not self._released:
            return self._noted(name, routed, self._python_seeding)
        return routed

    def _start_python(self) -> random.Random:
        current = self.current
        current.python = _Random(current.seed + (1 << 64))  # not the stream of `self.rng`
        if self._python_seeding.chosen and self._at_import.python:
            current.python.setstate(self._at_import.python.getstate())
        return current.python

    def _start_numpy(self, generators: Generators) -> None:
        if self._numpy_seeding.chosen:
            generators.numpy = type(self._at_import.numpy)(0)
            generators.numpy.state = generators.numpy_state = self._at_import.numpy_state
        else:
            generators.numpy = self.numpy.PCG64(generators.seed)

    def _take_over(self, module: ModuleType) -> None:
        self.numpy = numpy = _own_functions(module)
        self._undo.callback(numpy.set_bit_generator, numpy.get_bit_generator())
        for name in () if self._released else _NUMPY_STATE_FUNCTIONS:
            function = self._noted(name, self._as_plain_numpy(name), self._numpy_seeding)
            self._replace(module.mtrand, name, function)
            self._replace(module, name, function)
        self.follow()

    def _as_plain_numpy(self, name: str) -> Callable[..., Any]:
        numpy, function = self.numpy, getattr(self.numpy, name)

        def plain(*args: Any, **kwargs: Any) -> Any:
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
        """An import hook, since a bot may first import `numpy.random` in the middle of a move."""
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
