"""The Python API, for notebooks and unit tests. Import these names from `arena`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.games import Rules
from arena.plugins.bot import Bot

_Kind = type[Bot] | str | os.PathLike[str]


@dataclass(frozen=True)
class MatchResult:
    """The outcome of one match, as `play_match` returns it.

    Attributes:
        places: Each seat's place, from 1. Tied seats share the better place: 1, 1, 3.
        events: Everything that happened, in order, private events included.
    """

    places: tuple[int, ...]
    events: tuple[Any, ...] = field(repr=False)


def load_bot(name_or_path: str | os.PathLike[str], game: str) -> type[Bot]:
    """Import a bot by name or path, and return its class for `game`.

    The bot's code runs in this process, with no sandbox.
    """
    from arena.games.registry import find_game
    from arena.kit.importing import import_bot

    return import_bot(name_or_path, find_game(game))


def play_match(
    game: str,
    bots: Sequence[_Kind | tuple[_Kind, Mapping[str, Any]]],
    *,
    seed: int | str = 0,
    rules: Rules | str | Mapping[str, Any] | None = None,
) -> MatchResult:
    """Play one match in this process, with no sandbox and no limits.

    `bots` has one item for each seat: a class, a name, a path, or a pair of any of these and its
    params. `rules` is a preset's name, a mapping of options, or a `Rules`. The same seed gives the
    same match. A bot's exception is not caught, and an illegal move raises IllegalMove.
    """
    from arena.kit.local import play_locally

    places, events = play_locally(game, bots, str(seed), rules)
    return MatchResult(places, tuple(events))


def run_league(
    config: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    seed: int | str | None = None,
    fresh: bool = False,
    round: str | None = None,
) -> list[dict[str, Any]]:
    """Run a league as `arena run` does, and return its rankings as a list of dicts.

    There is one dict for each bot in each division, best first. It holds the bot's line of the
    ranking in report.json, and the name of its `division`. An excluded bot is left out, and is
    named in a warning.
    """
    from arena.config import read_config
    from arena.contest.running import run_and_report
    from arena.contest.setup import results_folder
    from arena.errors import ArenaError, UsageError
    from arena.league.run import Options
    from arena.text import printable

    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= 256):
        raise UsageError(f"workers cannot be {workers!r}. Choose 1 to 256, or None for all cores.")
    text = None if seed is None else str(seed)
    if text is not None and not (text.strip() and text.isprintable()):
        raise UsageError("seed needs a number or some text. Leave it out to use the config's.")
    league = read_config(Path(config))
    folder = results_folder(league, None if out is None else Path(out))
    options = Options(workers, text, fresh, progress=True, say=warnings.warn)
    summary = run_and_report(league, folder, options, round)

    from arena.reports import report_data, wording

    for remark in (*map(wording.exclusion, summary.excluded), *summary.notes):
        warnings.warn(printable(remark), stacklevel=2)
    if not summary.scheduled:
        raise ArenaError("No match could be rated: too few bots were admitted.")
    return [
        {"division": division["name"], **line}
        for division in report_data(summary)["divisions"]
        for line in division["ranking"]
    ]
