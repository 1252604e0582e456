"""Building the summary of a whole league from its results folder."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arena.formats import Knockout
from arena.reports.model import EntrantDetails, Origin, OverallStanding, Summary
from arena.standings import Standings
from arena.standings.rounds import RoundRanking, on_one_scale
from arena.store.archive import Archive
from arena.store.students import read_students


def everyone(archive: Archive) -> list[str]:
    """Return the sorted names of all the league's bots, including those that were excluded."""
    manifest = archive.manifest
    names = {entrant.name for entrant in manifest.entrants}
    names.update(exclusion.bot for exclusion in manifest.excluded)
    for division in manifest.divisions:
        names.update(division.entrants, division.opponents)
    return sorted(names)


def summarise(archive: Archive, display_name: Callable[[str], str] = str) -> Summary:
    """Rate the matches of an archive's run, and return the summary that reports are rendered from.

    `display_name` maps a bot's name to the name to show, such as an alias.
    """
    from arena import rating  # late, so that a replay does not wait for numpy and scipy
    from arena.reports.cup import with_bracket
    from arena.reports.division import rounded, summarise_division

    manifest = archive.manifest
    names = everyone(archive)
    number = {name: position for position, name in enumerate(names)}
    divisions, rated = [], []
    sources = dict.fromkeys(division.seeded_by for division in manifest.divisions)
    for division in manifest.divisions:
        standings = Standings.of(archive, division)
        divisions.append(summarise_division(standings, manifest.versions, display_name))
        if division.name in sources:  # the others are let go, to save memory
            sources[division.name] = standings
        if division.format == Knockout.name:
            source = sources[division.seeded_by]
            divisions[-1] = with_bracket(divisions[-1], standings, source, display_name)
        elif standings.scheduled:  # an unplayable division must not empty the overall table
            rated.append((standings.ratings, [number[name] for name in standings.names]))
    overall = (
        OverallStanding(
            display_name(name), s.rank, *(rounded(x, 4) for x in (s.score, s.low, s.high))
        )
        for name, s in zip(names, rating.overall(rated, len(names)), strict=True)
    )
    scheduled = sum(division.scheduled for division in divisions)
    stored = sum(division.matches for division in divisions)
    reused = min(manifest.reused, stored)
    return Summary(
        name=manifest.name,
        complete=manifest.finished and stored == scheduled,
        sandbox=manifest.sandbox,
        limits=manifest.limits,
        arena_version=manifest.arena_version,
        python_version=manifest.python_version,
        scheduled=scheduled,
        played=stored - reused,
        reused=reused,
        divisions=tuple(divisions),
        overall=tuple(sorted(overall, key=lambda s: (s.rank is None, s.rank, s.bot))),
        excluded=tuple(replace(e, bot=display_name(e.bot)) for e in manifest.excluded),
        notes=manifest.notes,
        is_round=bool(archive.history) and archive.history[-1].run == archive.run_number,
        rounds=tuple(_renamed(each, display_name) for each in on_one_scale(archive.history)),
        origin=Origin(
            folder=_relative_path(archive.folder),
            config_path=_relative_path(Path(manifest.config_path)),
            config_text=manifest.config_text,
            seed=archive.public_seed,
            seed_hash=archive.seed_hash,
            entries={
                display_name(e.name): EntrantDetails(
                    manifest.versions[e.name], e.source, e.fingerprint, e.params
                )
                for e in manifest.entrants
            },
            student_ids=frozenset(student.id for student in read_students(archive.folder) or ()),
        ),
    )


def _renamed(past: RoundRanking, display_name: Callable[[str], str]) -> RoundRanking:
    ranking = tuple(line | {"bot": display_name(line["bot"])} for line in past.ranking)
    return dataclasses.replace(past, ranking=ranking)


def _relative_path(path: Path) -> str:
    """Return a path relative to the working folder, if it is inside that folder.

    Reports get passed around, and an absolute path would show the organiser's folders.
    """
    with suppress(ValueError, OSError):
        path = path.relative_to(Path.cwd())
    return str(path)
