"""A copy of the reports that can be posted in public, and the organiser's key to it."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.errors import ArenaError
from arena.files.writing import write_text
from arena.plugins.entrant import Exclusion
from arena.reports.data import spreadsheet
from arena.reports.files import reports_folder, write_formats
from arena.reports.league import everyone, summarise
from arena.reports.model import DivisionSummary, FaultGroup, Featured, Standing, Summary
from arena.reports.names import mentions
from arena.reports.reasons import WITHHELD
from arena.reports.sharing import public_fault
from arena.store.archive import open_archive

COPY_NAME = "anonymous"
KEY_NAME = "anonymous-key.csv"
# Apart from the key, which organisers move away or edit in a spreadsheet.
_RECORD_NAME = ".aliases.json"

_SHADES = (
    "amber azure cedar cobalt copper coral crimson ember hazel indigo ivory jade lilac linen maple "
    "mint ochre olive opal pearl plum ruby saffron sage scarlet silver slate teal topaz velvet"
)
_ANIMALS = (
    "badger bison crane dolphin eagle falcon finch fox gecko hare heron ibis koala lark lynx "
    "marten moose orca otter owl panda puffin raven robin seal stork swan tiger wolf wren"
)


class AnonymousCopy(NamedTuple):
    summary: Summary
    folder: Path
    key: Path


def write_anonymous_copy(folder: Path, round: str | None = None) -> AnonymousCopy:
    with open_archive(folder, round) as archive:
        rankings = (each["ranking"] for kept in archive.history for each in kept.rankings)
        names = sorted({*everyone(archive), *(line["bot"] for each in rankings for line in each)})
        aliases = _aliases(archive.folder / _RECORD_NAME, names)
        summary = _stripped(summarise(archive, aliases.__getitem__), names)
    copy = AnonymousCopy(summary, reports_folder(archive) / COPY_NAME, archive.folder / KEY_NAME)
    key = spreadsheet(("alias", "bot"), sorted((aliases[name], name) for name in names))
    write_text(copy.key, key, private=True)
    write_formats(summary, copy.folder)
    return copy


def _aliases(record: Path, names: Sequence[str]) -> dict[str, str]:
    """Drawn by lot and then remembered, so that nothing can be worked out from a name."""
    try:
        aliases = msgspec.json.decode(record.read_bytes(), type=dict[str, str])
    except FileNotFoundError:
        aliases = {}
    except msgspec.DecodeError as error:
        raise ArenaError(
            f"{record} is damaged ({error}). Restore it, or delete it to draw new aliases."
        ) from None
    if unnamed := [name for name in names if name not in aliases]:
        taken = {*aliases.values(), *names}
        for name in unnamed:
            aliases[name] = _draw_alias(taken)
            taken.add(aliases[name])
        write_text(record, msgspec.json.encode(aliases).decode(), private=True)
    return aliases


def _draw_alias(taken: set[str]) -> str:
    shades, animals = _SHADES.split(), _ANIMALS.split()
    crowded = len(taken) > len(shades) * len(animals) // 2
    while True:
        alias = f"{secrets.choice(shades)}-{secrets.choice(animals)}"
        if crowded:
            alias += f"-{secrets.randbelow(len(taken))}"
        if alias not in taken:
            return alias


def _stripped(summary: Summary, names: Sequence[str]) -> Summary:
    """Drop every text that an entrant or the organiser wrote, but for titles that name no bot."""

    def title(text: str, otherwise: str) -> str:
        return otherwise if any(mentions(text, name) for name in names) else text

    titles = {
        d.name: d.name
        if d.name == f"{d.game.name}-{d.players}p"
        else title(d.name, f"division {n}")
        for n, d in enumerate(summary.divisions, 1)
    }
    for kept in summary.rounds:
        titles.setdefault(kept.division, title(kept.division, f"division {len(titles) + 1}"))
    rounds = dict.fromkeys(kept.round for kept in summary.rounds)
    round_titles = {name: title(name, f"round {n}") for n, name in enumerate(rounds, 1)}
    excluded = (Exclusion(e.bot, titles.get(e.division or ""), WITHHELD) for e in summary.excluded)
    return replace(
        summary,
        name=title(summary.name, "league"),
        divisions=tuple(_division(d, titles[d.name]) for d in summary.divisions),
        excluded=tuple(sorted(excluded, key=lambda exclusion: exclusion.bot)),
        notes=(),
        rounds=tuple(
            replace(
                kept,
                round=round_titles[kept.round],
                division=titles[kept.division],
                ranking=tuple(x | {"source": None, "fingerprint": None} for x in kept.ranking),
            )
            for kept in summary.rounds
        ),
        origin=None,
    )


def _division(division: DivisionSummary, name: str) -> DivisionSummary:
    ranking, featured = map(_standing, division.ranking), map(_featured, division.featured)
    return replace(division, name=name, ranking=tuple(ranking), featured=tuple(featured))


def _standing(line: Standing) -> Standing:
    groups = (
        FaultGroup(group.count, public_fault(group.example), None) for group in line.fault_groups
    )
    return replace(line, fault_groups=tuple(groups))


def _featured(featured: Featured) -> Featured:
    # An id is a hash of the seed and the names, so it would confirm a guess.
    faults = tuple(map(public_fault, featured.match.faults))
    return replace(featured, match=replace(featured.match, id="", deal="", faults=faults))
