"""A real `arena serve` on a free port of this machine, and its visitors."""

import csv
import http.cookiejar
import io
import json
import re
import secrets
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from email.message import Message

from tests.support import ARENA, bot_source, wait_until

RANDOM = bot_source()
DOUBTER = bot_source("""
    if view.last_bid and view.last_bid.quantity > view.total_dice / 3:
        return perudo.Challenge()
    return view.legal_actions[0]
""")


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes
    url: str

    @property
    def text(self):
        return self.body.decode(errors="replace")

    def json(self):
        return json.loads(self.body)


class Visitor:
    """Keeps cookies as a browser does. With a token it can also call the API."""

    def __init__(self, server, token=None, *handlers):
        self.server, self.token = server, token
        self.cookies = http.cookiejar.CookieJar()
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPCookieProcessor(self.cookies),
            *handlers,
        )

    def ask(self, path, body=None, headers=()):
        headers = dict(headers)
        if self.token and path.startswith("/api/"):
            headers["Authorization"] = f"Bearer {self.token}"
        request = urllib.request.Request(self.server.url + path, body, headers)
        try:
            answer = self._opener.open(request, timeout=120)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return Answer(answer.status, answer.headers, answer.read(), answer.url)

    def csrf(self):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.ask("/enter").text)[1]

    def post(self, path, **fields):
        return self.ask(path, urllib.parse.urlencode({"csrf_token": self.csrf()} | fields).encode())

    def sign_in(self):
        assert self.post("/enter", token=self.token).status == 200
        return self

    def upload(self, source, filename="mine.py"):
        boundary = secrets.token_hex(8)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{filename}"'
        content = source if isinstance(source, bytes) else source.encode()
        body = f"{head}\r\n\r\n".encode() + content + f"\r\n--{boundary}--\r\n".encode()
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self.ask("/api/versions", body, kind)

    def versions(self):
        return self.ask("/api/versions").json()

    def verdicts(self):
        def all_checked():
            versions = self.versions()
            return all(v["status"] in ("accepted", "rejected") for v in versions) and versions

        return patiently(all_checked)


def patiently(condition):
    """As `wait_until`, but easier on a server."""
    return wait_until(lambda: condition() or time.sleep(0.1))


class Server:
    def __init__(self, contest, *arguments, workers=1, port=0):
        self.contest, self.folder = contest, contest.results
        self.log = contest.folder / "server.log"
        self._arguments = ["--out", self.folder, "--workers", workers, *arguments]
        self.process, self.port, self.link = None, port, None

    def start(self):
        command = [*ARENA, "serve", self.contest.config, "--port", self.port, *self._arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=subprocess.PIPE, stderr=log, text=True
            )
        site = self.process.stdout.readline()
        assert site, self.log.read_text()
        self.url = site.split()[-1].rstrip("/")
        self.port = self.port or urllib.parse.urlsplit(self.url).port
        if not self.link:  # the first one goes on working, and a full disk allows no other
            self.link = self.process.stdout.readline().split()[-1]
            self.organiser = Visitor(self, self.link.partition("#")[2])
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def invite(self, *names):
        """Through the organiser's page, which is quicker than the command."""
        page = self.organiser.sign_in().post("/organiser/invite", names="\n".join(names))
        sheet = urllib.parse.unquote(re.search(r'charset=utf-8,([^"]+)"', page.text)[1])
        return [Visitor(self, row["token"]) for row in csv.DictReader(io.StringIO(sheet))]

    def leaderboard(self):
        return Visitor(self).ask("/api/leaderboard").json()

    def ranking(self, board=None, division=0):
        lines = (board or self.leaderboard())["divisions"][division]["ranking"]
        return {line["bot"]: line for line in lines}

    def settled(self, **versions):
        """The first division's ranking, once it has settled with these versions in it."""

        def ready():
            board = self.leaderboard()
            ranking = self.ranking(board)
            there = all(ranking.get(b, {}).get("version") == n for b, n in versions.items())
            return board["settled"] and there and ranking

        return patiently(ready)

    def final(self):
        return patiently(lambda: (board := self.leaderboard())["final"] and self.ranking(board))
