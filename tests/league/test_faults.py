"""A fault costs its bot that match, and changes nothing else."""

import sys

import pytest

from arena.match import Fault, Strikes
from tests.support import Contest, bot_source

LIMITS = {"move_seconds": 0.2, "match_seconds": 9, "memory_mb": 150, "strikes": 1000}
UNLUCKY = (1, 1, 2)
MATCHES = {2: 12, 3: 36}

# It remembers what it has seen and uses both kinds of generator, so it plays a match the same way
# on a new host only if that host is caught up properly.
MEMORY = """
def __init__(self):
    self.seen = 0
def observe(self, event):
    self.seen += 1
"""


def faulty(misdeed):
    lines = "\n".join(f"    {line}" for line in misdeed.splitlines())
    act = f"""
if view.dice[:3] == {UNLUCKY}:
{lines}
moves = view.legal_actions
return moves[(self.seen + random.randrange(3) + self.rng.randrange(3)) % len(moves)]
"""
    return bot_source(act, top="import ctypes, random, signal, threading", more=MEMORY)


def play(contest, misdeed, players=2):
    contest.add("faulty.py", faulty(misdeed))
    contest.add("other.py", bot_source())
    return contest.configure(
        limits=LIMITS, matches=MATCHES[players], division={"players": players}
    ).play()


def without_kinds(outcome):
    return {
        id: (*rest, [seat for seat, _ in faults])
        for id, (*rest, faults) in outcome.record().items()
    }


@pytest.fixture(scope="module")
def raising(tmp_path_factory):
    """The same league, where the bot merely raises, for each table size."""
    return {n: play(Contest(tmp_path_factory.mktemp("raising")), "1 / 0", n) for n in (2, 3)}


@pytest.mark.parametrize("players", [2, 3])
def test_a_bot_loses_exactly_the_matches_in_which_it_faults(raising, players):
    outcome = raising[players]
    expected = set()
    for match in outcome.matches:
        for state, _ in match.steps():
            seat = state.to_move
            if (
                seat is not None
                and match.bots[seat] == "faulty"
                and state.view().dice[:3] == UNLUCKY
            ):
                expected.add(match.id)
    assert 2 <= len(expected) < len(outcome.matches) / 2  # or the comparison would show little
    assert {match.id for _, _, match in outcome.faults()} == expected
    for bot, fault, match in outcome.faults():
        assert (bot, fault.kind, match.places[fault.seat]) == ("faulty", "error", players)
        assert fault.detail == "ZeroDivisionError in faulty.py, line 9: division by zero"
        assert "1 / 0" in fault.traceback and "arena" not in fault.traceback
        assert fault.view
        assert sorted(match.places) == list(range(1, players + 1))


SWALLOWS = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
DEAFENED = "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())\nwhile True: pass"
IN_A_THREAD = "t = threading.Thread(target=lambda: sum(range(10**12)))\nt.start()\nt.join()"
STOPS_ITS_CLOCK = """import arena.hosting.player as p
p._QUICK_SECONDS = 1e30
p.perf_counter = lambda: 0
while True: pass"""
JUNK = "for file in range(3, 10):\n    try: os.write(file, b'junk' * 9)\n    except OSError: pass"

