"""A made-up class of ten, as a download from each source and with its roster.

    download = write_class(tmp_path, "canvas")           # or "moodle", "moodle-flat", "classroom"
    arena("import", download.path, "--roster", download.roster, cwd=league_folder)
    for pupil in download.pupils: ...                    # what a gradebook should say

Every bot plays Perudo, holds its pupil's `mark`, and is stronger in week 2.
"""

import csv
import io
import json
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

SOURCES = ("moodle", "moodle-flat", "canvas", "classroom")
_NAMES = [("Sam", "Park"), ("Sam", "Park"), ("Zoë", "Müller"), ("José", "O'Núñez"), ("明", "李")]
_NAMES += [(first, "Lee") for first in ("Ann", "Bo", "Cy", "Dev", "Eva")]
_HABITS = ["plain", "helper", "notebook", "reupload", "zip", "late", "missing", "broken", "no bot"]
_HABITS += ["plain"]


class Pupil(NamedTuple):
    number: int
    first: str
    last: str
    habit: str
    """A `broken` bot fails to load, and `no bot` is an essay alone. All is well in week 2."""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def id(self):
        return f"00{52100 + self.number}"

    @property
    def address(self):
        return f"pupil{self.number}@school.example"

    @property
    def account(self):
        return f"gh-user{self.number}"

    @property
    def mark(self):
        """In this pupil's code and error, and nobody else's."""
        return f"mark_{self.number}_of_a_pupil"

    @property
    def status(self):
        statuses = {"missing": "missing", "broken": "excluded", "no bot": "excluded"}
        return statuses.get(self.habit, "played")


class Download(NamedTuple):
    path: Path
    roster: Path
    pupils: list[Pupil]
    secrets: list[str]
    """Every id and address, none of which a shared file may show."""


def _bot(pupil, week, top="", version="latest"):
    return f"""\
from arena import Bot, hookimpl
from arena.games.perudo import Bid, Challenge
{top}

class Mine(Bot):
    game = "perudo"
    mark = "{pupil.mark} week {week} {version}"

    def act(self, view):
        if self.rng.random() < {round((0.9 if week == 1 else 0.3) - pupil.number / 200, 3)}:
            return self.rng.choice(view.legal_actions)
        bids = [move for move in view.legal_actions if isinstance(move, Bid)]
        if not bids or (view.last_bid and view.last_bid.quantity > view.total_dice / 3 + 1):
            return Challenge()
        return max(bids, key=lambda bid: view.dice.count(bid.face) - bid.quantity)

@hookimpl
def arena_bots():
    return [Mine]
"""


def notebook(*cells, metadata=None):
    cells = [
        {"cell_type": "code", "source": text.splitlines(True), "outputs": []} for text in cells
    ]
    return json.dumps({"nbformat": 4, "metadata": metadata or {}, "cells": cells})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _work(pupil, week, source):
    """The pupil's files, in the order of their upload."""
    bot, essay = _bot(pupil, week), {f"essay_{pupil.id}.pdf": f"%PDF {pupil.address}"}
    match pupil.habit:
        case "helper":
            name = "helper-1.py" if source == "canvas" else "helper.py"
            return {f"bot_{pupil.id}.py": _bot(pupil, week, "import helper"), name: "", **essay}
        case "notebook":
            trial = "from arena import play_match\nplay_match('perudo', [Mine, 'nobody'])"
            cells = ("!pip install dice-arena\nimport not_installed", bot, trial, "input()")
            return {"Untitled.ipynb": notebook(*cells, metadata={"author": pupil.address})}
        case "reupload":
            first, last = ("bot.py", "bot-2.py") if source == "canvas" else ("my.py", "my (1).py")
            return {first: _bot(pupil, week, version="outdated"), last: bot}
        case "zip":
            project = {"src/bot.py": bot, "tests/test_bot.py": "", "README.md": pupil.address}
            return project if source == "classroom" else {f"{pupil.id}.zip": zipped(project)}
        case "broken":
            return {"bot.py": _bot(pupil, week, f"raise ValueError('{pupil.mark}')")}
        case "no bot":
            return essay
    return {"mybot.py": bot}


def _moodle(pupil, work, week, flat):
    number = 71000 + 1000 * week + pupil.number  # each assignment numbers the class anew
    prefix = f"{pupil.name}_{number}_assignsubmission_".replace("'", "")
    joint = "_" if flat else "/"
    files = {f"{prefix}file{joint}{name}": content for name, content in work.items()}
    if work:
        files[f"{prefix}onlinetext{joint}onlinetext.html"] = "<p>Here it is.</p>"
    status = "Submitted for grading" + " - 2 hours late" * (pupil.habit == "late")
    row = {"Identifier": f"Participant {number}", "Full name": pupil.name, "ID number": pupil.id}
    row |= {"Email address": pupil.address, "Status": status if work else "No submission"}
    return files, row, number


def _canvas(pupil, work, week):
    number = 83000 + pupil.number
    prefix = re.sub(r"\W", "", pupil.last + pupil.first).lower() + "_LATE" * (pupil.habit == "late")
    uploads = enumerate(work.items(), 900_000 + 1000 * week + 10 * pupil.number)
    files = {f"{prefix}_{number}_{upload}_{name}": content for upload, (name, content) in uploads}
    row = {"Student": f"{pupil.last}, {pupil.first}", "ID": number, "SIS User ID": pupil.id}
    return files, row | {"SIS Login ID": pupil.address, "Section": "A"}, number


def _classroom(pupil, work, week):
    starter = _bot(Pupil(99, "", "", ""), 1, version="starter")
    given = {"README.md": "Write a bot.", "tests/test_it.py": "", ".git/HEAD": ""}
    given |= {} if pupil.habit == "no bot" else {"starter_bot.py": starter}
    repository = f"hw-{week}-submissions/hw-{week}-{pupil.account}"
    files = {f"{repository}/{name}": content for name, content in (given | work).items() if work}
    number = 64000 + pupil.number
    row = {"identifier": pupil.id, "github_username": pupil.account, "github_id": number}
    return files, row | {"name": pupil.name}, number


def write_class(folder, source, week=1, *, as_zip=True):
    """Write the download and its roster in `folder`. Classroom shows nobody as late."""
    pupils = [Pupil(n, *name, _HABITS[n]) for n, name in enumerate(_NAMES)]
    if week > 1:
        mended = ("late", "missing", "broken", "no bot")
        pupils = [each._replace(habit="plain") if each.habit in mended else each for each in pupils]
    files, rows, secrets = {}, [], []
    for pupil in pupils:
        work = {} if pupil.habit == "missing" else _work(pupil, week, source)
        if source.startswith("moodle"):
            own, row, number = _moodle(pupil, work, week, source == "moodle-flat")
        else:
            own, row, number = {"canvas": _canvas, "classroom": _classroom}[source](
                pupil, work, week
            )
        files |= own
        rows.append(row)
        secrets += [pupil.id.lstrip("0"), pupil.address, str(number)]
    if source == "canvas":
        rows = [{"Student": "    Points Possible"}, *rows, {"Student": "Student, Test", "ID": 1}]

    folder.mkdir(parents=True, exist_ok=True)
    roster = folder / f"{source}-{week}.csv"
    with roster.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[1]))
        writer.writeheader()
        writer.writerows(rows)
    path = folder / f"{source}-{week}{'.zip' * as_zip}"
    if as_zip:
        path.write_bytes(zipped(files))
    else:
        zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(path)
    return Download(path, roster, pupils, secrets)
