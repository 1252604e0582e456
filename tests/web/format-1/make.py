"""Makes sites.tar.xz: sites of folder format 1, and what each showed when it was stopped.

Run it from this folder, with the Python of an environment that has release 76815d9 installed, and
with that release's checkout on PYTHONPATH for the sake of its test helpers.
"""

import json
import os
import re
import shutil
import tarfile
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.support import Contest, arena
from tests.web.served import DOUBTER, RANDOM, Server, patiently

archive = Path("sites.tar.xz").resolve()
os.chdir(tempfile.mkdtemp())
contest = Contest(Path("contest"))
(contest.folder / "roster.csv").write_text("id,name\n1,ada\n2,bo\n3,cy\n4,di\n")
keys = {"seed": None, "roster": "roster.csv", "contest": {"freeze": "1 h"}}
contest.configure(["random", "steady"], 8, {"rules": {"dice": 2}}, **keys)
server = Server(contest).start()
ada, bo, cy = server.invite("ada", "bo", "cy")
organiser = server.organiser


def keep(state):
    time.sleep(2)
    page = ada.ask("/bot?name=ada").text
    replay = re.search(r'"(/replay/[^"]+)"', page)[1]
    shown = {
        "tokens": {"organiser": organiser.token, "ada": ada.token},
        "versions": ada.versions(),
        "leaderboard": server.leaderboard(),
        "seed_hash": re.search(r'id="seed-hash">(\w+)', ada.ask("/").text)[1],
        "gradebook": organiser.ask("/organiser/gradebook.csv").text,
        "replay": [replay, re.search(r"at this table · (\w+)", ada.ask(replay).text)[1]],
        "time": time.time(),
    }
    server.kill()
    shutil.copytree(contest.folder, state, ignore=shutil.ignore_patterns("server.log"))
    Path(state, "shown.json").write_text(json.dumps(shown))
    server.start()


for visitor, source in [(ada, RANDOM), (ada, "def ("), (ada, DOUBTER), (bo, RANDOM), (cy, RANDOM)]:
    visitor.upload(source)
    visitor.verdicts()
organiser.post("/organiser/disqualify?of=3", reason="Copied.")
server.settled(ada=3, bo=1)
patiently(lambda: "cy" not in server.ranking() and server.leaderboard()["settled"])
keep("open")

soon = f"{datetime.fromtimestamp(time.time() + 1800, UTC):%Y-%m-%d %H:%M} UTC"
organiser.post("/organiser/deadline", deadline=soon)
bo.upload(DOUBTER)
bo.verdicts()
keep("frozen")

organiser.post("/organiser/hold", hold="")
organiser.post("/organiser/deadline", now="")
patiently(lambda: organiser.ask("/organiser/report.html").status == 200)
keep("held")

organiser.post("/organiser/hold")
keep("published")
server.kill()

shutil.copytree("published", "overwritten")  # by a league of the config's own bots
arena("run", "overwritten/league.yaml", "--out", "overwritten/results", "--fresh")

with tarfile.open(archive, "w:xz") as packed:
    for state in ("open", "frozen", "held", "published", "overwritten"):
        packed.add(state)
