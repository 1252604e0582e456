"""Opening a served contest: checking its config, upgrading its folder, and adopting its rounds.

The config only proposes. A round's deadline and seed are those in the database, and an edit of the
config changes them only where that would not undo what contestants have been promised.
"""

import contextlib
import shutil
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from arena.classroom.adjustments import read_adjustments
from arena.classroom.gradebook import GRADEBOOK_NAME
from arena.classroom.register import roster_of
from arena.classroom.similar import SIMILAR_NAME
from arena.config.league import RoundChoice
from arena.contest.adopting import adopt, imported_entries
from arena.contest.engine.entries import name_clash, own_entries
from arena.contest.records.accounts import folded
from arena.contest.records.database import FORMAT
from arena.contest.records.editions import CONFIG_SETTING
from arena.contest.records.rounds import Proposal, Round
from arena.contest.records.uploads import DAY
from arena.contest.served import Contest
from arena.contest.setup import EDITIONS_NAME, SITE_NAME, SiteSetup, is_kept_by_a_site
from arena.contest.upgrade import upgrade
from arena.errors import ArenaError, UsageError
from arena.hosting.process import why_no_sandbox
from arena.kit.check.loading import temporary_submissions
from arena.league import protection
from arena.league.admission import check_names
from arena.league.grading import house_examiners
from arena.store.students import STUDENTS_NAME
from arena.store.writer import locked, open_writer
from arena.text import listing

_PRIVATE = (
    *(SITE_NAME, EDITIONS_NAME, "matches*.sqlite", "marks", "gradebook-edits"),
    *(GRADEBOOK_NAME, SIMILAR_NAME, STUDENTS_NAME),
)
_STAYS_FROZEN = " The ladder stays frozen. To thaw it, set the deadline on this page."
_ADD_A_ROUND = """\
the results of {0} are published, so its deadline stays, and this edit has no effect. To go on \
with the contest, add a round on the organiser's page, or at the end of the config's `rounds`."""
_AS_ROUNDS = """ \
That list takes the place of `deadline`:
  contest:
    rounds:
      - {{name: {0}, deadline: "{1}"}}
      - {{name: round-2, deadline: "{2}"}}"""


def check_safe(setup: SiteSetup, *, loopback: bool) -> None:
    """Raise an error unless it is safe to run uploaded bots with this setup.

    Uploads need the sandbox. `sandbox: off` is allowed only without a cluster and with `loopback`,
    which means that only this machine can reach the site.
    """
    league = setup.league
    if league.sandbox == "off":
        if setup.cluster or not loopback:
            raise UsageError(
                f"{league.path} has `sandbox: off`, so an upload could do anything that you can. "
                "Remove that line, or keep the site to this machine: drop --host, --url and "
                "--cluster."
            )
    elif why_not := why_no_sandbox():
        raise ArenaError(
            f"Uploads must run in the sandbox, but {why_not}. Serve from a recent Linux. "
            "To try the site on this machine alone, put `sandbox: off` in the config."
        )
    else:
        protection.check_out_of_reach(league.path, setup.folder)


@contextlib.contextmanager
def open_contest(setup: SiteSetup, say: Callable[[str], None]) -> Iterator[Contest]:
    """Open a contest as its one server, which holds the site's lock, and adopt its config."""
    contest = _checked(setup)
    with locked(setup.site):
        _prepare(contest, say)
        shutil.rmtree(setup.scratch, ignore_errors=True)
        setup.scratch.mkdir(exist_ok=True)
        contest.records.uploads.discard_files()
        yield contest


def visit_contest(setup: SiteSetup, say: Callable[[str], None]) -> Contest:
    """Open a contest for one command. If its server is running, that server's config stands."""
    contest = _checked(setup)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(setup.site))
        except ArenaError:
            if contest.records.database.format < FORMAT:
                raise ArenaError(f"An older Arena is serving {setup.folder}. Stop it.") from None
        else:
            _prepare(contest, say)
    return contest


def _checked(setup: SiteSetup) -> Contest:
    """Return the contest, having raised UsageError for any mistake that would stop its final."""
    league = setup.league
    if is_kept_by_a_site(setup.folder):
        raise UsageError(f"{setup.folder} is part of another contest. Choose a folder with --out.")
    with temporary_submissions() as store:
        own = own_entries(league, store)
        house_examiners(league, own, store, earlier=())
    check_names(league, own)
    roster_of(league)
    read_adjustments(league)
    contest = Contest(setup)
    contest.configured = own.sources
    return contest


def _prepare(contest: Contest, say: Callable[[str], None]) -> None:
    setup, records = contest.setup, contest.records
    for path in (path for pattern in _PRIVATE for path in setup.folder.glob(pattern)):
        if (mode := path.stat().st_mode) & 0o077:  # as after unzipping a backup
            path.chmod(mode & 0o700)
    if records.database.format < FORMAT:
        upgrade(contest)
    with contest.changing():
        for name in contest.own_bots:
            if not (account := records.accounts.named(name)):
                continue
            if records.uploads.of(account) or name not in imported_entries(contest):
                raise name_clash(contest.league, name)
            adopt(contest, account, name)
        records.database.set(CONFIG_SETTING, contest.league.text)
        contest.warnings = [*_adopt_rounds(contest), *_adopt_seed(contest)]
    for warning in contest.warnings:
        say(warning)


