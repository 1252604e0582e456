"""Naming entrants, so that no submission can take another's name."""

import itertools
import json
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena import house
from arena.submissions.folders import is_folder, real
from arena.submissions.packages import Installed
from arena.submissions.sources import EntrySource, choice_error
from arena.text import printable


def tidy(name: str) -> str:
    return printable(unicodedata.normalize("NFC", name)).strip() or "unnamed"


def params_key(candidate: EntrySource) -> str:
    return json.dumps(candidate.choice.params, sort_keys=True)


def possible_names(candidate: EntrySource) -> Iterator[str]:
    """Best first, without end. Only the first can be free of '/', so a fallback takes no stem."""
    origin = candidate.origin
    if isinstance(origin, str):
        names = [origin]
    elif isinstance(origin, Installed):
        names = [origin.name, origin.full_name]
    else:
        stem = tidy(origin.name if is_folder(origin) else origin.stem)
        parent = real(origin.parent)
        names = [stem, f"{parent.name}/{stem}"]
        names += [f"{parent.name}/{origin.name}", f"{parent.parent.name}/{parent.name}/{stem}"]
    numbered = (f"{names[-1]} ({number})" for number in itertools.count(2))
    for name in map(tidy, itertools.chain(names, numbered)):
        if name == origin or name not in house.NAMES:
            yield name


def _claim(path: Path) -> tuple[int, bool]:
    """alice.py has a better claim to 'alice' than the zip or the notebook that it came from."""
    kind = 1 if is_folder(path) else {".py": 0, ".zip": 2}.get(path.suffix.lower(), 3)
    return kind, tidy(path.stem) != path.stem


def _precedence(candidate: EntrySource) -> tuple[object, ...]:
    """Who chooses first. It depends on neither the config's order nor a folder's."""
    origin = candidate.identity
    return (
        not candidate.choice.name,
        not candidate.listed,
        _claim(candidate.origin) if isinstance(candidate.origin, Path) else (),
        origin.parts if isinstance(origin, Path) else (str(origin),),
        params_key(candidate),
    )


def _without_repeats(candidates: Iterable[EntrySource]) -> Iterator[EntrySource]:
    seen: set[object] = set()
    listed: dict[object, EntrySource] = {}
    for candidate in candidates:
        if not candidate.choice.name:
            key = (candidate.identity, params_key(candidate))
            if key in seen:
                continue
            seen |= {key, (candidate.location, key[1])}
            first = listed.setdefault(key[0], candidate) if candidate.listed else candidate
            if first is not candidate:
                raise choice_error(
                    candidate.choice,
                    f"{candidate.choice.use!r} is also entered at {first.choice.where}, with other "
                    "params. Give one of them a name, as in 'name: bold'.",
                )
        yield candidate


def _house_names(candidate: EntrySource) -> tuple[str, ...]:
    """`expert@1` may also be called `expert`, and so meets the dice that it did under that name."""
    origin = candidate.origin
    return (origin, house.NAMES[origin][0]) if isinstance(origin, str) else ()


def assign_names(candidates: Iterable[EntrySource]) -> dict[str, EntrySource]:
    """Each candidate under its name, in name order. One that is entered twice alike is one."""
    named: dict[str, EntrySource] = {}
    for candidate in _without_repeats(sorted(candidates, key=_precedence)):
        choice = candidate.choice
        name = tidy(choice.name) if choice.name else None
        if name in house.NAMES and name not in _house_names(candidate):
            raise choice_error(choice, f"{name!r} is a house bot's name. Choose another.")
        if name is None and isinstance(candidate.origin, str):
            name = candidate.origin
        if name in named:
            raise choice_error(
                choice,
                f"the name {name!r} is also given at {named[name].choice.where}. Change one.",
            )
        named[name or next(n for n in possible_names(candidate) if n not in named)] = candidate
    return dict(sorted(named.items()))
