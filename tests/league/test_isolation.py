"""What one entry does or is called changes nothing for another."""

import re

import pytest

from arena.hosting.pool import MOST_OUTPUT_BYTES
from arena.league.logs import log_name
from tests.support import bot_source

VANDAL = """
import random, arena, builtins
random.Random.choice = random.choice = lambda *_: None
perudo.View.legal_actions = property(lambda view: ())
perudo.State.apply = arena.Bot.act = None
"""


def test_patching_arena_or_random_touches_nobody_else(contest, tmp_path):
    contest.add("other.py", bot_source())
    alone = contest.configure(matches=20).play(tmp_path / "alone")
    act = "return perudo.Challenge() if view.bids else perudo.Bid(1, 2)"
    contest.add("vandal.py", bot_source(act, VANDAL))
    outcome = contest.configure(matches=30).play()
    assert len(outcome.matches) == 60
    assert outcome.record(without="vandal") == alone.record()


def test_each_bot_gets_its_own_modules_and_data(contest):
    for name in ("ann", "bob"):
        top = "import utils, json\nfrom . import utils as same\nDATA = open('who.txt').read()"
        check = f"assert utils.WHO == same.WHO == json.WHO == DATA == {name!r}"
        contest.add(f"{name}/bot.py", bot_source(check, top))
        contest.add(f"{name}/who.txt", name)
        for module in ("utils", "json"):
            contest.add(f"{name}/{module}.py", f"WHO = {name!r}")
    contest.add("json.py", bot_source("json.dumps(1)", "import json"))
    contest.add("random.py", bot_source("random.random()", "import random, numpy"))
    outcome = contest.configure(matches=10).play()
    assert not outcome.excluded and not outcome.faults()
    assert {"json", "bots/random", "random", "ann", "bob"} < set(
        outcome.manifest.divisions[0].entrants
    )


def test_printing_is_no_fault_and_the_log_is_capped(contest):
    act = """
        print("\\x1b[2J", "x" * 20000)
        os.write(1, b"\\xff" * 20000)
        os.write(2, b"y" * 20000)
    """
    contest.add("noisy.py", bot_source(act, "print('hello'); print('z' * 3_000_000)"))
    contest.add("quiet.py", bot_source("print('\\x1b[2Jcleared')"))
    outcome = contest.configure(["bots"], 10).play()
    assert len(outcome.matches) == 10 and not outcome.faults()
    noisy = (contest.results / "logs/noisy.log").read_bytes()
    assert b"hello" in noisy and noisy.endswith(b"KB.]\n")
    assert len(noisy) < MOST_OUTPUT_BYTES + 100
    assert "\\x1b[2Jcleared" in (contest.results / "logs/quiet.log").read_text(encoding="utf-8")


NAMES = ["Ann Lee", "ann lee", "Zoë", "zoe", "v1.2", "=cmd", "BOT", "con", "a/../b", "日本"]


def test_any_name_plays_and_has_a_log_of_its_own(contest):
    contest.add("entry.py", bot_source())
    outcome = contest.configure([{"use": "bots/entry.py", "name": n} for n in NAMES], 2).play()
    assert {bot for match in outcome.matches for bot in match.bots} == set(NAMES)
    logs = [path.name for path in (contest.results / "logs").iterdir()]
    assert sorted(logs) == sorted(map(log_name, NAMES))
    assert all(re.fullmatch(r"[a-z0-9_~-]+\.log", name) and name != "con.log" for name in logs)


RECALL = """
if not self.told:
    self.told = True
    print("host", HOST, "seat", view.seat, "seed", self.rng.getrandbits(60))
"""


@pytest.mark.parametrize(
    "division",
    [{"players": 2}, {"players": 3}, {"format": "gauntlet", "opponents": ["recall"]}],
    ids=["two seats", "three seats", "gauntlet"],
)
def test_no_host_sees_two_seats_or_one_deal_twice(contest, division):
    """So a bot that remembers every cup learns nothing from mirrored deals."""
    contest.add("recall.py", bot_source(RECALL, "HOST = os.urandom(8).hex()", "told = False"))
    contest.configure(matches=60, division=division).play(batch=12)
    log = (contest.results / "logs/recall.log").read_text(encoding="utf-8")
    sittings = re.findall(r"host (\w+) seat (\d) seed (\d+)", log)
    assert len(sittings) >= 60
    assert len({(host, seed) for host, _, seed in sittings}) == len(sittings)
    assert len({(host, seat) for host, seat, _ in sittings}) == len({s[0] for s in sittings})


def test_a_bot_observes_the_public_events_in_order_and_then_the_places(contest):
    more = """
        def __init__(self):
            self.seen = []
        def observe(self, event):
            self.seen.append(event.type)
        def finish(self, places):
            print("saw", *self.seen, *places)
    """
    contest.add("watcher.py", bot_source(more=more))
    outcome = contest.configure(matches=12, division={"players": 3}).play()
    log = (contest.results / "logs/watcher.log").read_text(encoding="utf-8").splitlines()
    assert len(outcome.matches) == 12
    for match in outcome.matches:
        public = [event.type for event in match.events() if event.type != "round"]
        assert " ".join(["saw", *public, *map(str, match.places)]) in log


def test_an_edit_during_the_run_changes_nothing(contest, tmp_path):
    path = contest.add("entry/bot.py", bot_source("open('data.txt').close()"))
    data = contest.add("entry/data.txt", "")
    calm = contest.configure(matches=8).play(tmp_path / "calm")

    def meddle(manifest):
        path.write_text("raise SystemExit")
        data.unlink()

    assert contest.play(admitted=meddle).record() == calm.record()