MISDEEDS = {
    "sys.exit": ("sys.exit(0)", "error", "must not exit"),
    "input": ("input()", "error", "no keyboard"),
    "interrupt": ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
    "recursion": ("return self.act(view)", "error", "RecursionError"),
    "mutates its view": ("view.dice = (6,) * 5", "error", "immutable"),
    "unprintable error": ("raise ValueError('\\udc80' * 9999)", "error", "ValueError"),
    "None": ("return None", "illegal", "Bid(quantity, face)"),
    "a tuple": ("return (2, 3)", "illegal", "Bid(quantity, face)"),
    "half a die": ("return perudo.Bid(2.5, 3)", "illegal", "whole numbers"),
    "another game's move": ("return pikopiko.Keep(6)", "illegal", "not a move in Perudo"),
    "against the rules": ("return perudo.Bid(50, 3)", "illegal", "No bid may exceed"),
    "os._exit": ("os._exit(3)", "crash", "status 3"),
    "segfault": ("ctypes.string_at(0)", "crash", "SIGSEGV. It was in faulty.py, line 9"),
    "kills itself": ("os.kill(os.getpid(), 9)", "crash", "SIGKILL"),
    "junk on the wire": (JUNK, "crash", "only moves are expected"),
    "closes the wire": ("os.closerange(0, 99)\ntime.sleep(9)", "crash", "connection"),
    "loops": ("while True: pass", "timeout", "0.1 s of CPU time on one move. It was in faulty.py"),
    "loops in C": ("sum(range(10**12))", "timeout", "one move"),
    "swallows everything": (SWALLOWS, "timeout", "one move"),
    "blocks signals": (DEAFENED, "timeout", "one move"),
    "loops in a thread": (IN_A_THREAD, "timeout", "one move"),
    "stops its clock": (STOPS_ITS_CLOCK, "timeout", "one move"),
    "sleeps": ("time.sleep(99)", "timeout", "slept"),
    "hoards": (
        "self.hoard = b'x' * (130 << 20); self.more = b'y' * (30 << 20)",
        "memory",
        "150 MB",
    ),
    "asks for a terabyte": ("bytearray(1 << 40)", "memory", "150 MB"),
}


def gauntlet_of(folder, misdeeds, move_seconds):
    """Play one league in which a bot for each misdeed meets the same dice and the same opponent."""
    contest, bots = Contest(folder), ["bots/other.py"]
    contest.add("other.py", bot_source())
    for number, (name, misdeed) in enumerate(misdeeds.items()):
        contest.add(f"{number}/faulty.py", faulty(misdeed))
        bots.append({"use": f"bots/{number}/faulty.py", "name": name})
    division = {"format": "gauntlet", "opponents": ["other"]}
    limits = LIMITS | {"move_seconds": move_seconds}
    matches = contest.configure(bots, 6, division, limits=limits).play().matches
    return {name: [match for match in matches if name in match.bots] for name in misdeeds}


@pytest.fixture(scope="module")
def matches_by_misdeed(tmp_path_factory):
    """Each misdeed's matches. Those that fill memory need more time, so they play apart."""
    hungry = {name: code for name, (code, kind, _) in MISDEEDS.items() if kind == "memory"}
    others = {name: code for name, (code, _, _) in MISDEEDS.items() if name not in hungry}
    return gauntlet_of(tmp_path_factory.mktemp("hungry"), hungry, 9) | gauntlet_of(
        tmp_path_factory.mktemp("others"), others | {"raises": "1 / 0"}, 0.1
    )


@pytest.mark.skipif(sys.platform != "linux", reason="signals and stack dumps differ elsewhere")
@pytest.mark.parametrize("name", MISDEEDS)
def test_every_way_to_fail_ends_as_raising_does(matches_by_misdeed, name):
    def played(matches):
        return [(m.moves, m.places, [fault.seat for fault in m.faults]) for m in matches]

    _, kind, words = MISDEEDS[name]
    own = matches_by_misdeed[name]
    assert played(own) == played(matches_by_misdeed["raises"])
    faults = [fault for match in own for fault in match.faults]
    assert 2 <= len(faults) < len(own) / 2  # or the comparison would show little
    for fault in faults:
        assert fault.kind == kind
        assert words in fault.detail


def test_the_others_finish_a_larger_table_after_a_crash(contest, raising):
    assert without_kinds(play(contest, "os._exit(1)", 3)) == without_kinds(raising[3])


