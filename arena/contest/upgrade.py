"""Upgrading a site's folder from format 1, which had one deadline and one final, and no rounds.

The files are prepared first, in ways that format 1 does not notice, and the database then changes
in one transaction. So an interrupted upgrade leaves the old site whole, and is simply run again.
"""

import contextlib
import json
import shutil
import time

from msgspec.structs import replace

from arena.config.reader import league_of
from arena.contest.board import FINAL_BOARD, Board, read_board, write_board
from arena.contest.engine.first_round import COPIED_SETTING, copy_mark, copy_results
from arena.contest.records.editions import CONFIG_SETTING
from arena.contest.records.rounds import Proposal
from arena.contest.served import Contest
from arena.errors import ArenaError
from arena.files.writing import sync_tree
from arena.reports.files import write_reports
from arena.store.archive import open_archive
from arena.store.database import STORE_NAME
from arena.store.records import Manifest, to_json
from arena.store.students import STUDENTS_NAME
from arena.store.writer import locked, open_writer


def upgrade(contest: Contest) -> None:
    """Turn a site of format 1 into one with a single round. The caller must hold its lock."""
    setup, records = contest.setup, contest.records
    ids = dict(records.database.run("SELECT name, id FROM accounts WHERE id > 0"))
    if ladder := read_board(setup.ladder_board):
        write_board(setup.ladder_board, replace(ladder, accounts=ids))
    with locked(setup.folder):
        final = read_board(setup.site / FINAL_BOARD)
        run = final and _make_first_edition(contest, final, ids)
        with open_writer(setup.folder) as store:
            seed = run.seed if run else setup.league.seed or store.secret_seed()
            secret, revealed = seed == store.meta("secret"), store.is_revealed(seed)
    with records.database.transaction():
        _convert_tables(contest)
        # The config may have been edited since the final was played.
        league = league_of(setup.league.path, run.config_text.encode()) if run else setup.league
        proposal = Proposal.of(league.contest.rounds[0])
        moved = records.database.setting(f"deadline instead of {proposal.deadline}")
        deadline = json.loads(moved.replace("None", "null")) if moved else proposal.deadline
        if run or revealed:
            deadline = min(deadline or time.time(), time.time())
        round = records.rounds.add(proposal.name, deadline, proposal.freeze)
        hold, when = bool(records.database.setting("hold the final")), time.time()
        records.rounds.update(
            round, seed=seed, secret=run.secret if run else secret, hold=hold,
            revealed=when if revealed else None, proposal=proposal.encoded(),
        )  # fmt: skip
        if final and run:
            _record_first_edition(contest, final, run, ids)
    (setup.site / FINAL_BOARD).unlink(missing_ok=True)
    (setup.site / STUDENTS_NAME).unlink(missing_ok=True)


def _make_first_edition(contest: Contest, final: Board, ids: dict[str, int]) -> Manifest | None:
    """Copy the final into the folder of its edition, and return its run, or None if that is lost.

    `arena run` may have played in the results folder since, or have set the final's store aside.
    """
    setup, folder = contest.setup, contest.setup.edition(1, 1)
    wanted = final.manifest.entrants, final.manifest.divisions
    for path in (setup.folder / STORE_NAME, *setup.folder.glob("matches.*.sqlite")):
        runs = []
        with contextlib.suppress(ArenaError), open_archive(path) as archive:
            runs = list(archive.runs())
        if run := next(
            (r for r in runs if r.finished and (r.entrants, r.divisions) == wanted), None
        ):
            break
    else:
        return None
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(parents=True)
    copy_results(setup.folder, folder, path.name)
    if path.name != STORE_NAME or run is not runs[0]:
        with open_writer(folder) as store:
            store.save_run(run)
        write_reports(folder)
    accounts = {name: ids[name] for name in run.contestants() if name in ids}
    write_board(folder / FINAL_BOARD, replace(final, accounts=accounts))
    sync_tree(folder)
    return run


def _convert_tables(contest: Contest) -> None:
    database, folder = contest.records.database, contest.setup.site / "uploads"
    for table in ("accounts", "uploads"):
        database.run(f"ALTER TABLE {table} RENAME TO old_{table}")
    database.create_tables()
    database.run("INSERT INTO accounts SELECT id, name, folded, NULL, 0 FROM old_accounts WHERE id")
    database.run(
        "INSERT INTO rulings SELECT id, 1, disqualified FROM old_accounts "
        "WHERE disqualified NOT NULL"
    )
    for *which, path, received, chosen, status, reason in database.run("SELECT * FROM old_uploads"):
        size = (folder / path).stat().st_size if (folder / path).exists() else 0
        row = *which, path, size, received, json.dumps([received, chosen]), status, reason
        database.run("INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", *row)
    for table in ("accounts", "uploads"):
        database.run(f"DROP TABLE old_{table}")


def _record_first_edition(
    contest: Contest, final: Board, run: Manifest, ids: dict[str, int]
) -> None:
    records, numbers = contest.records, final.manifest.versions  # the board has the uploads' own
    round, active = records.rounds.now()[0], records.uploads.active()
    entries = {
        ids[name]: (name, numbers.get(name) or (active[name].number if name in active else 0))
        for name in run.contestants()
        if name in ids
    }
    row = final.made, None if round.hold else final.made, to_json(entries)
    records.database.run("INSERT INTO editions VALUES (1, 1, ?, ?, '', ?)", *row)
    records.database.set(CONFIG_SETTING, run.config_text)
    records.database.set(COPIED_SETTING, copy_mark(final.made, round.revealed))
    records.rounds.update(round, basis=records.editions.basis(round, entries))
    records.rounds.enter(round, "held" if round.hold else "published")
