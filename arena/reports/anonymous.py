"""Writing a copy of the reports with aliases for the bots' names, and the organiser's key to it."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.errors import ArenaError
from arena.files.writing import write_text
from arena.match import Fault
from arena.plugins.entrant import WITHHELD, Exclusion
from arena.reports.data import spreadsheet
from arena.reports.files import reports_folder, write_formats
from arena.reports.league import everyone, summarise
from arena.reports.model import (
    Cup,
    DivisionSummary,
    FaultGroup,
    Featured,
    StageSummary,
    Standing,
    Summary,
)
from arena.store.archive import open_archive

COPY_NAME = "anonymous"
KEY_NAME = "anonymous-key.csv"
# The aliases are stored apart from the key, since organisers move the key or edit it.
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
    """An anonymous copy of the reports: its summary, its folder, and the key to its aliases."""

    summary: Summary
    folder: Path
    key: Path


def write_anonymous_copy(folder: Path, round: str | None = None) -> AnonymousCopy:
    """Write reports that can be posted in public, with an alias for each bot, and a private key."""
    with open_archive(folder, round) as archive:
        rankings = (each["ranking"] for past in archive.history for each in past.rankings)
        names = sorted({*everyone(archive), *(line["bot"] for each in rankings for line in each)})
        aliases = _aliases(archive.folder / _RECORD_NAME, names)
        summary = _anonymised(summarise(archive, aliases.__getitem__))
    copy = AnonymousCopy(summary, reports_folder(archive) / COPY_NAME, archive.folder / KEY_NAME)
    key = spreadsheet(("alias", "bot"), sorted((aliases[name], name) for name in names))
    write_text(copy.key, key, private=True)
    write_formats(summary, copy.folder)
    return copy


def _aliases(record: Path, names: Sequence[str]) -> dict[str, str]:
    """Return each name's alias, drawing any new ones at random and saving them in `record`.

    Aliases are random so that nobody can work one out from a name.
    """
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


def _anonymised(summary: Summary) -> Summary:
    """Return the summary without any text that a contestant or the organiser wrote.

    That includes the names of the league, its divisions and its rounds, since any could name a bot.
    """
    titles = {
        d.name: d.name if d.name == f"{d.game.name}-{d.players}p" else f"division {n}"
        for n, d in enumerate(summary.divisions, 1)
    }
    for past in summary.rounds:
        titles.setdefault(past.division, f"division {len(titles) + 1}")
    rounds = dict.fromkeys(past.round for past in summary.rounds)
    round_titles = {name: f"round {n}" for n, name in enumerate(rounds, 1)}
    excluded = (Exclusion(e.bot, titles.get(e.division or ""), WITHHELD) for e in summary.excluded)
    return replace(
        summary,
        name="league",
        divisions=tuple(_anonymous_division(d, titles) for d in summary.divisions),
        excluded=tuple(sorted(excluded, key=lambda exclusion: exclusion.bot)),
        notes=(),
        rounds=tuple(
            replace(
                past,
                round=round_titles[past.round],
                division=titles[past.division],
                ranking=tuple(x | {"source": None, "fingerprint": None} for x in past.ranking),
            )
            for past in summary.rounds
        ),
        origin=None,
    )


def _anonymous_division(division: DivisionSummary, titles: Mapping[str, str]) -> DivisionSummary:
    ranking, featured = (
        map(_anonymous_standing, division.ranking),
        map(_anonymous_featured, division.featured),
    )
    name, cup = titles[division.name], division.cup and _anonymous_cup(division.cup, titles)
    return replace(division, name=name, ranking=tuple(ranking), featured=tuple(featured), cup=cup)


def _anonymous_cup(cup: Cup, titles: Mapping[str, str]) -> Cup:
    def without_ids(stage: StageSummary) -> StageSummary:
        heats = (replace(heat, match_ids=("",) * len(heat.match_ids)) for heat in stage.heats)
        return replace(stage, heats=tuple(heats))

    stages = tuple(map(without_ids, cup.stages))
    return replace(cup, seeded_by=titles.get(cup.seeded_by or ""), stages=stages)


def _anonymous_standing(line: Standing) -> Standing:
    groups = (
        FaultGroup(group.count, group.example.in_public(), None) for group in line.fault_groups
    )
    return replace(line, fault_groups=tuple(groups))


def _anonymous_featured(featured: Featured) -> Featured:
    # A match id is a hash of the seed and the real names, so it could confirm a guess at a name.
    faults = tuple(map(Fault.in_public, featured.match.faults))
    return replace(featured, match=replace(featured.match, id="", deal="", faults=faults))
