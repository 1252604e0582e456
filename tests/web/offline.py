"""A served contest in this process, with no server: the test turns its engine by hand."""

import csv
import io
import os
import re
import sys
import time
import traceback
import warnings
from contextlib import ExitStack
from unittest import mock

from arena.config import read_config
from arena.contest.engine import main
from arena.contest.opening import open_contest
from arena.contest.records.accounts import ORGANISER
from arena.contest.setup import SiteSetup
from arena.store.writer import open_writer
from arena.web.pages import make_app
from arena.web.site import Site


class Offline:
    def __init__(self, contest, workers=1, ladder_seed=None):
        self.setup = SiteSetup(read_config(contest.config), contest.results, workers)
        self.said, self.statuses = [], []
        with ExitStack() as stack:
            stack.enter_context(mock.patch.object(main, "_SECONDS_FOR_LAST_UPLOADS", 0))
            self.contest = stack.enter_context(open_contest(self.setup, self.said.append))
            self.site = Site(self.contest, self.said.append)
            self.records, self.app = self.site.records, make_app(self.site)
            self.setup.ladder.mkdir(exist_ok=True)
            self.store = stack.enter_context(open_writer(self.setup.ladder))
            if ladder_seed:
                self.store.set_meta("secret", ladder_seed)
            self.engine = main.Engine(self.contest, self.store, self.statuses.append)
            self.ladder = self.engine.ladder
            stack.callback(self.ladder.workers.rest)
            self.close = stack.pop_all().close

    @property
    def round(self):
        return self.records.rounds.now().current

    def move(self, deadline):
        self.site.organiser.move_deadline(self.round, deadline)

    def account(self, name):
        return self.records.accounts.named(name) or self.records.accounts.add(name)

    def enter(self, name, source, status="accepted", reason=None):
        """An upload with this verdict, which skips the check."""
        account, uploads = self.account(name), self.records.uploads
        uploads.add(account, "mine.py", io.BytesIO(source.encode()), time.time(), None)
        uploads.mark(uploads.of(account)[-1], status, reason)
        return uploads.of(account)[-1]

    def accept_all(self):
        for queued in self.records.uploads.queue():
            self.records.uploads.mark(queued, "accepted", None)

    def settle(self):
        """Turn the engine until it is idle, and give the ladder's board."""
        for _ in range(1000):
            if not self.engine.work():
                assert not self.statuses[-1].trouble, self.statuses[-1].trouble
                self.ladder.rest()
                return (ladder := self.contest.results.ladder()) and ladder.board
        raise AssertionError("the engine never went idle")

    def final(self, position=1):
        edition = self.records.editions.latest(self.records.rounds.now()[position - 1])
        return self.contest.results.edition(edition)

    def play_final(self, position=1):
        self.settle()
        return self.final(position).board

    def matches(self, board):
        results = self.contest.results.ladder() if board.kind == "ladder" else self.final()
        with type(results)(board, results.folder).archive() as archive:
            return list(archive.matches())

    def client(self, name=None):
        """A visitor, a contestant or the organiser, with both a session and a bearer token."""
        client = self.app.test_client()
        page = client.get("/enter").text
        client.csrf = {"csrf_token": re.search(r'"csrf_token" value="([^"]+)"', page)[1]}
        client.send = lambda path, **fields: client.post(path, data=client.csrf | fields)
        if name:
            account = ORGANISER if name == "organiser" else self.account(name)
            client.token = self.records.accounts.new_token(account)
            assert client.send("/enter", token=client.token).status_code == 303
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {client.token}"
        return client


def upload(client, content=b"# a bot", filename="mine.py"):
    return client.post("/api/versions", data={"file": (io.BytesIO(content), filename)})


def killed_after(lines, work, within="arena/contest"):
    """Call `work` in a fork, which dies with no clean-up after so many lines of code `within`.

    Gives whether it died before the work was done.
    """

    def trace(frame, event, _):
        nonlocal lines
        lines -= event == "line"
        if lines < 0:
            exit_now(9)
        return trace if within in frame.f_code.co_filename else None

    exit_now = os._exit  # a bot that plays in this process finds another in its place
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            sys.settrace(trace)
            work()
            exit_now(0)
        except BaseException:
            traceback.print_exc()
            exit_now(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


def sheet(text):
    return list(csv.DictReader(io.StringIO(text)))


def ranked(client, query=""):
    """The first division of the leaderboard, as {bot: version} from the top down."""
    division = client.get(f"/api/leaderboard{query}").json["divisions"][0]
    return {line["bot"]: line["version"] for line in division["ranking"]}


def contents_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
