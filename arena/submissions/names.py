"""Naming entrants, so that no submission can take another's name."""

import itertools
import json
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena import house
from arena.submissions.files import stem
from arena.submissions.folders import is_folder, real
from arena.submissions.packages import Installed
from arena.submissions.sources import EntrySource, choice_error
from arena.text import printable


def tidy(name: str) -> str:
    """Return a name in printable, normalised form, or "unnamed" if nothing is left of it."""
    return printable(unicodedata.normalize("NFC", name)).strip() or "unnamed"


def params_key(candidate: EntrySource) -> str:
    """Return an entry's params as a string that is equal for equal params."""
    return json.dumps(candidate.choice.params, sort_keys=True)


def possible_names(candidate: EntrySource) -> Iterator[str]:
    """Yield an endless series of names that an entry could take, the best first.

    Every name after the first contains '/', so a fallback never takes another entry's plain name.
    House bots' names are skipped, except for the house bot itself.
    """
    origin = candidate.origin
    if isinstance(origin, str):
        names = [origin]
    elif isinstance(origin, Installed):
        names = [origin.name, origin.full_name]
    else:
        plain = tidy(origin.name if is_folder(origin) else stem(origin.name))
        parent = real(origin.parent)
        names = [plain, f"{parent.name}/{plain}"]
        names += [f"{parent.name}/{origin.name}", f"{parent.parent.name}/{parent.name}/{plain}"]
    numbered = (f"{names[-1]} ({number})" for number in itertools.count(2))
    for name in map(tidy, itertools.chain(names, numbered)):
        if name == origin or name not in house.NAMES:
            yield name


def _claim(path: Path) -> tuple[int, bool]:
    """Return a sort key that ranks paths which want the same name, the best claim first.

    For example, alice.py gets 'alice' ahead of the zip or the notebook that it came from.
    """
    kind = 1 if is_folder(path) else {".py": 0, ".zip": 2}.get(path.suffix.lower(), 3)
    return kind, tidy(path.stem) != path.stem


def _precedence(candidate: EntrySource) -> tuple[object, ...]:
    """Return a sort key for the order in which entries pick their names.

    The order does not depend on how the config or a folder lists the entries.
    """
    origin = candidate.identity
    return (
        not candidate.choice.name,
        not candidate.listed,
        _claim(candidate.origin) if isinstance(candidate.origin, Path) else (),
        origin.parts if isinstance(origin, Path) else (str(origin),),
        params_key(candidate),
    )


def _without_repeats(candidates: Iterable[EntrySource]) -> Iterator[EntrySource]:
    """Yield the entries, skipping an unnamed one that repeats a plugin with the same params.

    Raises UsageError if the config lists a plugin twice with different params and names neither.
    """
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
    """Return the names reserved for built-in bots that an entry may take: none, unless it is one.

    `expert@1` may also be called `expert`, so that it gets the same dice as it did under that name.
    """
    origin = candidate.origin
    return (origin, house.NAMES[origin][0]) if isinstance(origin, str) else ()


def assign_names(candidates: Iterable[EntrySource]) -> dict[str, EntrySource]:
    """Give each entry a unique name, and return the entries by name, sorted.

    A plugin that is entered twice with the same params and no name counts once.
    """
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
