"""Summarising a whole results folder."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arena.reports.model import EntrantDetails, Origin, OverallStanding, Summary
from arena.standings import Standings
from arena.standings.rounds import RoundRanking, on_one_scale
from arena.store.archive import Archive
from arena.store.students import read_students


def everyone(archive: Archive) -> list[str]:
    """Every name in the league, admitted or not."""
    manifest = archive.manifest
    names = {entrant.name for entrant in manifest.entrants}
    names.update(exclusion.bot for exclusion in manifest.excluded)
    for division in manifest.divisions:
        names.update(division.entrants, division.opponents)
    return sorted(names)


def summarise(archive: Archive, shown: Callable[[str], str] = str) -> Summary:
    """Rate the archive's run. `shown` gives the name that a bot appears under."""
    from arena import rating  # late, so that a replay does not wait for numpy and scipy
    from arena.reports.division import rounded, summarise_division

    manifest = archive.manifest
    names = everyone(archive)
    number = {name: position for position, name in enumerate(names)}
    divisions, rated = [], []
    for division in manifest.divisions:
        standings = Standings.of(archive, division)
        divisions.append(summarise_division(standings, manifest.versions, shown))
        if standings.scheduled:  # one that nobody can play must not empty the overall table
            rated.append((standings.ratings, [number[name] for name in standings.names]))
    overall = (
        OverallStanding(shown(name), s.rank, *(rounded(x, 4) for x in (s.score, s.low, s.high)))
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
        excluded=tuple(replace(e, bot=shown(e.bot)) for e in manifest.excluded),
        notes=manifest.notes,
        is_round=bool(archive.history) and archive.history[-1].run == archive.run_number,
        rounds=tuple(_renamed(each, shown) for each in on_one_scale(archive.history)),
        origin=Origin(
            folder=_nearby(archive.folder),
            config_path=_nearby(Path(manifest.config_path)),
            config_text=manifest.config_text,
            seed=archive.public_seed,
            seed_hash=archive.seed_hash,
            entries={
                shown(e.name): EntrantDetails(
                    manifest.versions[e.name], e.source, e.fingerprint, e.params
                )
                for e in manifest.entrants
            },
            student_ids=frozenset(student.id for student in read_students(archive.folder) or ()),
        ),
    )


def _renamed(kept: RoundRanking, shown: Callable[[str], str]) -> RoundRanking:
    ranking = tuple(line | {"bot": shown(line["bot"])} for line in kept.ranking)
    return dataclasses.replace(kept, ranking=ranking)


def _nearby(path: Path) -> str:
    """Relative where it can be, since a report gets mailed."""
    with suppress(ValueError, OSError):
        path = path.relative_to(Path.cwd())
    return str(path)
