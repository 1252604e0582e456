"""A served contest in this process, with no server: the test turns its engine by hand."""

import io
import re
from contextlib import ExitStack

from arena.config import read_config
from arena.store.writer import open_writer
from arena.web.board import open_board, read_board
from arena.web.engine.field import LadderField
from arena.web.engine.final import play_final
from arena.web.engine.ladder import LiveLadder
from arena.web.pages import make_app
from arena.web.records.accounts import ORGANISER
from arena.web.setup import SiteSetup
from arena.web.site import Site


class Offline:
    def __init__(self, contest, workers=1, ladder_seed=None):
        self.setup = SiteSetup(read_config(contest.config), contest.results, workers)
        self.site = Site(self.setup, print)
        self.records, self.app = self.site.records, make_app(self.site)
        self.setup.scratch.mkdir(exist_ok=True)
        self.setup.ladder.mkdir(exist_ok=True)
        self._stack = ExitStack()
        self.store = self._stack.enter_context(open_writer(self.setup.ladder))
        if ladder_seed:
            self.store.set_meta("secret", ladder_seed)
        self.field = LadderField(self.setup, self.store, print)
        self.ladder = LiveLadder(self.setup, self.records, self.store, self.field)

    def close(self):
        self.field.rest()
        self._stack.close()

    def account(self, name):
        return self.records.accounts.named(name) or self.records.accounts.add(name)

    def enter(self, name, source, status="accepted", reason=None):
        """An upload with this verdict, which skips the check."""
        account, uploads = self.account(name), self.records.uploads
        uploads.add(account, "mine.py", io.BytesIO(source.encode()), 1000)
        uploads.mark(uploads.of(account)[-1], status, reason)
        return uploads.of(account)[-1]

    def settle(self):
        for _ in range(1000):
            if not self.ladder.work():
                return read_board(self.setup, "ladder")
        raise AssertionError("the ladder never went idle")

    def play_final(self):
        play_final(self.setup, self.field, self.records.uploads.by_name(), print)
        return read_board(self.setup, "final")

    def matches(self, board):
        with open_board(self.setup, board.kind, board.manifest, board.lineups) as archive:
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
