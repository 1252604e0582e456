"""Playing a round's final: an ordinary league, in a folder that becomes an edition once whole.

A later edition begins as a copy of the one before. It keeps that edition's config and bots, and
plays only the matches that the correction calls for.
"""

import shutil
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from arena.config.league import League
from arena.config.reader import league_of
from arena.contest.board import FINAL_BOARD, write_board
from arena.contest.engine.entries import is_unpacked, name_clash, own_entries, unpack
from arena.contest.engine.first_round import copy_folder, copy_results, show_in_results_folder
from arena.contest.engine.workers import Patience
from arena.contest.records.editions import DueFinal, Edition, Entries
from arena.contest.results import board_of
from arena.contest.running import keep_round, with_hints
from arena.contest.served import Contest
from arena.errors import ArenaError
from arena.files.writing import sync_tree
from arena.league.history import house_bots_in
from arena.league.run import Options, Run
from arena.reports.files import write_formats
from arena.store.archive import open_archive
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME
from arena.store.records import Manifest
from arena.store.students import write_students
from arena.store.writer import Writer, open_writer
from arena.submissions import Field
from arena.submissions.frozen import keep_only


def play_final(contest: Contest, due: DueFinal, options: Options) -> None:
    """Play a final that is due, and record it as an edition if it is still due by then.

    Raise Abandoned if its entries or its deadline change during play.
    """
    editions, round = contest.records.editions, due.round
    if not due.uploads and not due.previous:
        return editions.record_no_final(due, "No entry was accepted in time.")
    folder = _draft(contest, due)
    before = _manifest_of(contest, due.previous) if due.previous else None
    league = _league(contest, due, before)
    with open_writer(folder) as store:
        _prepare(store, contest, due)
        field, entries = _field(contest, league, due, before, store)
    if due.previous and entries == due.previous.entries:  # what could not be unpacked still cannot
        return shutil.rmtree(folder)

    options.say(f"Playing the round {round.name}, in {folder}.")
    options = replace(options, heartbeat=Patience(0, lambda: not editions.is_still_due(due)))
    options = replace(options, admitted=lambda run: _need_toolchains(run, due))
    Run(league, folder, with_hints(league, folder, options), field).play()
    if round.position > 1:
        keep_round(folder, round.name, options.say)
    accounts = {name: id for id, (name, _) in entries.items()}
    write_students(folder, contest.people.students(round, accounts))  # so that reports hide ids
    board = board_of(folder, time.time(), accounts)
    if not board.summary.scheduled and not due.previous:
        return editions.record_no_final(due, "No division has enough bots that can play.")
    write_formats(board.summary, folder)
    write_board(folder / FINAL_BOARD, board)
    keep_only(folder / SUBMISSIONS_NAME, {each.plugin.content for each in field.entrants})
    sync_tree(folder)
    if round.position == 1 and editions.is_still_due(due):
        show_in_results_folder(contest, due.number, board.made)
    with contest.changing():
        if editions.is_still_due(due):
            editions.record(due, board.made, entries)
            options.say(f"The round {round.name} is played. Its report is {folder / 'report.html'}")
    return None


def _need_toolchains(run: Manifest, due: DueFinal) -> None:
    """Raise ArenaError if a final would leave out an accepted upload for want of a compiler."""
    names = {upload.name for upload in due.uploads}
    for out in run.excluded:
        if out.kind == "toolchain" and out.bot in names:
            raise ArenaError(f"{out.bot} cannot play here. {out.reason}")


def _draft(contest: Contest, due: DueFinal) -> Path:
    """Return the folder in which to play a final, making it unless an earlier attempt has."""
    setup, position = contest.setup, due.round.position
    folder = setup.edition(position, due.number)
    setup.round(position).parent.mkdir(mode=0o700, exist_ok=True)
    if not folder.exists():
        shutil.rmtree(copy := folder.with_name(".draft"), ignore_errors=True)
        copy.mkdir(parents=True)
        if due.previous:
            copy_results(setup.edition(position, due.previous.number), copy)
        elif position == 1 and (setup.folder / STORE_NAME).exists():
            copy_results(setup.folder, copy)  # its store knows which dice have been dealt
        sync_tree(copy)
        copy.rename(folder)
    elif due.previous:  # an earlier attempt may have deleted code that plays after all
        earlier = setup.edition(position, due.previous.number) / SUBMISSIONS_NAME
        copy_folder(earlier, folder / SUBMISSIONS_NAME)
    return folder


