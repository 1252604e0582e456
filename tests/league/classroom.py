"""Sixty submissions as a class hands them in, a sixth of them broken, and the report they earn."""

import shutil
import zipfile

from tests.support import ROOT, bot_source

CAREFUL = """
bid = view.last_bid
if bid and bid.quantity > {limit} * view.total_dice:
    return perudo.Challenge()
return view.legal_actions[{pick} % len(view.legal_actions)]
"""
SOMETIMES = "if view.dice == (2, 3, 4, 5, 6) and view.seat == 1: "
EXCLUDED = {
    "syntax": ("def act(:\n", "SyntaxError"),
    "missing import": (bot_source(top="import nonesuch"), "No module named 'nonesuch'"),
    "no hook": (bot_source().replace("@hookimpl\n", ""), "@hookimpl"),
    "endless import": (bot_source(top="while True: pass"), "to start"),
    "writes a file": (bot_source("open('notes.txt', 'w')"), "PermissionError"),
}
FAULTY = {
    "raises": (bot_source(SOMETIMES + "[][0]"), "error"),
    "returns a tuple": (bot_source(SOMETIMES + "return 2, 3"), "illegal"),
    "loops": (bot_source(SOMETIMES + "sum(range(10**12))"), "timeout"),
    "segfaults": (bot_source(SOMETIMES + "ctypes.string_at(0)", "import ctypes"), "crash"),
    "hoards": (bot_source(SOMETIMES + "bytearray(1 << 40)"), "memory"),
}
SOUND = 50


def hand_in(contest, matches):
    for name, (source, _) in (EXCLUDED | FAULTY).items():
        contest.add(f"{name}.py", source)
    shutil.copytree(ROOT / "examples" / "counter", contest.bots / "in javascript")
    for number in range(1, SOUND):
        _hand_in_sound(contest, number)
    divisions = [{"game": "perudo", "players": n, "matches_per_bot": matches} for n in (2, 4)]
    limits = {"move_seconds": 0.2, "startup_seconds": 2}
    return contest.configure(["bots"], divisions=divisions, limits=limits, sandbox="required")


def _hand_in_sound(contest, number):
    name, limit = f"Élève {number}", 0.3 + number / 250
    match number % 5:
        case 0:
            source = CAREFUL.format(limit=limit, pick="np.random.randint(4)")
            contest.add(f"{name}.py", bot_source(source, "import numpy as np"))
        case 1:
            source = "print(view)" + CAREFUL.format(limit=limit, pick="random.randrange(4)")
            contest.add(f"{name}.py", bot_source(source, "import random"))
        case 2:
            source = CAREFUL.format(limit="utils.LIMIT", pick=0)
            contest.add(f"{name}/bot.py", bot_source(source, "import utils"))
            contest.add(f"{name}/utils.py", f"LIMIT = {limit}")
        case 3:
            source = CAREFUL.format(limit="float(open('limit.txt').read())", pick=1)
            with zipfile.ZipFile(contest.bots / f"{name}.zip", "w") as archive:
                archive.writestr("my bot/bot.py", bot_source(source))
                archive.writestr("my bot/limit.txt", str(limit))
                archive.writestr("__MACOSX/my bot/._bot.py", "\0")
        case 4:
            source = CAREFUL.format(limit=limit, pick="self.seen % 3")
            more = "seen = 0\ndef observe(self, event): self.seen += 1"
            contest.add(f"{name}.py", bot_source(source, more=more))


def check(report):
    assert report["complete"] and report["sandbox"] == "confined"
    out = {(line["bot"], line["division"]): line["reason"] for line in report["excluded"]}
    for name, (_, reason) in EXCLUDED.items():
        assert reason in out.pop((name, None))
    assert all(bot in FAULTY and "strikes" in reason for (bot, _), reason in out.items())

    faults = {(bot, FAULTY[bot][1]) for bot, _ in out}
    for division in report["divisions"]:
        ranking = division["ranking"]
        struck_out = sum(where == division["name"] for _, where in out)
        assert len(ranking) == SOUND + len(FAULTY) - struck_out
        assert sum(line["wins"] for line in ranking) == division["matches"]
        assert all(line["low"] < line["elo"] < line["high"] for line in ranking)
        faults |= {(line["bot"], kind) for line in ranking for kind in line["faults"]}
    assert faults == {(bot, kind) for bot, (_, kind) in FAULTY.items()}


def few_open_files():
    """For `preexec_fn`: the limit that an ordinary user has, and cannot raise."""
    import resource

    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
