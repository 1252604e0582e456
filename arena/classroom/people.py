"""Deciding whether two records, such as an upload and a roster row, are the same student.

An uncertain match is left unmade, never guessed.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

Key = tuple[str, str]
"""A student's identifier, as (kind, value). Kinds include `canvas`, `mail`, `account` and `id`."""
_LASTING = ("canvas", "mail", "account")
"""The kinds of key that stay the same for a student, so that a mismatch rules out a match.

Moodle numbers students anew for each assignment, and a roster's ids may follow any scheme.
"""
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
ANONYMOUS = r"(?i:part[ie]cipante?|teilnehmer\D{0,3}|deelnemer) ?"
"""What Moodle calls a student in an identifier, or in place of a name, in several languages."""
ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.(?!(?:py|ipynb|zip)$)[\w-]+)*")


@dataclass(frozen=True)
class Person:
    """What one source, such as a file name or a roster, says of a student: a name and ids."""

    name: str
    keys: frozenset[Key] = frozenset()
    has_namesake: bool = False
    """Whether another student has the same name, so that the name alone cannot identify them."""


def keys_of(kinds: Iterable[str], value: str) -> frozenset[Key]:
    """Return (kind, case-folded value) pairs for identifying a student, one for each of `kinds`.

    A kind is "account" or "id", for example. An empty `value` gives no pairs.
    """
    return frozenset((kind, _folded(value)) for kind in kinds if value)


def labelled(label: str) -> Person:
    """Return a record of the student whom a file's name identifies, for matching to the roster.

    `label` may be a name, alias, account, id or email address.
    """
    numbers = {("id", number) for number in re.findall(r"(?<![^\W_])\d{3,}(?![^\W_])", label)}
    return Person(label, keys_of(("account", "alias", "label"), label) | numbers)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", _folded(name).translate(_PLAIN))
    bare = "".join(char for char in letters if not "\u0300" <= char <= "\u036f")
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare))[:12]


@lru_cache(maxsize=20_000)
def spellings(name: str) -> frozenset[str]:
    """Return the normalised forms of a name, for matching it however it was written.

    'Zoë Lee' becomes 'zoelee' and 'leezoe', plus forms with accented letters spelt out or dropped.
    """
    folded = _folded(name)
    forms = [folded, folded.translate(_SPELT_OUT)]
    if (lost := folded.encode("ascii", "ignore").decode()) and len(lost) + 3 >= len(folded) > 6:
        forms.append(lost)
    return frozenset(
        "".join(words[start:] + words[:start])
        for words in map(_words, forms)
        for start in range(len(words))
    )


def with_namesakes(people: Sequence[Person]) -> list[bool]:
    """Return, for each person, whether someone else has the same name."""
    forms = [spellings(person.name) for person in people]
    counts = Counter(form for each in forms for form in each)
    return [
        person.has_namesake or any(counts[form] > 1 for form in each)
        for person, each in zip(people, forms, strict=True)
    ]


def _certain(person: Person) -> set[Key]:
    """Return the identifiers that are enough alone to match a student.

    A bare id number is not, and nor is Moodle's number, which a group may have too.
    """
    return {key for key in person.keys if key[0] not in ("id", "moodle")}


def values_of(person: Person, kind: str) -> set[str]:
    """Return a student's identifiers of one kind."""
    return {value for own, value in person.keys if own == kind}


def _numbers(person: Person) -> set[str]:
    """Return all of a student's identifiers without leading zeros, for comparing id numbers."""
    return {value.lstrip("0") for _, value in person.keys}


def _one_name(first: Person, second: Person) -> bool:
    return not spellings(first.name).isdisjoint(spellings(second.name))


def share_a_word(first: Person, second: Person) -> bool:
    """Return whether two names share a word. In a name with no spaces, it may stand anywhere."""
    one, other = _words(first.name), _words(second.name)
    return any(
        len(word) > 2 and word in (whole[0] if len(whole) == 1 else whole)
        for words, whole in ((one, other), (other, one))
        for word in words
    )


def _names_allow(first: Person, second: Person) -> bool:
    """Return whether two records with the same number from Moodle can be one student."""
    hidden = any(re.fullmatch(rf"{ANONYMOUS}\d*", each.name) for each in (first, second))
    return hidden or _one_name(first, second) or share_a_word(first, second)


