"""Turning an entry that `arena import` made into the first version of a contestant's account.

Until its people are invited, such an entry plays as one of the config's own bots.
"""

import io
import time

from arena.classroom.register import records_of
from arena.contest.records.accounts import Account
from arena.contest.served import Contest
from arena.errors import UsageError
from arena.submissions.files import UnusableSubmission
from arena.submissions.folders import read_folder
from arena.submissions.zips import write_zip


def imported_entries(contest: Contest) -> dict[str, str]:
    """Return where each imported entry is that no account has yet, by its name.

    An entry that the config uses as an anchor, an opponent or an examiner stays the config's.
    """
    league = contest.league
    sources = {name: contest.configured[name] for name in contest.own_bots}
    names = records_of(sources, league.path.parent).keys() - league.reference_bots
    return {name: source for name, source in sources.items() if name in names}


def adopt(contest: Contest, account: Account, entry: str) -> None:
    """Hand an imported entry in for an account. Call this inside `contest.changing`.

    It counts as in time for the first round whose results are not yet published.
    """
    records, folder = contest.records, contest.league.path.parent / contest.configured[entry]
    try:
        packed = io.BytesIO(write_zip(read_folder(folder, set())))
    except UnusableSubmission as reason:
        raise UsageError(f"{folder}: {reason}") from None
    awaited = (records.rounds.cutoff(r, account) for r in records.rounds.now() if not r.edition)
    records.uploads.add(account, "imported.zip", packed, min([time.time(), *awaited]), None)
    records.accounts.adopt(entry)
    records.database.note(f"Handed in the imported entry {entry} for its account.")
