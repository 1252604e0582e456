"""Deciding whether bots run in the sandbox, and checking for unsafe seeds and folders."""

import math
import re
from collections.abc import Callable
from pathlib import Path

from arena.config.league import League
from arena.errors import ArenaError, UsageError
from arena.hosting.process import readable_by_bots, why_no_sandbox

_UNCONFINED = (
    "Bots run as plain processes with time and memory limits. They can read and change your "
    "files and use the network, so run only code that you trust."
)
_SAFE_BITS = 64
_BITS_OF_A_WORD = 12  # a word is assumed to come from a list of a few thousand


def choose_confinement(wanted: str, say: Callable[[str], None]) -> bool:
    """Return whether bots will run in the sandbox, and warn through `say` if they will not.

    `wanted` is the config's `sandbox` value. Raise ArenaError if it is "required" and this machine
    has no sandbox.
    """
    why_not = "the config has `sandbox: off`" if wanted == "off" else why_no_sandbox()
    if why_not and wanted == "required":
        raise ArenaError(
            f"The config has `sandbox: required`, but {why_not}. "
            "Run the league on a recent Linux, or set `sandbox: auto` for code that you trust."
        )
    if why_not:
        say(f"No sandbox: {why_not}. {_UNCONFINED}")
    return why_not is None


def check_seed(league: League, seed: str | None, say: Callable[[str], None]) -> None:
    """Warn if a league with `sandbox: required` has a seed that a bot could guess.

    A `seed` of None stands for a secret random seed, which is safe.
    """
    if league.sandbox == "required" and seed is not None and _bits_to_guess(seed) < _SAFE_BITS:
        say(
            "The seed is easy to guess: even a confined bot can try seeds until one gives its own "
            "dice, and then knows everyone's. Leave out `seed` and --seed to draw a secret one."
        )


def _bits_to_guess(seed: str) -> float:
    """Estimate a seed's entropy in bits, against a guesser who tries words and numbers.

    A word or number that is repeated counts only once.
    """
    pieces = set(re.findall(r"\d{1,4}|[A-Z]?[a-z]+|[^\W\d_a-z]+", seed))
    return sum(
        len(piece) * math.log2(10) if piece.isdigit() else min(5 * len(piece), _BITS_OF_A_WORD)
        for piece in pieces
    )


def check_out_of_reach(*paths: Path) -> None:
    """Raise UsageError if any of these paths is in a place that sandboxed bots can read."""
    for path in paths:
        if readable_by_bots(path):
            raise UsageError(
                f"{path} is among the installed libraries, which every bot may read. "
                "Keep a league's config, bots and results somewhere else."
            )
