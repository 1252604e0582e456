"""Playing the contest's final: an ordinary league of each contestant's active upload.

Its results go in the main results folder.
"""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from arena.config.league import BotChoice, League
from arena.contest import run_and_report
from arena.errors import ArenaError
from arena.formats import format_of
from arena.league.admission import empty_divisions
from arena.league.run import Options
from arena.store.archive import open_archive
from arena.web.board import Board, board_path, read_board, write_board
from arena.web.engine.field import LadderField
from arena.web.hints import field_of
from arena.web.records.uploads import Upload, active_among
from arena.web.setup import SiteSetup


def with_entries(league: League, entries: list[Upload]) -> League:
    """Return the league with these uploads added to its bots, under their contestants' names."""
    base = league.path.parent.resolve()
    bots = (BotChoice(os.path.relpath(u.path.resolve(), base), "", u.name) for u in entries)
    return replace(league, bots=(*league.bots, *bots))


def play_final(
    setup: SiteSetup,
    field: LadderField,
    uploads: Mapping[str, list[Upload]],
    say: Callable[[str], None],
) -> None:
    """Play the contest's final and save its results, unless already done with these entries.

    If the entries have changed, as after a disqualification, the stored matches are reused.
    """
    entries = sorted(filter(None, map(active_among, uploads.values())))
    signature = field_of(setup, uploads)
    played = read_board(setup, "final")
    if played and played.field == signature:
        return
    board_path(setup, "final").unlink(missing_ok=True)
    if not entries:
        return
    league = _playable(with_entries(setup.league, entries), field, uploads)
    field.rest()
    say(f"The final has begun, in {setup.folder}.")
    options = Options(setup.workers, cluster=setup.cluster, say=say)
    summary = run_and_report(league, setup.folder, options)
    with open_archive(setup.folder) as archive:
        manifest = archive.manifest
        lineups = {d.name: archive.lineups(d, unrated_too=True) for d in manifest.divisions}
    # The store numbers only the versions that it has seen. Show the site's upload numbers.
    numbers = manifest.versions | {upload.name: upload.number for upload in entries}
    divisions = (
        replace(d, ranking=tuple(replace(line, version=numbers[line.bot]) for line in d.ranking))
        for d in summary.divisions
    )
    summary = replace(summary, divisions=tuple(divisions))
    manifest.versions.update(numbers)
    write_board(setup, Board("final", time.time(), summary, manifest, lineups, field=signature))
    say(f"The final is played. Its report is {setup.folder / 'report.html'}")


def _playable(league: League, field: LadderField, uploads: Mapping[str, list[Upload]]) -> League:
    """Return the league without the divisions that have too few entrants, or their grades.

    Such a division would stop the whole league from starting.
    """
    tried = field.tried(field.active(uploads).values())
    divisions = tuple(
        choice
        for choice, division in zip(league.divisions, empty_divisions(league), strict=True)
        if not format_of(division).shortage([b for b in tried if choice.name in tried[b].passed])
    )
    if not divisions:
        raise ArenaError("The final cannot be played: no division has enough entrants.")
    names = [division.name for division in divisions]
    grades = tuple(grade for grade in league.grades if grade.division in names)
    return replace(league, divisions=divisions, grades=grades)