def _manifest_of(contest: Contest, edition: Edition) -> Manifest:
    with open_archive(contest.setup.edition(edition.round, edition.number)) as archive:
        return archive.manifest


def _league(contest: Contest, due: DueFinal, before: Manifest | None) -> League:
    """Return the league to play: the config's, or for a correction the one that was published."""
    now = contest.league
    league = league_of(now.path, before.config_text.encode()) if before else now
    seed = None if due.round.secret else due.round.seed
    return replace(league, name=now.name, seed=seed, sandbox=now.sandbox, starter=now.starter)


def _prepare(store: Writer, contest: Contest, due: DueFinal) -> None:
    """Give a draft's store its round's seed, and the earlier rounds for its report to show."""
    round, records = due.round, contest.records
    store.migrate()
    if round.secret:
        store.set_meta("secret", round.seed)
    if round.revealed:
        store.set_meta("revealed", round.seed)
    if round.position > 1:
        names = {each.id: each.name for each in records.accounts.contestants()}
        names |= {upload.account: upload.name for upload in due.uploads}
        store.forget_rounds()
        for earlier in contest.results.rankings(records.rounds.now()[: round.position - 1], names):
            store.keep_round(earlier)


def _field(
    contest: Contest, league: League, due: DueFinal, before: Manifest | None, store: Writer
) -> tuple[Field, Entries]:
    """Freeze everything that plays in a final. Return that field, and its accounts' entries."""
    submissions = store.path.parent / SUBMISSIONS_NAME
    earlier = due.previous.entries if due.previous else {}
    parts, entries = [], {}
    for upload in due.uploads:
        if before and earlier.get(upload.account) == (upload.name, upload.number):
            parts.append(_as_in(before, {upload.name: upload.number}))
        else:
            parts.append(unpack(league, upload, submissions))
        entries[upload.account] = upload.name, upload.number * is_unpacked(parts[-1])
    if before:
        theirs = {name for name, _ in (*earlier.values(), *entries.values())}
        names = {each.name for each in before.entrants} | {out.bot for out in before.excluded}
        own = _as_in(before, {name: before.versions.get(name, 1) for name in names - theirs})
        parts.append(Field((), (), (f"This is edition {due.number}. {due.note}",)))
    else:
        own = _own_bots(contest, league, due, store)
    return Field.of([*parts, own]), entries


def _as_in(run: Manifest, numbers: Mapping[str, int]) -> Field:
    """Return the entries with these names and version numbers, just as an earlier run had them."""
    entrants = tuple(each for each in run.entrants if each.name in numbers)
    unusable = numbers.keys() - {each.name for each in entrants}
    excluded = tuple(out for out in run.excluded if out.bot in unusable)
    notes = tuple(note for note in run.notes if note.partition(": ")[0] in numbers)
    return Field(entrants, excluded, notes, numbers=numbers)


def _own_bots(contest: Contest, league: League, due: DueFinal, store: Writer) -> Field:
    """Freeze the config's bots, with versions that carry on from the last round that was played."""
    records = contest.records
    played = filter(
        None, map(records.editions.latest, records.rounds.now()[: due.round.position - 1])
    )
    last = next((_manifest_of(contest, each) for each in reversed([*played])), None)
    known = {each.name: each for each in last.entrants} if last else {}
    house = house_bots_in(store) + [each for each in known.values() if each.plugin.kind == "house"]
    own = own_entries(league, store.path.parent / SUBMISSIONS_NAME, house)
    own = own.without(records.accounts.adopted())
    if clashes := set(own.names) & {upload.name for upload in due.uploads}:
        raise name_clash(league, min(clashes))
    numbers = {
        each.name: last.versions[each.name] + (each.fingerprint != known[each.name].fingerprint)
        for each in own.entrants
        if last and each.name in known
    }
    return replace(own, numbers=numbers)
