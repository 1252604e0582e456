"""A teacher's folder, and bots whose grades can be worked out by hand.

The examiner opens with a four, and resigns on hearing a five. So against it:

- STRONG always bids a five, and wins every match.
- HALF does so only if it opens, and otherwise resigns. It wins exactly half.
- WEAK never does, and loses every match.

By GRADES, STRONG earns 6 + 4 = 10 points, HALF earns 0 + 4 × (50 − 20) / (80 − 20) = 2, and WEAK 0.
"""

import csv
import io
import zipfile

import yaml

from tests.submissions.classes import zipped
from tests.support import arena, bot_source

_RESIGN = "return None"
EXAMINER = bot_source(f"""
    if view.last_bid == perudo.Bid(1, 5): {_RESIGN}
    if perudo.Bid(1, 4) in view.legal_actions: return perudo.Bid(1, 4)
""")
STRONG = bot_source("if perudo.Bid(1, 5) in view.legal_actions: return perudo.Bid(1, 5)")
HALF = bot_source(f"""
    if view.last_bid == perudo.Bid(1, 4): {_RESIGN}
    if not view.last_bid: return perudo.Bid(1, 5)
""")
WEAK = bot_source(f"""
    if view.last_bid == perudo.Bid(1, 4): {_RESIGN}
    if not view.last_bid: return perudo.Bid(1, 3)
""")
GRADES = [
    {"name": "pass", "beats": "examiner", "points": 6},
    {"name": "strength", "against": "examiner", "from": "20%", "to": "80%", "points": 4},
]
LATE = {"per_day": "10%", "grace": "15 min", "due": "2027-03-01 18:00 Europe/Berlin"}


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Course:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results" / "league"
        self.write("examiner.py", EXAMINER)
        self.configure()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def configure(self, **keys):
        config = {
            "seed": 7,
            "bots": ["random", "examiner.py", "bots/*"],
            "divisions": [{"game": "perudo", "rules": {"dice": 1}, "matches_per_bot": 4}],
            "roster": "roster.csv",
            "grades": GRADES,
            "late": LATE,
        } | keys
        self.write(
            "league.yaml", yaml.safe_dump({k: v for k, v in config.items() if v is not None})
        )

    def arena(self, *arguments, **more):
        return arena(*arguments, cwd=self.folder, **more)

    def take(self, files, roster=None, **more):
        """Import a download, with the roster as it stands or with this one."""
        self.write("download.zip", zipped(files))
        if roster is not None:
            self.write("roster.csv", roster)
        return self.arena("import", "download.zip", "--roster", "roster.csv", **more)

    def run(self, *arguments, **more):
        return self.arena("run", "league.yaml", *arguments, **more)

    def marks(self, *arguments, **more):
        return self.arena("marks", "league.yaml", *arguments, **more)

    @property
    def entries(self):
        return sorted(path.name for path in self.folder.glob("bots/[!.]*"))

    def gradebook(self, *columns, folder="."):
        """Each student's cells in these columns, by name."""
        rows = table((self.results / folder / "gradebook.csv").read_text("utf-8"))
        return {row["name"]: tuple(row[column] for column in columns) for row in rows}

    @property
    def grades_csv(self):
        return (self.results / "marks" / "grades.csv").read_bytes().decode()

    @property
    def feedback(self):
        with zipfile.ZipFile(self.results / "marks" / "feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}
