"""Giving each match its own copy of the global generators of `random` and `numpy.random`.

Matches interleave in one process. With one shared generator, a bot that calls `random.choice`
would play differently at each batch size.
"""

import importlib.machinery
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

_Random = random.Random


class Generators:
    """One match's generators. Seeding is slow beside a move, so each is made on first use."""

    __slots__ = ("_numpy", "_python", "_seed")

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._python: random.Random | None = None
        self._numpy: object = None

    def python(self) -> random.Random:
        if self._python is None:
            self._python = _Random(self._seed + (1 << 64))  # not the stream of `self.rng`
        return self._python

    def hand_to(self, numpy_random: ModuleType) -> None:
        if self._numpy is None:
            self._numpy = numpy_random.PCG64(self._seed)
        numpy_random.set_bit_generator(self._numpy)


class Switch:
    """Routes the global functions to `current`. After changing it, call `follow` if `numpy`."""

    def __init__(self) -> None:
        self.current = Generators(0)
        self.numpy: ModuleType | None = None

    def follow(self) -> None:
        if self.numpy is not None:
            self.current.hand_to(self.numpy)

    @contextmanager
    def installed(self) -> Iterator[None]:
        originals = {
            name: function
            for name in random.__all__
            if isinstance(getattr(function := getattr(random, name), "__self__", None), _Random)
        }
        vars(random).update({name: self._routed(name) for name in originals})
        self.numpy = sys.modules.get("numpy.random")
        numpy_original = self.numpy and self.numpy.get_bit_generator()
        self.follow()
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            vars(random).update(originals)
            if self.numpy is not None:
                self.numpy.set_bit_generator(numpy_original or self.numpy.MT19937())

    def _routed(self, name: str) -> Callable[..., Any]:
        method = getattr(_Random, name)

        def routed(*args: Any, **kwargs: Any) -> Any:
            return method(self.current.python(), *args, **kwargs)

        return routed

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

        def execute_and_follow(module: ModuleType) -> None:
            execute(module)
            self.numpy = module
            self.follow()

        vars(spec.loader)["exec_module"] = execute_and_follow
        return spec