@pytest.mark.slow
def test_plain_processes_give_the_same_matches(contest, raising, portable_hosts):
    contest.add("faulty.py", faulty("if view.seat: os._exit(1)\nwhile True: pass"))
    contest.add("other.py", bot_source())
    outcome = contest.configure(limits=LIMITS, matches=MATCHES[2], sandbox="off").play()
    assert outcome.manifest.sandbox == "process"
    assert without_kinds(outcome) == without_kinds(raising[2])
    for _, fault, _ in outcome.faults():
        assert fault.kind == ("crash" if fault.seat else "timeout")


def test_numpy_integers_are_integers(contest):
    act = """
        move = self.rng.choice(view.legal_actions)
        return pikopiko.Keep({face}(move.face), stop={stop}(move.stop or view.total > 20))
    """
    records = []
    for face, stop in (("int", "bool"), ("numpy.int8", "numpy.bool_"), ("numpy.array", "int")):
        contest.add(
            "entry.py",
            bot_source(act.format(face=face, stop=stop), "import numpy", game="pikopiko"),
        )
        outcome = contest.configure(["steady", "bots"], 6, {"game": "pikopiko"}).play()
        assert not outcome.faults()
        records.append(list(outcome.record().values()))
    assert records[0] == records[1] == records[2]


def test_many_moves_within_the_move_limit_can_pass_the_match_limit(contest):
    act = """
        assert 0 < self.seconds_left <= 0.1 - self.spent
        if view.dice[:2] == (1, 1) or self.spent:
            end = time.process_time() + 0.06
            while time.process_time() < end: pass
            self.spent += 0.06
    """
    contest.add("slow.py", bot_source(act, more="spent = 0"))
    limits = {"move_seconds": 9, "match_seconds": 0.1}
    faults = contest.configure(["random", "bots"], 8, limits=limits).play().faults()
    assert faults
    assert all(f.kind == "timeout" and "in one match" in f.detail for _, f, _ in faults)


def test_memory_that_only_adds_up_across_matches_is_no_fault(contest):
    contest.add("roomy.py", bot_source(more="def __init__(self): self.room = b'x' * (20 << 20)"))
    limits = {"memory_mb": 120, "move_seconds": 9}
    outcome = contest.configure(["steady", "bots"], 40, limits=limits).play()
    assert len(outcome.matches) == 40
    assert not outcome.faults()


def test_raising_in_finish_forfeits_the_match(contest):
    finish = "def finish(self, places):\n    assert self.rng.random() < 0.7"
    contest.add("sore.py", bot_source("if view.bids: return perudo.Challenge()", more=finish))
    outcome = contest.configure(["random", "bots"], 30).play()
    assert 0 < len(outcome.faults()) < 30
    for _, fault, match in outcome.faults():
        assert (fault.at, match.places[fault.seat]) == (len(match.moves), 2)


@pytest.mark.parametrize(
    ("kind", "strikes_out"),
    [("timeout", True), ("memory", True), ("crash", True), ("error", False), ("illegal", False)],
)
def test_only_the_three_serious_faults_are_strikes(kind, strikes_out):
    strikes = Strikes(limit=2)
    strikes.add([("bot", Fault(0, kind, 0, ""))] * 2)
    assert not strikes.out
    strikes.add([("bot", Fault(0, kind, 0, ""))])
    assert strikes.any_out(["bot"]) == strikes_out


def test_too_many_strikes_exclude_a_bot_whatever_the_order_of_play(contest, tmp_path):
    contest.add("faulty.py", faulty("os._exit(1)"))
    contest.add("other.py", bot_source("if view.dice[:4] == (2, 2, 2, 2): os._exit(1)"))
    contest.configure(matches=300, limits={"strikes": 6})
    first, second = contest.play(), contest.play(tmp_path / "second", workers=3, batch=14)
    assert list(first.excluded) == ["faulty"]
    assert "more than 6 strikes" in first.excluded["faulty"]
    assert first.excluded == second.excluded
    assert first.record() == first.record(without="faulty") == second.record()
    assert len(first.matches) == 3 * 300 // 2  # the other three play on to their 300 each
