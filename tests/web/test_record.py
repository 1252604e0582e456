"""Whatever is done to a contest, in whatever order, nothing that it has published changes."""

import html
import json
import os
import random
import re
from collections import defaultdict

import pytest

from arena.league.verify import problems_in
from arena.match.seeds import seed_hash
from arena.store.archive import open_archive
from tests.support import arena
from tests.web.offline import Offline, contents_of, killed_after, ranked, sheet, upload
from tests.web.served import DOUBTER

pytestmark = [pytest.mark.no_hosts, pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")]

NAMES = "ada", "bo", "cy"
OVER = "closed", "held", "published"


class Story:
    """A contest, and beside it a plain account of which version should play in each round."""

    def __init__(self, contest, draw):
        self.contest, self.draw = contest, draw
        (contest.folder / "roster.csv").write_text("id,name\n1,Ada\n2,Bo\n3,Cy\n")
        self.config = {"seed": None, "matches": 2, "roster": "roster.csv"}
        self.served = None
        self.restart()
        self.latest = {}
        self.versions = [{}]  # for each round, each contestant's version
        self.out = [set()]  # for each round, who is disqualified
        self.extended = defaultdict(set)  # the names with an extension, by the round's index
        self.editions = {}  # the files of each published edition, by (round, number)

    def restart(self):
        if self.served:
            self.served.close()
        self.contest.configure(["random", "steady"], division={"rules": {"dice": 1}}, **self.config)
        self.served = Offline(self.contest)
        self.ids = {name: self.served.account(name).id for name in NAMES}
        self.organiser = self.served.client("organiser")

    def rounds(self):
        return self.organiser.get("/api/rounds").json

    def any_round(self):
        begun = [n for n, each in enumerate(self.rounds()) if each["state"] != "upcoming"]
        index = self.draw.choice(begun)
        return index, self.rounds()[index]["name"]

    def source(self):
        return DOUBTER.replace("/ 3", f"/ {self.draw.choice([2, 3, 4])}").encode()

    def act(self, action, name, /, **fields):
        answer = self.organiser.send(f"/organiser/{action}?of={self.ids[name]}", **fields)
        assert answer.status_code in (303, 400, 409)
        return answer.status_code == 303

    # The steps

    def upload(self, name):
        counts = [
            n
            for n, each in enumerate(self.rounds())
            if each["state"] not in OVER or name in self.extended[n]
        ]
        answer = upload(self.served.client(name), self.source())
        assert (answer.status_code == 202) == (bool(counts) and name not in self.out[-1])
        if answer.status_code == 202:
            self.latest[name] = answer.json["version"]
            for n in counts:
                self.versions[n][name] = self.latest[name]
            self.served.accept_all()

    def disqualify(self, name, action="disqualify"):
        index, round = self.any_round()
        assert self.act(action, name, round=round)
        for out in self.out[index:]:
            (out.add if action == "disqualify" else out.discard)(name)

    def reinstate(self, name):
        self.disqualify(self.draw.choice(sorted(set().union(*self.out)) or [name]), "reinstate")

    def extend(self, name):
        index, round = self.any_round()
        if self.extended[index]:
            assert self.act("extend", self.extended[index].pop(), round=round, now="")
        elif self.rounds()[index]["state"] not in OVER:
            self.close(name)
        elif self.act("extend", name, round=round, deadline="2099-01-01 10:00 UTC"):
            self.extended[index].add(name)
            if name in self.latest:
                self.versions[index][name] = self.latest[name]
            self.upload(name)

    def close(self, name):
        if open_now := [each["name"] for each in self.rounds() if each["state"] == "open"]:
            self.act("hold", name, round=open_now[0], **{"hold": ""} if name == "ada" else {})
            assert self.act("deadline", name, round=open_now[0], now="")

    def publish(self, name):
        self.act("hold", name)

    def add_round(self, name):
        count = len(self.rounds())
        if self.act("rounds", name, name=f"r{count}", deadline=f"{2090 + count}-01-01 10:00 UTC"):
            self.versions.append(dict(self.latest))
            self.out.append(set(self.out[-1]))

    def edit_the_config(self, _):
        was_over = self.rounds()[0]["state"] in OVER
        deadline = {"deadline": f"{self.draw.randint(2080, 2089)}-01-01 10:00 UTC"}
        edits = (
            {"contest": deadline},
            {"seed": 5},
            {"seed": None},
            {"matches": self.draw.randint(2, 9)},
        )
        self.config |= self.draw.choice(edits)
        self.restart()
        if was_over and self.rounds()[0]["state"] not in OVER:
            self.versions[0] = dict(self.latest)

    def reveal(self, _):
        index, round = self.any_round()
        is_safe = self.rounds()[index]["state"] in OVER and not self.extended[index]
        is_written = not self.served.records.rounds.now()[index].secret
        where = self.contest.config, "--out", self.contest.results, "--round", round
        said = arena("seed", *where, "--reveal", status=0 if is_safe or is_written else 2).stdout
        assert not said or seed_hash(said.strip()) == self.rounds()[index]["seed_hash"]

    def arena_run(self, name):
        self.contest.run(*["--fresh"] * (name == "ada"), status=2)

    def kill(self, _):
        self.served.close()
        lines = int(10 ** self.draw.uniform(2, 3.8))
        killed_after(lines, lambda: Offline(self.contest).settle())
        self.restart()

    def play(self, _=None):
        self.served.settle()
        for n, round in enumerate(self.rounds()):
            due = {name: v for name, v in self.versions[n].items() if name not in self.out[n]}
            if round["edition"]:
                shown = ranked(self.organiser, f"?round={round['name']}")
                settled = set(NAMES) - (self.extended[n] - self.out[n])
                assert [shown.get(name) for name in settled] == [due.get(name) for name in settled]
            elif round["state"] == "closed":
                assert not due or self.extended[n] - self.out[n]
        if first := self.rounds()[0]["edition"]:
            kept = json.loads(self.editions_folder(0, first).joinpath("report.json").read_text())
            assert self.contest.report()["divisions"] == kept["divisions"]

    # What must hold after each

    def editions_folder(self, index, number):
        return self.contest.results / "editions" / f"round-{index + 1}" / f"edition-{number}"

    def check(self):
        rounds = self.rounds()
        for (index, number), files in self.editions.items():
            assert rounds[index]["state"] == "published" and rounds[index]["edition"] >= number
            assert contents_of(self.editions_folder(index, number)) == files
        for index, round in enumerate(rounds):
            for number in range(1, (round["edition"] or 0) + 1):
                folder = self.editions_folder(index, number)
                if (index, number) not in self.editions:
                    self.editions[index, number] = contents_of(folder)
                    with open_archive(folder) as archive:
                        assert archive.manifest.finished
                        assert list(problems_in(archive, lambda _: None)) == []
                self.check_that_all_agree(index, round, number, folder)

    def check_that_all_agree(self, index, round, number, folder):
        report = json.loads((folder / "report.json").read_text())
        assert report["seed_hash"] == round["seed_hash"]
        figures = "bot", "version", "rank", "elo"
        due = [[line[key] for key in figures] for line in report["divisions"][0]["ranking"]]
        is_latest = number == round["edition"]
        query = f"?round={round['name']}" + f"&edition={number}" * (not is_latest)
        api = self.organiser.get(f"/api/leaderboard{query}").json["divisions"][0]["ranking"]
        assert [[line[key] for key in figures] for line in api] == due
        page = html.unescape(self.organiser.get(f"/ladder{query}").text)
        assert re.findall(r'<tr id="bot-\d+" data-name="(.*?)"', page) == [row[0] for row in due]
        if is_latest:
            kept = (folder.parent if index else self.contest.results) / "gradebook.csv"
            text = self.organiser.get(f"/organiser/gradebook.csv{query}").text
            assert text == kept.read_text()
            columns = "bot", "version", "perudo-2p rank", "perudo-2p elo"
            rows = [
                [row[key] for key in columns] for row in sheet(text) if row["status"] == "played"
            ]
            assert rows == sorted([*map(str, row)] for row in due if row[0] in NAMES)


WEIGHTS = {
    "upload": 5, "disqualify": 2, "reinstate": 3, "extend": 3, "close": 3, "publish": 2,
    "add_round": 1, "edit_the_config": 2, "reveal": 1, "arena_run": 1, "kill": 3, "play": 6,
}  # fmt: skip
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))]


@pytest.mark.parametrize("seed", SEEDS)
def test_published_editions_never_change_and_everything_agrees(contest, seed):
    draw = random.Random(seed)
    story = Story(contest, draw)
    steps = ["upload"] * 3 + draw.choices(list(WEIGHTS), list(WEIGHTS.values()), k=45)
    try:
        for step in [*steps, "close", "publish", "play"]:
            print(step, name := draw.choice(NAMES))
            getattr(story, step)(name)
            story.check()
    finally:
        story.served.close()
    assert story.editions