def _adopt_rounds(contest: Contest) -> Iterator[str]:
    """Bring the rounds into line with the config's edits, and yield a warning for each refused."""
    rounds, choices = contest.records.rounds, contest.league.contest.rounds
    is_new = not rounds.now()
    for round, choice in zip(rounds.now(), choices, strict=False):
        if round.proposal is None and folded(round.name) != folded(choice.name):
            yield (
                f"{choice.where}: {choice.name} and any rounds after it are not used, since round "
                f"{round.position} is {round.name}, which was added on the organiser's page. List "
                "that round here too, under its name, or remove it there."
            )
            choices = choices[: round.position - 1]
            break
    for round in reversed(rounds.now()[len(choices) :]):
        if round.proposal and round.state == "upcoming":  # the config had it, and no longer does
            with contextlib.suppress(UsageError):
                rounds.remove(round)
                contest.records.database.note(f"The config removed the round {round.name}.")
    # Last first, so that several deadlines can move later at once. Then in order, for earlier ones.
    for position in reversed(range(min(len(choices), len(rounds.now())))):
        _adopt_edit(contest, rounds.now()[position], choices[position])
    for round, choice in zip(rounds.now(), choices, strict=False):
        yield from _adopt_edit(contest, rounds.now()[round.position - 1], choice)
    for choice in choices[len(rounds.now()) :]:
        proposal = Proposal.of(choice)
        try:
            if not is_new and (proposal.deadline or 0) < time.time():
                raise UsageError("Its deadline has passed.")
            added = rounds.add(*proposal)
        except UsageError as error:
            yield f"{choice.where}: the round {choice.name} is not added. {error}"
            break
        rounds.update(added, proposal=proposal.encoded())
        if added.position == 1 and added.secret:
            rounds.update(added, seed=_first_secret(contest.setup.folder))
    names = [folded(round.name) for round in rounds.now()]
    for choice in (each for each in choices if names.count(folded(each.name)) > 1):
        raise UsageError(
            f"{choice.where}: the contest has another round called {choice.name}. Rounds are told "
            "apart by their position, so list every round in order, the finished ones too."
        )


def _adopt_edit(contest: Contest, round: Round, choice: RoundChoice) -> list[str]:
    """Apply what the config has changed in one round, and return a warning if that needs one."""
    rounds, note, new = contest.records.rounds, contest.records.database.note, Proposal.of(choice)
    old = msgspec.json.decode(round.proposal, type=Proposal) if round.proposal else None
    if new.name != round.name and not (old and old.name == new.name):
        rounds.update(round, name=new.name, proposal=old and old._replace(name=new.name).encoded())
        note(f"The config renamed the round {round.name} to {new.name}.")
        round = round._replace(name=new.name)
    if old and old[1:] == new[1:]:
        return []
    deadline = round.deadline if old and old.deadline == new.deadline else new.deadline
    if round.state == "published":
        if deadline is not None and deadline <= time.time():
            return []
        was, wanted = (
            f"{datetime.fromtimestamp(at, rounds.zone):%Y-%m-%d %H:%M} {rounds.zone or ''}".strip()
            for at in (round.deadline or 0, deadline or time.time() + 7 * DAY)
        )
        example = _AS_ROUNDS.format(round.name, was, wanted) * (len(rounds.now()) == 1)
        return [f"{choice.where}: {_ADD_A_ROUND.format(round.name)}{example}"]
    round, same_freeze = round._replace(freeze=new.freeze), round.freeze == new.freeze
    stays_frozen = same_freeze and rounds.would_thaw(round, deadline)
    try:
        rounds.move(round, deadline, keep_frozen=stays_frozen)
    except UsageError as error:
        return [f"{choice.where}: this deadline is not used. {error}"]
    rounds.update(round, freeze=new.freeze, proposal=new.encoded())
    when = rounds.written(deadline) if deadline else "none"
    note(f"The config set the deadline of {round.name} to {when}." + _STAYS_FROZEN * stays_frozen)
    return []


def _adopt_seed(contest: Contest) -> Iterator[str]:
    """Follow a change of the config's `seed`, except in the rounds whose seed is promised."""
    records, kept = contest.records, []
    for round in records.rounds.now():
        seed, secret = records.rounds.new_seed(round.position)
        if (secret and round.secret) or seed == round.seed:
            continue
        if round.is_over or (round.secret and records.uploads.by_name(disqualified_too=True)):
            kept.append(round.name)
            continue
        if secret and round.position == 1:
            seed = _first_secret(contest.setup.folder)
        records.rounds.update(round, seed=seed, secret=secret)
        records.database.note(f"The config changed the seed of {round.name}.")
    if kept and contest.league.seed is not None:
        yield (
            f"{contest.league.path}: `seed` is not used for {listing(kept)}, since a round keeps "
            "the seed whose hash its contestants were shown."
        )


def _first_secret(folder: Path) -> str:
    """Return the results folder's own secret seed, whose hash `arena seed` may have printed."""
    with locked(folder), open_writer(folder) as store:
        if store.is_revealed(seed := store.secret_seed()):
            raise ArenaError(
                f"The seed of {folder} has been revealed, so contestants could know the final's "
                "dice. Choose a new folder with --out."
            )
    return seed