def is_named_otherwise(upload: Person, student: Person) -> bool:
    """Return whether a Canvas upload with a student's number bears another name, as a group's does.

    Canvas drops some letters of a name and adds none. A roster from elsewhere may differ more.
    """
    if not _words(upload.name) or _one_name(upload, student):
        return False
    if not values_of(student, "canvas"):
        return not share_a_word(upload, student)
    return not Counter("".join(_words(upload.name))) <= Counter("".join(_words(student.name)))


def team_key(name: str) -> str:
    """Return a team's name as it survives in any site's file names: its letters and digits."""
    return "".join(_words(name)) or _folded(name)


def _by_chance(first: Person, second: Person) -> bool:
    """Return whether one record has only Moodle's own number, which is not the other's account.

    Moodle counts from 1, so its number may well be the id that a teacher gave somebody else.
    """
    return any(
        {kind for kind, _ in one.keys} == {"moodle"}
        and values_of(one, "moodle").isdisjoint(values_of(other, "account"))
        for one, other in ((first, second), (second, first))
    )


def _nothing_against(first: Person, second: Person) -> bool:
    """Return whether two student records could be one person: no permanent identifier conflicts.

    An account name is one such identifier.
    """
    for kind in _LASTING:
        one, other = ({key for key in each.keys if key[0] == kind} for each in (first, second))
        if one and other and one.isdisjoint(other) and not _is_label(first, second, kind):
            return False
    return True


def _is_label(first: Person, second: Person, kind: str) -> bool:
    """Return whether either student's identifier of this kind is merely a copy of their name."""
    return any((kind, _folded(each.name)) in each.keys for each in (first, second))


def match(
    these: Sequence[Person], those: Sequence[Person], *, one_each: bool = True
) -> dict[int, int]:
    """Pair up the records in two lists that are certainly the same student.

    Return a map from positions in `these` to positions in `those`. If `one_each` is false, several
    of `these` may match the same one of `those`.
    """
    shared = [
        person
        for side in (these if one_each else (), those)
        for person, has_namesake in zip(side, with_namesakes(side), strict=True)
        if has_namesake
    ]
    unclear = {form for person in shared for form in spellings(person.name)}

    def own_name(person: Person) -> Iterable[str]:
        return forms if unclear.isdisjoint(forms := spellings(person.name)) else ()

    # The strongest evidence comes first. Equal numbers may be ids of different kinds, so the
    # names must agree too.
    tests: list[tuple[Callable[[Person], Iterable[object]], Callable[[Person, Person], bool]]] = [
        (_certain, lambda *_: True),
        (lambda person: values_of(person, "moodle"), _names_allow),
        (_numbers, _one_name),
        (own_name, _nothing_against),
        (
            lambda person: () if spellings(person.name) <= unclear else _numbers(person),
            lambda one, other: share_a_word(one, other) and not _by_chance(one, other),
        ),
    ]
    pairs: dict[int, int] = {}
    for marks, agree in tests:
        free = defaultdict(list)
        for position in set(range(len(those))) - set(pairs.values() if one_each else ()):
            for mark in marks(those[position]):
                free[mark].append(position)
        possible = {
            (position, other)
            for position, person in enumerate(these)
            if position not in pairs
            for mark in marks(person)
            for other in free.get(mark, ())
            if agree(person, those[other])
        }
        left, right = Counter(one for one, _ in possible), Counter(two for _, two in possible)
        pairs |= {a: b for a, b in possible if left[a] == 1 and (right[b] == 1 or not one_each)}
    return pairs


def without_ids(text: str, keys: Iterable[Key]) -> str:
    """Return `text` with every email address, and every numeric id among `keys`, removed."""
    text = ADDRESS.sub("", text)
    ids = {v for kind, v in keys if re.search(r"\d{3}", v) and (kind == "id" or v.isdigit())}
    for value in sorted(ids, key=lambda value: (-len(value), value)):
        text = re.sub(
            rf"(?i)[_ -]?(?<!\d)0*{re.escape(value.lstrip('0') or value)}(?!\d)", "", text
        )
    return text
